use crate::sql::StatementKind::{self, *};
use crate::sql::Syntax;
use crate::sql::split;

fn assert_kind(kind: StatementKind, statements: &[&str]) {
    for statement in statements {
        let found = split(&format!("begin; /* insert */ {statement}; commit"), Syntax::Standard)
            .expect(statement);
        assert_eq!(found[1].kind, kind, "{statement}");
    }
}

#[test]
fn reads() {
    let statements = [
        "SELECT 'insert into', \"update\" FROM t",
        "((select 1) union (select 2))",
        "values (1)",
        "table t",
        "show create table t",
        "describe t",
        "with a as (select replace(b, 'x', 'y'), merge(h) from t) select * from a",
        "explain insert into t values (1)",
        "explain (type distributed) delete from t",
        "explain query plan update t set a = 1",
        "explain analyze verbose select 1",
    ];
    assert_kind(Read, &statements);
}

#[test]
fn sessions_and_transactions() {
    let session = [
        "set session a = 1",
        "reset session a",
        "use hive.dwd",
        "prepare p from insert into t values (?)",
        "add jar hdfs:///lib/u.jar",
        "savepoint a",
        "release a",
        "rollback to a",
        "ROLLBACK TRANSACTION TO SAVEPOINT a",
    ];
    assert_kind(Session, &session);
    assert_kind(Begin, &["begin", "BEGIN EXCLUSIVE", "start transaction read write"]);
    assert_kind(Commit, &["commit", "commit work", "end", "END TRANSACTION"]);
    assert_kind(Rollback, &["rollback", "rollback work"]);
}

#[test]
fn definitions_and_replacements_are_writes() {
    let statements = [
        "create table t as select 1 limit 1",
        "create trigger t after insert on a begin insert into b values (1); end",
        "drop table t",
        "delete from t where ds = 'limit'",
        "delete from t.t where t.ds = '1'",
        "create or replace table t as select * from u",
        "with old as (select 1) delete from t where id in old",
        "truncate table t",
        "insert overwrite table t select 1",
        "with a as (select 1) insert overwrite table t select * from a",
        "analyze t",
        "comment on table t is 'x'",
        "grant insert on t to u",
        "refresh materialized view v",
    ];
    assert_kind(Write, &statements);
}

#[test]
fn writes_and_anything_unrecognized() {
    let statements = [
        "INSERT INTO t VALUES (1)",
        "insert or replace into t values (1)",
        "insert into overwrite values (1)",
        "insert overwrite table a select 1 insert into b select 2",
        "merge into t using s on true when matched then delete",
        "update t set a = a + 1",
        "replace into t values (1)",
        "with a as (select 1) insert into t select * from a",
        "with a as (select 1) update t set b = b + 1",
        "with a as (select 1) replace into t select * from a",
        "with a as (delete from s returning *) insert into t select * from a",
        "select * into t from s",
        "explain analyze insert into t values (1)",
        "explain analyze verbose delete from t",
        "explain (analyze, buffers) update t set a = 1",
        "explain analyze execute p",
        "execute p",
        "execute immediate 'select 1'",
        "call system.sync_partition_metadata('a', 'b', 'full')",
        "alter table a rename to b",
        "delete from t limit 10",
        "delete from dw.t where id = (select max(id) from DW.\"T\")",
        "insert overwrite table dw.t select n + 1 from dw.t",
        "with old as (select n from t) insert overwrite t select n + 1 from old",
        "create or replace table t as select n * 2 as n from t",
        "delete from t where id in (select id from t order by id fetch first 1 row only)",
        "begin insert into t values (1)",
        "from s insert into t select *",
        "frobnicate",
        "(",
    ];
    assert_kind(Write, &statements);
}
