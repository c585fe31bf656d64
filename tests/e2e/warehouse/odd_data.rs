//! Data that would pass for right unless Rota looked.

use super::harness::{Setup, Warehouse};
use crate::support::assert_has;

const DAY: &str = "2025-03-02";
const TOTAL: &str = "
indicators:
  total: {model: m, agg: sum, of: n}
  all_rows: {atomic: total}
";

fn with_total(setup: Setup, table: &str, model: &str) -> Warehouse {
    let w = Warehouse::on(setup);
    let tables = format!("tables:\n  t: {{name: '${{s}}.t', {table}}}");
    w.publish(&format!("{tables}\nmodels:\n  m: {{fact: t, measures: {{n: n}}, {model}}}{TOTAL}"));
    w
}

#[test]
fn an_empty_end_is_open() {
    let valid = "kind: zipper, key: [id], valid: {from: a, to: b, format: yyyyMMdd}";
    let w = with_total(Setup::Embedded, valid, "");
    w.table("t", "id bigint, n bigint, a text, b text", "1 | 7 | 20250101 | 20250201");
    w.sql("INSERT INTO ${s}.t VALUES (1, 5, '20250201', '')");
    w.backfill("all_rows", DAY, DAY);
    assert_eq!(w.results("all_rows", DAY), "5");
}

#[test]
fn a_snapshot_of_facts_with_a_key_twice_fails() {
    let full = "kind: full, key: [id], partition: {column: ds, format: yyyyMMdd}";
    let w = with_total(Setup::Embedded, full, "");
    w.table("t", "id bigint, n bigint, ds text", "1 | 5 | 20250302\n1 | 5 | 20250302");
    assert_has(&w.failure("all_rows", DAY), "id = 1");
}

#[test]
fn a_total_over_a_plain_fact_stored_by_day_leaves_no_row_out() {
    let model = "time: {sold: sold}, store: table, start: 2025-03-02";
    let w = with_total(Setup::Embedded, "key: [id], changed_at: edited", model);
    let rows = "1 | 5 | 2025-03-02 | 2025-03-02\n2 | 6 | 2025-03-01 | 2025-03-01";
    w.table("t", "id bigint, n bigint, sold text, edited text", rows);
    w.backfill("m", DAY, DAY);
    assert_has(&w.failure("all_rows", DAY), "id = 2");
}

#[test]
fn a_table_that_was_not_there_to_plan_with_has_its_missing_column_named_by_the_run() {
    let w = with_total(Setup::Embedded, "", "");
    w.table("t", "m bigint", "1");
    assert_has(&w.failure("all_rows", DAY), "the field `n` of `m` (t.n) cannot be read");
}

#[test]
fn a_zipper_whose_table_is_gone_does_not_begin_anew() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("t", "id bigint, n bigint", "1 | 5");
    let zipper = "{name: '${s}.z', kind: zipper, key: [id], build: {from: t, track: [n]}}";
    w.publish(&format!("tables:\n  t: {{name: '${{s}}.t'}}\n  z: {zipper}"));
    w.backfill("z", "2025-03-01", "2025-03-01");
    w.sql("DROP TABLE ${s}.z");
    assert_has(&w.failure("z", DAY), "held the history since 2025-03-01, and is gone");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_sum_of_reals_keeps_its_last_digits() {
    let w = with_total(Setup::Postgres, "", "");
    w.sql("CREATE TABLE ${s}.t AS SELECT n::real FROM (VALUES (16777216), (1), (1), (1)) v (n)");
    w.backfill("all_rows", DAY, DAY);
    assert_eq!(w.results("all_rows", DAY), "16777219");
}

#[test]
#[ignore = "needs the Thrift server"]
fn a_product_of_wide_decimals_is_not_rounded() {
    let w = Warehouse::on(Setup::Spark);
    w.table("t", "a decimal(38,10), b decimal(38,10)", "1.5 | 0.1234567");
    w.publish(&format!("tables:\n  t: {{name: '${{s}}.t'}}\nmodels:\n  m: {{fact: t, measures: {{n: a * b}}}}{TOTAL}"));
    w.backfill("all_rows", DAY, DAY);
    assert_eq!(w.results("all_rows", DAY), "0.18518505");
}
