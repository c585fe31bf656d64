use serde_json::json;

use super::{render, script};
use crate::sql::ScriptFault::{self, *};
use crate::sql::{MAX_PARAM_BYTES, Param, Script, StatementKind, expand_plain};

fn faults(text: &str, params: &[(&str, &str)]) -> Vec<(usize, ScriptFault)> {
    let errors = script(text, params).expect_err(text);
    errors.into_iter().map(|error| (error.line, error.fault)).collect()
}

#[test]
fn references_are_filled_in_everywhere() {
    let text = "-- ${区域}\nselect '$${a}', '$[0]' from ${ 区域 }._t${none} where c in (${list});\n\
                -- was $bizdate\nselect '${bizdate}', '${note}';";
    let params = [
        ("区域", "华东"),
        ("none", ""),
        ("list", "'a', 'b;c'"),
        ("note", "it''s; -- fine"),
        ("bizdate", "${yyyy-mm-dd}"),
    ];
    let script = script(text, &params).unwrap();
    assert_eq!(script.text(), text);
    let expected = [
        "-- 华东\nselect '${a}', '$[0]' from 华东._t where c in ('a', 'b;c')",
        "-- was $bizdate\nselect '2025-10-31', 'it''s; -- fine'",
    ];
    assert_eq!(render(&script), expected);
}

#[test]
fn a_kind_is_judged_with_the_values_filled_in() {
    let script = script("insert ${mode} t select 1", &[("mode", "overwrite")]).unwrap();
    let statements = script.render(Default::default());
    assert_eq!(statements[0].kind, StatementKind::Write);
}

#[test]
fn every_wrong_reference_is_reported_once_with_its_line() {
    let text = "select ${a},\n${a}, ${yyyymmdd},\n${yyyy/mm/dd+1}, ${b c},\n${open";
    let expected = [
        (1, UnknownParam("a".into())),
        (2, InlineDate("${yyyymmdd}".into())),
        (3, InlineDate("${yyyy/mm/dd+1}".into())),
        (3, BadReference),
        (4, BadReference),
    ];
    assert_eq!(faults(text, &[]), expected);
    assert!(expected[1].1.to_string().contains("declare it under `params`"));
}

#[test]
fn faults_point_into_the_script_as_written() {
    let cases = [
        ("select ${lines};\nselect 'open", 2, OpenString),
        ("select ${lines};\nbegin", 2, OpenTransaction),
        ("select ${lines},\n'$[yyyymmdd-1]'", 2, InlineDate("$[yyyymmdd-1]".into())),
        ("select '{{1,2}}',\n'{{ ds_nodash }}'", 2, AirflowTemplate("ds_nodash".into())),
        (
            "select 1 where ds = $bizdate",
            1,
            BareName { written: "$bizdate".into(), name: "bizdate".into() },
        ),
        ("select $gmtdate", 1, InlineDate("$gmtdate".into())),
        ("-- nothing\n;", 1, Empty),
        ("${none}", 1, Empty),
    ];
    for (text, line, fault) in cases {
        assert_eq!(
            faults(text, &[("lines", "1,\n2,\n3"), ("none", "")]),
            [(line, fault)],
            "{text}"
        );
    }
}

#[test]
fn values_count_toward_the_size_limit() {
    let value = "a".repeat(MAX_PARAM_BYTES);
    assert_eq!(faults(&"${big}\n".repeat(100), &[("big", &value)]), [(64, TooLarge)]);
}

#[test]
fn a_value_cannot_move_the_split() {
    let cases = [
        ("select ${ok},\n${p}", "1; drop table t"),
        ("select ${ok},\n'${p}'", "O'Brien"),
        ("select ${ok},\n'${p}'; select '${p}'", "O'Brien"),
        ("select ${ok},\n'${p}'", "a'; drop table t; select 'b"),
        ("select ${ok};\nselect ${p}; select 2", "1 --"),
        ("select ${ok};\nselect ${p}; select 2 /* two */", "1 /*"),
        ("select 1;\nselect 1 -${p}- 1; select 2", ""),
        ("select 1\n-- ${p}", "a\n; drop table t"),
    ];
    for (text, value) in cases {
        let found = faults(text, &[("ok", "'fine'"), ("p", value)]);
        assert_eq!(found, [(2, ParamMovesSplit("p".into()))], "{text} with {value}");
    }
}

#[test]
fn it_is_stored_as_written_with_the_parameters_that_it_uses() {
    let text = "select '${month}'; select '${bizdate}'";
    let script = script(text, &[("month", "${yyyymm}"), ("unused", "1")]).unwrap();
    let stored = json!({"text": text, "params": {"month": "${yyyymm}"}});
    assert_eq!(serde_json::to_value(&script).unwrap(), stored);

    let read: Script = serde_json::from_value(stored).unwrap();
    assert_eq!(read, script);
    assert_eq!(render(&read), ["select '202510'", "select '20251031'"]);
}

#[test]
fn only_plain_values_expand_outside_a_script() {
    let [bu, month] = ["taobao", "${yyyymm}"].map(|value| value.parse::<Param>().unwrap());
    let declared = |name: &str| [("bu", &bu), ("month", &month)].into_iter().find(|p| p.0 == name);
    let cases = [
        ("${bu}/load", Ok("taobao/load".to_owned())),
        ("${month}", Err(NotPlain("month".into()))),
        ("${bizdate}", Err(NotPlain("bizdate".into()))),
        ("${other}", Err(UnknownParam("other".into()))),
        ("${bu}${bu}${bu}", Err(LongExpansion(12))),
    ];
    for (text, expected) in cases {
        assert_eq!(expand_plain(text, 12, |name| Some(declared(name)?.1)), expected);
    }
}
