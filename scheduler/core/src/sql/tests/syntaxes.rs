use super::{render, script};
use crate::sql::ScriptFault::*;
use crate::sql::StatementKind::{Begin, Commit, Read, Rollback, Write};
use crate::sql::Syntax::{Hive, Postgres, Standard};
use crate::sql::split;

#[test]
fn each_of_these_is_one_statement_on_its_engine() {
    let cases = [
        (Hive, r"select 'it\'s; 中', 'c:\\', '\\\';', '\d;\中'"),
        (Hive, r#"select "say \"a;b\"", "it's;", `a;``\`"#),
        (Hive, r#"select r'c:\', R"\", for'\';'"#),
        (Hive, "select '$$', $$, get_json_object(j, '$.a') /* a /* b; */ c; */"),
        (Postgres, r"select 'c:\', E'it\'s; \\', e'\0\u12;''', date'\'"),
        (Postgres, "select 1 /* a /* b; */ it's; */"),
        (Postgres, "do $$ begin raise notice 'a;'; commit; end $$"),
        (Postgres, "create function f() returns int as $体$ begin return $$;$$; end $体$"),
        (Postgres, "create function f() returns int begin atomic select 1; select 2; end"),
    ];
    for (syntax, statement) in cases {
        let found = split(&format!("{statement};\n{statement}"), syntax).expect(statement);
        let found: Vec<_> = found.into_iter().map(|statement| statement.sql).collect();
        assert_eq!(found, [statement; 2]);
    }
}

#[test]
fn a_script_is_split_by_the_rules_of_its_engine() {
    let script = script(r"select 'a\'; select \'${bizdate}'", &[]).unwrap();
    let on = |syntax| render(&script.read_as(syntax).unwrap());
    assert_eq!(on(Hive), [r"select 'a\'; select \'20251031'"]);
    assert_eq!(on(Standard), [r"select 'a\'", r"select \'20251031'"]);
}

#[test]
fn what_only_another_engine_can_split_is_refused_once_the_engine_is_known() {
    let cases = [
        (r"select 'it\'s'", "", Hive, Standard, OpenString),
        (r"select 'c:\'", "", Postgres, Hive, OpenHiveString),
        ("select 1 /* a/* */", "", Standard, Postgres, OpenComment),
        ("select '${p}'; select '${p}'", r"c:\", Standard, Hive, ParamMovesSplit("p".into())),
    ];
    for (text, value, fits, other, fault) in cases {
        let script = script(text, &[("p", value)]).expect(text);
        assert!(script.read_as(fits).is_ok(), "{text}");
        assert_eq!(script.read_as(other).unwrap_err().fault, fault);
    }
}

#[test]
fn on_postgres_a_query_that_calls_an_unknown_function_counts_as_a_write() {
    let cases: &[(&str, &[_])] = &[
        ("select load_orders('20251031')", &[Write]),
        ("select * from etl.count(1); select \"Load\"(id) from t", &[Write, Write]),
        ("select count(*) from (values (1)) as t(a) where a in (1) and (a > 0)", &[Read]),
        ("with d(n) as (select 1) select to_char(now(), 'f(x)') from d", &[Read]),
        ("begin; commit and chain; abort", &[Begin, Commit, Rollback]),
    ];
    for (text, kinds) in cases {
        let found: Vec<_> =
            split(text, Postgres).unwrap().iter().map(|statement| statement.kind).collect();
        assert_eq!(found, *kinds, "{text}");
    }
    assert_eq!(split("select f(1)", Standard).unwrap()[0].kind, Read);
}
