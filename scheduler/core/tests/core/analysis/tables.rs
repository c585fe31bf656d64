use rota_core::analysis::{Doubt, How};
use rota_core::sql::Syntax::{Hive, Postgres, Standard};

use super::*;

/// Each case is a script, and then `reads > writes`.
#[track_caller]
fn check(syntax: Syntax, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let usage = usage(text, syntax, "daily 02:00");
        let (reads, writes): (Vec<_>, Vec<_>) =
            (usage.read_tables().collect(), usage.written_tables().collect());
        assert_eq!(
            format!("{} > {}", reads.join(" "), writes.join(" ")).trim(),
            *expected,
            "{text}"
        );
        assert_eq!(analyse(text, syntax).doubts().collect::<Vec<_>>(), [], "{text}");
    }
}

#[test]
fn hive_and_spark() {
    check(
        Hive,
        &[
            (
                "use dw; insert overwrite table `ODS.X` partition (ds = '1') select * from y join `a`.`b`",
                "a.b dw.y > ods.x",
            ),
            (
                "from s insert overwrite table a select x where y > 1 insert into table b partition (p) select x, count(*) group by x",
                "s > a b",
            ),
            (
                "with c as (select * from s), d as (select * from c) from d insert overwrite table a select 1",
                "s > a",
            ),
            (
                "with s as (select * from s) insert into t select * from s lateral view outer explode(x) e as y",
                "s > t",
            ),
            (
                "create temporary view v as select * from s; cache table c as select * from v; insert into t select * from c",
                "s > t",
            ),
            (
                "create temporary table db.w as select * from s; insert into t select * from db.w",
                "s > t",
            ),
            (
                "create external table if not exists t (a map<string, int> comment 'it\\'s') partitioned by (ds string) row format delimited fields terminated by '\\t' stored as textfile location '/x' tblproperties ('a' = 'b')",
                "> t",
            ),
            (
                "create table t stored as orc as select a div 2, b rlike 'x', t._c0 from s t distribute by a sort by b",
                "s > t",
            ),
            (
                "load data inpath '/in/${bizdate}' overwrite into table ods.x partition (ds = '${bizdate}')",
                "> ods.x",
            ),
            (
                "insert overwrite local directory '/out' row format delimited select * from parquet.`/in/a.b`, s",
                "s >",
            ),
            (
                "add jar /lib/u.jar; create temporary function f as 'F'; set a=/x/*; select f(x), extract(year from y) from 订单",
                "订单 >",
            ),
            ("alter table a exchange partition (ds = '1') with table b", "b > a b"),
            (
                "insert into spark_catalog.db.t select transform(xs, x -> x + 1) from s left semi join u on s.a = u.a",
                "s u > db.t",
            ),
        ],
    );
}

#[test]
fn trino_and_sqlite() {
    check(
        Standard,
        &[
            (
                "use hive.dwd; insert into t select * from ods.s cross join unnest(xs) with ordinality as u (x, i)",
                "hive.ods.s > hive.dwd.t",
            ),
            (
                "create table t comment 'x' with (partitioned_by = array['ds']) as with c as (select 1 from s) select * from c with no data",
                "s > t",
            ),
            (
                "merge into t using (select * from s) n on t.id = n.id when matched then update set x = (select max(x) from u) when not matched then insert values (n.id)",
                "s t u > t",
            ),
            ("select max(ds) from hive.ods.\"s$partitions\"", "hive.ods.s >"),
            (
                "drop table if exists tmp; create table tmp as select * from s; insert into t select * from tmp; drop table tmp",
                "s > t",
            ),
            (
                "create table new as select * from s; drop table t; alter table new rename to t",
                "s > t",
            ),
            (
                "delete from t where id in (select id from s); insert or replace into t values (1)",
                "s > t",
            ),
            (
                "with recursive n (i) as (select 1 union all select i + 1 from n) insert into x_${bizdate} select * from n",
                "> x_${date}",
            ),
            ("create view v as select * from s; insert into t select * from v", "s > t v"),
            ("begin; insert into t values (1); rollback; analyze u", ">"),
            ("call hive.system.sync_partition_metadata('ods', 'x', 'ADD')", "> hive.ods.x"),
        ],
    );
}

#[test]
fn postgresql_and_hologres() {
    check(
        Postgres,
        &[
            (
                "set search_path to dw; with gone as (delete from s returning *) insert into t select * from gone",
                "dw.s > dw.s dw.t",
            ),
            (
                "select a into temp w from s; update t set x = w.a from w, u where t.id = u.id",
                "s t u > t",
            ),
            (
                "create table p_${bizdate} partition of p for values in ('${bizdate}'); insert into p_${bizdate} select x::int from s",
                "s > p p_${date}",
            ),
            ("call hg_insert_overwrite('dw.t', '${bizdate}', $$select * from s$$)", "s > dw.t"),
            ("copy t (a) from '/in.csv'; truncate only a, b restart identity", "> a b t"),
        ],
    );
}

#[test]
fn names_take_the_sources_defaults_and_what_the_task_declares() {
    let context =
        Context { catalog: Some("hive".into()), schema: Some("dw".into()), ..Context::default() };
    let declared = Declared { reads: vec!["ods.hidden".into()], writes: vec!["out".into()] };
    let script = script("insert into t select * from ods.s, lake.ods.u; call load()", Standard);
    let usage = Analysis::new(Some(&script), &declared, &context)
        .usage(&Probes::new(&schedule("manual")), &context);
    assert_eq!(
        usage.read_tables().collect::<Vec<_>>(),
        ["hive.ods.hidden", "hive.ods.s", "lake.ods.u"]
    );
    assert_eq!(usage.written_tables().collect::<Vec<_>>(), ["hive.dw.out", "hive.dw.t"]);
}

#[test]
fn a_statement_that_cannot_be_parsed_keeps_the_tables_that_can_be_seen() {
    let text = "select 1;\ninsert into t select transform(a) using 'x.py' as b from s, ods.u join (select 1 from v) w ?? 1";
    let usage = usage(text, Hive, "manual");
    assert_eq!(usage.read_tables().collect::<Vec<_>>(), ["ods.u", "s", "v"]);
    assert_eq!(usage.written_tables().collect::<Vec<_>>(), ["t"]);
    assert_eq!(analyse(text, Hive).doubts().collect::<Vec<_>>(), [(2, 10, Doubt::Unparsed)]);
}

#[test]
fn effects_give_each_statements_rows_for_a_slot() {
    let text = "delete from t where ds >= '${week_ago}' and ds <= '${bizdate}'; insert into x_${month} select * from s where ds in ('${prev}', '1')";
    let effects = analyse(text, Standard).effects(moment());
    let write = &effects[0].writes[0];
    assert_eq!(
        (write.how, write.rows.as_deref()),
        (Some(How::Clear), Some("ds >= 20251025 and ds <= 20251031"))
    );
    assert_eq!(effects[1].reads[0].rows.as_deref(), Some("(ds = 20251030 or ds = 1)"));
    assert_eq!(effects[1].writes[0].table, "x_202510");
}
