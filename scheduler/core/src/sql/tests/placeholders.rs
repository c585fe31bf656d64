use serde_json::json;

use super::{render, script};
use crate::sql::Syntax::{Hive, Postgres, Standard};
use crate::sql::{Param, Script, expand_fragment, expand_plain};

const PARAMS: &[(&str, &str)] = &[
    ("run_day", "${yyyy-mm-dd}"),
    ("db", "ods"),
    ("区域", "华东"),
    ("nested", "$db.orders"),
    ("quoted", "$$${yyyymmdd}$$"),
    ("spaced", "a,\u{a0}b"),
];

#[test]
fn a_placeholder_that_nothing_fills_in_is_refused_with_its_replacement() {
    let cases = [
        ("select '$run_day'", "write `${run_day}`"),
        ("select * from $db.orders", "write `${db}`"),
        ("select * from t_$db", "write `${db}`"),
        ("select '$区域的'", "write `${区域}`"),
        ("select '$db$run_day'", "write `${db}`"),
        ("select '$$db'", "`$$db` would be sent as it stands: write `${db}`"),
        ("select $$ $db $$", "write `${db}`"),
        ("select '$bizdate_iso'", "write `${bizdate_iso}`"),
        ("select '$bizmonth'", "declare it under `params`"),
        ("select '$system.biz.date'", "write `${system.biz.date}`"),
        ("select * from ${nested}", "in the value of `nested`, `$db` would be sent"),
        ("select * from ${nested}", "write `ods` in its place"),
        ("select '$｛db｝'", "U+FF5B"),
        ("select '${db｝'", "U+FF5D"),
        ("select '$[last_day(yyyyMMdd)]'", "`day: \"$[last_day(yyyyMMdd)]\"`"),
        ("select '$[quarter_end(yyyy-Q, 1)]'", "declare it under `params`"),
        ("select '${this_day(yyyyMMdd)}'", "declare it under `params`"),
        ("select $${bizdate}$$", "write `$$${bizdate}`"),
        ("select $q${db}$q$", "write `$q$${db}`"),
        ("select '${hivevar:d}'", "declare `d` under `params`, and write `${d}`"),
        ("select '${hivevar:d}'; set hivevar:d=1", "move its SET"),
        ("set hivevar:d=1; set hivevar:d=2; select ${d}", "more than once"),
        ("set hivevar:d=1; select '$${hivevar:d}'", "write `${hivevar:d}`"),
        ("set hivevar:d=1; select '$${d}'", "write `${d}`"),
        ("select '${env:USER}'", "declare `USER` under `params`, and write `${USER}`"),
        ("select '$${system:user.name}'", "write `${user.name}`"),
        (r"select 'it\'s $db'", "write `${db}`"),
        ("select ${spaced}", "in the value of `spaced`, there is an invisible U+00A0"),
    ];
    for (text, advice) in cases {
        let message = script(text, PARAMS).expect_err(text)[0].to_string();
        assert!(message.contains(advice), "{text}: {message}");
    }
}

#[test]
fn other_dollars_are_text() {
    let texts = [
        "select 1 -- $db, $[this_day(yyyyMMdd)]",
        "select '$dbs', '$db_2', '$.db', '$[?(@.a)]', $1",
        "select $db$x$db$, $$db$$, $q$db$q$",
        r#"select $${"a":1}$$::jsonb, $j${"a":1}$j$, $${a,b}$$::text[]"#,
        r#"do $f$ begin perform $${"a":1}$$::jsonb; end $f$"#,
    ];
    for text in texts {
        assert_eq!(render(&script(text, PARAMS).expect(text)), [text]);
    }
}

