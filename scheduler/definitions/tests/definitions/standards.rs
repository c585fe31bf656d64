//! `standards: hologres`.

use rota_definitions::{Level, compile};

use super::*;

/// Any name will do in these tests, so that each shows its own rule alone.
pub(super) const ON: &str = "\
standards: {hologres: {names: {dwd: '{any}', dws: '{any}', ads: '{any}'}}}
results: tb_dws
params: {bu: tb, old: '${yyyymmdd-30}', prev: '${yyyymmdd-1}', older: '${yyyymmdd-31}'}
";

/// A table that keeps every rule, on lines 1 to 8.
pub(super) const GOOD: &str = "\
BEGIN;
CREATE TABLE IF NOT EXISTS ${bu}_dwd.orders (order_id bigint, ds text) PARTITION BY LIST (ds);
CALL set_table_property('${bu}_dwd.orders', 'distribution_key', 'order_id');
CALL set_table_property('${bu}_dwd.orders', 'clustering_key', 'order_id');
CALL set_table_property('${bu}_dwd.orders', 'time_to_live_in_seconds', '86400');
COMMENT ON TABLE tb_dwd.orders IS '订单'; COMMENT ON COLUMN tb_dwd.orders.order_id IS 'The order';
COMMENT ON COLUMN TB_DWD.\"orders\".ds IS 'The day';
COMMIT;
";

pub(super) fn project(settings: &str, sql: &str, more: &str) -> Dir {
    let tasks = format!("tasks:\n  holo_t: {{file: t.sql}}\n{more}");
    Dir::new(&[("rota.yaml", &format!("{SETTINGS}{settings}")), ("t.yaml", &tasks), ("t.sql", sql)])
}

