use std::time::{Duration, Instant};

use super::{render, script};
use crate::sql::Syntax::{Hive, Postgres, Standard};
use crate::sql::{ScriptFault, split};

#[test]
fn a_lookalike_is_named_where_it_stands() {
    let cases = [
        ("select 1;\nselect 5 as\u{a0}amount", 2, 12, '\u{a0}'),
        ("select a\u{200b}b", 1, 9, '\u{200b}'),
        ("-- 订单，\u{3000}日报\nselect /* \u{3000} */\u{3000}1", 2, 15, '\u{3000}'),
        ("select\u{feff} 1", 1, 7, '\u{feff}'),
        ("select '一，二'，2", 1, 13, '，'),
        ("select 1；\nselect 2", 1, 9, '；'),
        ("select count（*）", 1, 13, '（'),
        ("select ‘a’", 1, 8, '‘'),
        ("select 'a’ from t", 1, 10, '’'),
        ("select 'a’,\n'b'", 1, 10, '’'),
        ("select ‘a' from t", 1, 8, '‘'),
        ("set a=1；\nselect 2", 1, 8, '；'),
        ("set\u{a0}a=1", 1, 4, '\u{a0}'),
    ];
    for (text, line, column, character) in cases {
        let offline = script(text, &[]).expect_err(text).remove(0);
        let on_engines = [Standard, Hive, Postgres].map(|on| split(text, on).expect_err(text));
        for error in on_engines.into_iter().chain([offline]) {
            let ScriptFault::Lookalike(found) = error.fault else { panic!("{text}: {error}") };
            assert_eq!((error.line, error.column, found.character), (line, column, character));
        }
    }
}

#[test]
fn strings_comments_and_quoted_names_may_hold_anything() {
    let text =
        "-- 订单（日）\u{a0}\nselect '，\u{a0}’', \"金额（元）\", 价格 /* ；\u{3000} */ from t";
    for syntax in [Standard, Hive, Postgres] {
        assert_eq!(split(text, syntax).unwrap()[0].sql, text);
    }
    assert_eq!(split("select '‘一’', 'a", Standard).unwrap_err().fault, ScriptFault::OpenString);
    assert_eq!(split("select $$，$$", Postgres).unwrap().len(), 1);
    assert_eq!(split("set a=订单（日）;\u{3000}select `（`, r'（'", Hive).unwrap().len(), 2);
}

#[test]
fn a_hive_setting_is_raw_text() {
    let settings = [
        "set pub.input.glob=/data/logs/*",
        "SET mapred.job.name = today's load",
        "set a=5\" disk",
        "set quote='",
        "set a='x;y'",
        "set a='x;\ny'",
        "set a=\"it's;\"",
        "set options=--add-opens=x --verbose",
        "set a=1 -- it's; one\n 2",
        "/* a /* b */ ' */ -- '\nset a=/*/b",
        "add jar /opt/lib/*.jar",
        "dfs -rm -r /tmp/it's/*",
    ];
    for setting in settings {
        let expected = [setting, "select 'a' /* b */", setting, "select '-'"];
        let text = expected.join(";\n");
        let script = script(&text, &[]).expect(setting);
        assert_eq!(render(&script.read_as(Hive).unwrap()), expected);
        if !setting.starts_with("/*") {
            assert_eq!(render(&script), expected, "with no engine known");
        }
    }
    assert_eq!(split("update t\nset a=1 /* ; */, b='it''s;'", Hive).unwrap().len(), 1);
    assert_eq!(split("set a=1/* ; */", Postgres).unwrap().len(), 1);
}

/// Quadratic work on a megabyte would take hours, so the limit can be loose.
#[test]
fn long_runs_of_marks_take_linear_time() {
    let units =
        ["$", "$${", "$a$", "$$${bizdate}$$,", "$a.", " '", "\\'", " --a", "{{", "/*\u{a0}*/"];
    for unit in units {
        for start in ["set a=", "select "] {
            let (text, begun) =
                (start.to_owned() + &unit.repeat((1 << 19) / unit.len()), Instant::now());
            drop(script(&text, &[]));
            assert!(begun.elapsed() < Duration::from_secs(60), "{start}{unit}");
        }
    }
}