#[test]
fn references_beside_dollar_quotes_are_filled_in() {
    let cases = [
        ("$q$${bizdate}$q$, $$${bizdate}$$", "$q$20251031$q$, $$20251031$$"),
        ("$$it's ${db}$$, $$${db}${db}$$, '$${x}'", "$$it's ods$$, $$odsods$$, '${x}'"),
        ("$$ execute $q$${db}$q$; $$", "$$ execute $q$ods$q$; $$"),
        ("$$ '$${x}' $$, $$$${x}$$, $${x}", "$$ '${x}' $$, $$${x}$$, ${x}"),
        ("E'\\'', /* ' */ $$${db}$$", "E'\\'', /* ' */ $$ods$$"),
        ("${quoted}", "$$20251031$$"),
        // Stored scripts write JSON in these ways, so they keep their meaning.
        (r#"$$${"a":1}$$, $q$${"a":1}$q$"#, r#"$${"a":1}$$, $q${"a":1}$q$"#),
    ];
    for (text, expected) in cases {
        let script = script(text, PARAMS).expect(text);
        assert_eq!(render(&script.read_as(Postgres).unwrap()), [expected]);
    }
}

#[test]
fn hive_variables_are_filled_in_and_survive_storage() {
    let cases = [
        ("set hivevar:d=${run_day}; select '${hivevar:d}', '${d}'", "'2025-10-31', '2025-10-31'"),
        ("SET d = 'a;b' -- why\n; select ${hiveconf:d}", "'a;b'"),
        ("set hivevar:f=yyyy-MM-dd; select '${hivevar:f}'", "'yyyy-MM-dd'"),
        ("set hivevar:db=${db}_x; set t=${hivevar:db}.t; select ${hiveconf:t}", "ods_x.t"),
        ("select '${hivevar:run_day}', ${hiveconf:bizdate}", "'2025-10-31', 20251031"),
        ("set hivevar:e=; select '${hivevar:e}'", "''"),
    ];
    for (text, expected) in cases {
        let script = script(text, PARAMS).expect(text);
        let stored: Script = serde_json::from_value(json!(script)).unwrap();
        assert_eq!(stored, script);
        let statements = render(&stored.read_as(Hive).unwrap());
        assert_eq!(*statements.last().unwrap(), format!("select {expected}"));
    }
}

#[test]
fn variables_that_double_each_other_stop_at_the_limit() {
    let sets: String = (0..60).map(|n| format!("set v{}=${{v{n}}}${{v{n}}};", n + 1)).collect();
    let errors = script(&format!("set v0=ab; {sets} select ${{v60}}"), &[]).unwrap_err();
    assert!(errors[0].to_string().contains("over 65536 bytes"), "{errors:?}");
}

#[test]
fn a_stored_script_that_is_now_refused_opens_but_cannot_run() {
    let cases = [
        (json!({"text": "select '$${hivevar:d}'"}), "write `${hivevar:d}`"),
        (json!({"text": "select $q$${day}$q$"}), "no parameter `day`"),
        (json!({"text": "select '$[last_day(yyyyMMdd)]'"}), "declare it under `params`"),
        (json!({"text": "select ${a}, $a", "params": {"a": "1"}}), "write `${a}`"),
        (json!({"text": "select ${a}", "params": {"a": "$q$${b}$q$"}}), "in the value of `a`"),
    ];
    for (stored, why) in cases {
        let script: Script = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(script), stored);
        assert_eq!(script.sample().statements().count(), 0);
        for syntax in [Standard, Hive, Postgres] {
            let message = script.read_as(syntax).unwrap_err().to_string();
            assert!(message.contains(why), "{stored}: {message}");
        }
    }
}

#[test]
fn a_stored_script_with_a_lookalike_character_runs_as_it_did() {
    let text = "select 5 as 金额（元）";
    assert!(script(text, &[]).is_err());
    let stored: Script = serde_json::from_value(json!({ "text": text })).unwrap();
    assert_eq!(stored.read_as(Standard).unwrap().sample().statements().count(), 1);
}

#[test]
fn text_outside_scripts_is_checked_too() {
    let db: Param = "ods".parse().unwrap();
    let declared = |name: &str| (name == "db").then_some(&db);
    let name = expand_plain("$db.orders", 99, declared).unwrap_err().to_string();
    assert!(name.contains("write `${db}`"), "{name}");
    let cases = [
        ("a = '$db'", "write `${db}`"),
        ("ds = '$bizdate'", "changes with the slot"),
        ("ds = '$[yyyyMMdd-1]'", "changes with the slot"),
        ("a in (1，2)", "U+FF0C"),
    ];
    for (text, why) in cases {
        let message = expand_fragment(text, 99, declared).unwrap_err().to_string();
        assert!(message.contains(why), "{text}: {message}");
    }
    assert_eq!(expand_fragment("'${db}，' /* $db */", 99, declared).unwrap(), "'ods，' /* $db */");
}