/// Each finding as its rule and line: `!` stops, `~` is waived and `?` is not judged.
pub(super) fn verdicts(dir: &Dir) -> String {
    let found: Vec<(&str, Problem)> = match load(dir.path(), None) {
        Err(problems) => problems.into_iter().map(|problem| ("!", problem)).collect(),
        Ok(folder) => (folder.project.remarks.into_iter())
            .filter(|remark| remark.problem.path[0] != "settings")
            .map(|remark| (["", "~", "?"][remark.level as usize], remark.problem))
            .collect(),
    };
    let show = |(mark, problem): (&str, Problem)| {
        let message = problem.message.to_string();
        let rule = message.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        format!("{mark}{}:{}", rule.unwrap_or_default().0, problem.place.unwrap().line)
    };
    found.into_iter().map(show).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub(super) fn assert_all(cases: impl IntoIterator<Item = (String, Dir, &'static str)>) {
    let judged = cases.into_iter().map(|(label, dir, expected)| (label, verdicts(&dir), expected));
    let wrong: Vec<_> = judged.filter(|(_, found, expected)| found != expected).collect();
    assert!(wrong.is_empty(), "each case, what was found and what was expected: {wrong:#?}");
}

#[test]
fn each_edit_of_a_good_table_breaks_its_own_rule() {
    let ttl = "'time_to_live_in_seconds', '86400');";
    let drop = |day| format!("'orientation', 'column'); DROP TABLE IF EXISTS tb_dwd.orders_{day};");
    let recreated = drop("${bizdate}")
        + "CREATE TABLE tb_dwd.orders_${bizdate} PARTITION OF tb_dwd.orders FOR VALUES IN ('1');";
    let cases = [
        ("", "", ""),
        ("'订单'", "' '", "!table_comment:2"),
        ("'The day'", "NULL", "!column_comment:2"),
        ("TABLE tb_dwd.orders", "TABLE tb_ods.orders", "!table_comment:2"),
        ("TABLE tb_dwd.orders", "TABLE orders", ""),
        ("'distribution_key'", "'distribute_key'", "!distribution_key:2"),
        ("time_to_live_in_seconds", "storage_mode", "!lifecycle:2"),
        ("time_to_live_in_seconds", "auto_partitioning.num_retention", ""),
        (ttl, &drop("${old}"), ""),
        (ttl, &recreated, "!lifecycle:2"),
        ("LIST (ds)", "LIST (order_id)", "!partition_column:2"),
        ("PARTITION BY LIST (ds)", "LOGICAL PARTITION BY LIST (DS, order_id)", ""),
        ("LIST (ds)", "LIST (ds) WITH (orientation = 'row')", "orientation:2"),
        ("LIST (ds)", "LIST (ds) WITH (orientation = 'row,column')", ""),
        ("LIST (ds)", "LIST (ds) WITH (table_group = 'big')", "table_group_name:2"),
        ("'clustering_key'", "'storage_mode'", "index:2"),
        ("'clustering_key'", "'segment_key'", ""),
        (
            "ds text)",
            "ds text, PRIMARY KEY (order_id, ds)) WITH (bitmap_columns = 'order_id')",
            "bitmap_cardinality:2",
        ),
        (
            "COMMENT ON TABLE tb_dwd.orders IS '订单'",
            "DO $$ BEGIN COMMENT ON TABLE tb_dwd.orders IS 'x'; END $$",
            "?:2 ?:6",
        ),
    ];
    assert_all(cases.map(|(old, new, expected)| {
        assert!(GOOD.contains(old), "{old}");
        (new.to_owned(), project(ON, &GOOD.replacen(old, new, 1), ""), expected)
    }));
}

#[test]
fn statements_after_a_good_table() {
    let table = |name: &str, id: &str, group: &str| {
        format!(
            "CREATE TABLE {name} (order_id {id} PRIMARY KEY) WITH (clustering_key = 'order_id', \
             time_to_live_in_seconds = 9, table_group = 'tb_dim_{group}_tg'); \
             COMMENT ON TABLE {name} IS 'x'; COMMENT ON COLUMN {name}.order_id IS 'x';"
        )
    };
    let join = |group| {
        let tables = table("tb_dim.a", "int8", "a") + &table("tb_dim.b", "bigint", group);
        tables + "\nSELECT 1 FROM tb_dim.a JOIN tb_dim.b USING (order_id), tb_dwd.orders"
    };
    let chain = |terms| format!("SELECT 1{}", " + 1".repeat(terms));
    let cases = [
        ("SELECT * FROM t", "!select_star:9"),
        ("SELECT a FROM (\nSELECT t.* FROM t) AS s", "!select_star:10"),
        ("WITH s AS (SELECT 1 UNION\nSELECT * FROM t) SELECT 2", "!select_star:10"),
        ("CALL hg_insert_overwrite('t', '1',\n$$select * from s$$)", "!select_star:10"),
        (
            "SELECT count(*), a * b, 'select *' FROM t -- select *\nWHERE EXISTS (SELECT * FROM s)",
            "",
        ),
        ("SELECT a FROM t WHERE t.b = ''", "!coalesce:9"),
        ("SELECT a FROM t WHERE b <> NULL", "!coalesce:9"),
        ("DELETE FROM t WHERE b = NULL", "!coalesce:9"),
        ("DELETE FROM t WHERE b = ''::text", "!coalesce:9"),
        ("SELECT a FROM t WHERE b NOT IN ('x', NULL)", "!coalesce:9"),
        ("SELECT a INTO tb_dwd.copy FROM t", "!distribution_key:9"),
        ("SELECT a FROM t WHERE b = '' OR b IS NULL OR c <> '' OR coalesce(d, '') = ''", ""),
        ("UPDATE t SET b = NULL WHERE b = ''", ""),
        ("CREATE VIEW tb_ads.top AS SELECT 1", "!view_name:9"),
        ("CREATE OR REPLACE VIEW tb_ads.TOP_V AS SELECT 1", ""),
        (
            "CREATE FOREIGN TABLE IF NOT EXISTS a.b (c text) SERVER s OPTIONS (x 'y')",
            "!foreign_table_name:9",
        ),
        ("CREATE FOREIGN TABLE a.b_ext (c text) SERVER s", ""),
        ("SELECT 1 FROM tb_dwd.orders o JOIN a.b_ext USING (c)", "foreign_join:9"),
        ("WITH s AS (SELECT 1) SELECT 1 FROM s, a.b_ext, a.c_ext", ""),
        ("INSERT INTO tb_dwd.orders_1 SELECT 1", "analyze:9"),
        (
            "INSERT INTO tb_dwd.orders_1 SELECT a FROM s ON CONFLICT DO NOTHING; ANALYZE tb_dwd.orders_1",
            "",
        ),
        ("ALTER TABLE tb_dwd.orders ADD COLUMN note text", "!column_comment:9"),
        ("CREATE TEMP TABLE scratch (a int)", "temporary_name:9"),
        ("CREATE TABLE tb_dwd.tmp_orders_01 (order_id text)", ""),
        ("CREATE TABLE s.new (a int); ALTER TABLE s.new RENAME TO orders_1", ""),
        (
            "CREATE TABLE s.p (a int); ALTER TABLE tb_dwd.orders ATTACH PARTITION s.p FOR VALUES IN ('1')",
            "",
        ),
        ("CREATE TABLE s.p (a int); DROP TABLE s.p", ""),
        ("CREATE TABLE s.p (LIKE tb_dwd.orders)", "layer_schema:9 ?:9"),
        ("SET hg_experimental_x = on; -- why\n\nFROBNICATE t", "?:11"),
        (&table("tb_dim.a", "text", "a"), "!entity_id:9"),
        (&table("misc.a", "bigint", "a"), "layer_schema:9"),
        (&table("tb_dim_dev.a", "bigserial", "a"), ""),
        (&join("a"), ""),
        (&join("b"), "!table_group:10"),
        (&chain(4_990), ""),
        (&chain(100_000), "?:9"),
        (&format!("SELECT {}", "CAST(".repeat(60)), "?:9"),
    ];
    assert_all(cases.map(|(sql, expected)| {
        (sql.chars().take(200).collect(), project(ON, &format!("{GOOD}{sql}"), ""), expected)
    }));
}

#[test]
fn generated_tables() {
    let with = |partition: &str, model: &str| {
        let more = format!(
            "tables:\n  f: {{kind: incremental, key: id, partition: {{column: {partition}, format: yyyyMMdd}}}}\n\
             models:\n  m: {{fact: f, measures: {{v: f.v}}, store: table, {model}}}\n"
        );
        (model.to_owned(), project(ON, GOOD, &more))
    };
    let keyed = "dimensions: {id: f.id}, lifecycle: 9999";
    let cases = [
        (with("ds", ""), "!lifecycle:6"),
        (
            (
                "keyless".into(),
                project(
                    ON,
                    GOOD,
                    "tables:\n  f: {}\nmodels:\n  m: {fact: f, measures: {v: f.v}, store: table}\n",
                ),
            ),
            "!lifecycle:6 !distribution_key:6",
        ),
        (with("ds", keyed), "index:6"),
        (with("dt", keyed), "!partition_column:6"),
        (with("ds", "lifecycle: 30, storage: {distribution_key: v, clustering_key: v}"), ""),
        (
            with("ds", &format!("{keyed}, storage: {{bitmap_columns: id, orientation: row}}")),
            "orientation:6 bitmap_cardinality:6",
        ),
        (with("ds", "waive: {all: it is on Trino}"), "~lifecycle:6 ~index:6"),
    ];
    assert_all(cases.map(|((label, dir), expected)| (label, dir, expected)));
}

#[test]
fn a_waiver_covers_its_own_rule_and_definition_and_needs_a_reason() {
    let (star, other) =
        ("SELECT * FROM t", "  other: {sql: select * from t, waive: {select_star: a copy}}");
    let waiving = |text: &str| project(&format!("{ON}waive: {text}"), star, "");
    assert_eq!(verdicts(&project(ON, star, other)), "!select_star:1");
    assert_eq!(verdicts(&waiving("{select_star: old code}")), "~select_star:1");
    assert_eq!(verdicts(&waiving("{coalesce: old code}")), "!select_star:1");
    assert_eq!(verdicts(&project("", star, other)), "");
    for (text, part) in [
        ("{select_star: true}", "needs its reason"),
        ("{select_stars: x}", "`select_star`"),
        ("[select_star]", "its reason"),
    ] {
        waiving(text).assert_problems(&[("rota.yaml:9:", part), ("t.sql:1:8: ", "[select_star]")]);
    }
    project("standards: holo", star, "").assert_problems(&[("rota.yaml:6:", "hologres")]);
}

#[test]
fn a_place_is_found_past_parameters_and_wide_characters_and_on_the_server() {
    let sql = "SELECT 1;\nSELECT '订单${bizdate}', * FROM t";
    let inline = "  load:\n    sql: |\n      analyze t;\n      insert into t select * from s\n";
    project(ON, sql, inline).assert_problems(&[
        ("t.sql:2:24: tasks.holo_t.sql: ", "name the columns"),
        ("t.yaml:6:28: tasks.load.sql: ", "name the columns"),
    ]);
    let mut bundle = project("params: {bu: tb}", sql, "").load().bundle;
    bundle.settings["standards"] = "hologres".into();
    assert!(
        compile(&bundle).unwrap_err()[0].message.to_string().starts_with("line 2: [select_star]")
    );

    let remarks = project(ON, GOOD, "").load().project.remarks;
    assert!(remarks.iter().all(|remark| remark.level == Level::NotJudged));
    assert!(
        remarks.iter().any(|remark| remark
            .problem
            .message
            .to_string()
            .starts_with("[money_rounding]"))
    );
}
