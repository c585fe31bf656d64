use crate::sql::ScriptFault::*;
use crate::sql::{MAX_SCRIPT_BYTES, MAX_STATEMENT_CHARS, MAX_STATEMENTS, Syntax, split};

fn pieces(script: &str) -> Vec<String> {
    split(script, Syntax::Standard)
        .expect(script)
        .into_iter()
        .map(|statement| statement.sql)
        .collect()
}

#[test]
fn statements_keep_their_comments_and_lose_their_semicolon() {
    let cases: &[(&str, &[&str])] = &[
        ("select 1", &["select 1"]),
        ("\u{feff}select 1;\r\nselect 2;\r\n", &["select 1", "select 2"]),
        (";; select 1 ;\u{3000};\n", &["select 1"]),
        (
            "-- 订单\nselect '一;二'; /* 三 */ select 3",
            &["-- 订单\nselect '一;二'", "/* 三 */ select 3"],
        ),
        ("select 1 -- why\n; select 2 -- last", &["select 1 -- why", "select 2 -- last"]),
        ("select 1; -- done\n/* really */", &["select 1"]),
        ("select 1; -- old line ends\rselect 2", &["select 1", "-- old line ends\rselect 2"]),
        ("-- nothing; at all", &[]),
        ("", &[]),
    ];
    for (script, expected) in cases {
        assert_eq!(pieces(script), *expected, "{script:?}");
    }
}

#[test]
fn each_of_these_is_one_statement() {
    let statements = [
        "select 'a;b', 'it''s;', \"c;\"\"d\", `e;f`",
        r"select 'c:\', e'\', r'\', x'00' from t where a like 'b' escape '\'",
        "select 1 -- it's; fine\n + 2",
        "select /* it's; /* not nested */ 1",
        "select /*! 1; */ 2",
        "select $$ a; 'b $$, $tag$ $$; $tag$",
        "select '${not_a_param}', $1, a$b$ from \"t$partitions\"",
        "select f(x)._col0, 1_000, a &< b, c ?- d, @-, #, \\, 价格,🙂",
        "this is not SQL at all",
        "select case when a then 1 end, begin, end from t",
        "create table t (begin int, end int, trigger int)",
        "create temp trigger t after update of begin on a when new.begin begin
           update b set end = case when 1 then 2 end; select begin from c;
         end",
        "create trigger t after insert on a for each row execute function f()",
        "create or replace function f(n int) returns int begin
           declare a int default 0;
           if n > 1 then begin set a = 1; end; else set a = 2; end if;
           case n when 1 then return 1; end case;
           top: loop leave top; end loop;
           while a < 3 do set a = a + 1; end while;
           repeat set a = a + 1; until a > 5 end repeat;
           return case when a > 0 then a end;
         end",
        "with function f() returns int begin top: loop return 1; end loop; return 2; end,
              function g() returns int begin return 3; end
         select f() + g()",
        "create function f(begin int) returns int return begin",
    ];
    for statement in statements {
        assert_eq!(pieces(&format!("{statement};\nselect 2")), [statement, "select 2"]);
    }
}

#[test]
fn what_is_left_open_is_refused_at_the_line_that_opens_it() {
    let cases = [
        ("select '一';\nselect 'a;\nb\n", 2, OpenString),
        ("select 'it\\'s'", 1, OpenString),
        ("select 1;\r\n\r\nselect \"a\n", 3, OpenName),
        ("select 1;\n/* a\nb\n", 2, OpenComment),
        ("select\n$x$ a $$\n\n", 2, OpenDollarString),
        ("create trigger t after insert on a\nbegin select 1;\nselect 2", 2, OpenBlock),
        ("select 1;\n-- load\nbegin;\ninsert into t values (1)", 3, OpenTransaction),
        ("begin; commit;\nstart transaction; delete from t", 2, OpenTransaction),
        ("begin; savepoint a;\nrollback to a", 1, OpenTransaction),
        ("select 1;\nsavepoint a; insert into t values (1)", 2, LoneSavepoint),
        ("delete from t\n\0 where a", 2, Nul),
    ];
    for (script, line, fault) in cases {
        let error = split(script, Syntax::Standard).unwrap_err();
        assert!(error.to_string().starts_with(&format!("line {line}: ")), "{script:?}: {error}");
        assert_eq!(error.fault, fault, "{script:?}");
    }
}

#[test]
fn an_ended_transaction_is_accepted() {
    for end in ["commit", "COMMIT WORK", "end transaction", "rollback"] {
        let script = format!("begin immediate; savepoint a; rollback to a; release a; {end}");
        assert_eq!(pieces(&script).len(), 5);
    }
}

#[test]
fn limits_are_inclusive() {
    let of_length = |chars: usize| format!("select '{}'", "长".repeat(chars - 9));
    assert_eq!(pieces(&of_length(MAX_STATEMENT_CHARS)).len(), 1);
    assert_eq!(pieces(&"a;".repeat(MAX_STATEMENTS)).len(), MAX_STATEMENTS);
    let beyond = [
        (of_length(MAX_STATEMENT_CHARS + 1), LongStatement),
        ("a;".repeat(MAX_STATEMENTS + 1), TooManyStatements),
        (" ".repeat(MAX_SCRIPT_BYTES + 1), TooLarge),
    ];
    for (script, fault) in beyond {
        assert_eq!(split(&script, Syntax::Standard).unwrap_err().fault, fault);
    }
}
