//! Old days that a change reaches by an indirect way.

use serde_json::{Value, json};

use super::{DAILY, FULL, PAID, project};
use crate::warehouse::harness::{Setup, Warehouse};

/// `table` has more keys for the fact, `time` is its time dimension, and `model` has more keys.
fn open(rows: &str, table: &str, time: &str, model: &str) -> Warehouse {
    let w = Warehouse::on(Setup::Embedded);
    w.table("t", "id int, ds text, paid date, n int", rows);
    w.publish(&format!(
        "
tasks: {{load: {{external: true, start: 2025-03-01}}}}
tables:
  t: {{name: '${{s}}.t', kind: incremental, partition: {{column: ds, format: yyyyMMdd}}, {table}}}
models:
  m: {{fact: t, time: {{day: {{column: {time}}}}}, measures: {{n: n}}, {model}}}
indicators:
  total: {{model: m, agg: sum, of: n}}
  mine_1d: {{atomic: total, period: 1d}}
  mine_2d: {{atomic: total, period: 2d}}"
    ));
    w
}

fn run(w: &Warehouse, day: u8) -> Value {
    let date = format!("2025-03-0{day}");
    w.act("backfill", "m*", &date, &date)
}

#[test]
fn a_rerun_without_a_loader_restates_the_windows_over_a_corrected_partition() {
    let w = open("1 | 20250301 | NULL | 1 \n 2 | 20250302 | NULL | 2", "", "ds", "");
    (1..=2).for_each(|day| drop(run(&w, day)));
    run(&w, 1);
    assert_eq!(w.instance("mine_2d", "2025-03-02")["attempts"], 1, "nothing had changed");
    w.reload("t", "1 | 20250301 | NULL | 10 \n 2 | 20250302 | NULL | 2");
    assert_eq!(run(&w, 1), json!({ "success": 2 }));
    assert_eq!(w.results("mine_2d", "2025-03-02"), "12");
}

const STORED: &str = "store: table, start: 2025-03-01";

/// Of `mine_1d` on the first day, in its result and as worked out from the model.
fn statuses(w: &Warehouse) -> [Value; 2] {
    let get = |path: &str| {
        let path = format!("/tenants/shop/projects/dw/{path}from=2025-03-01&to=2025-03-01");
        w.api().get(&path).expect(200)
    };
    let result = get("results/mine_1d?");
    let flag = ["stale", "incomplete"].into_iter().find(|&flag| result[flag] != json!([]));
    let explored = get("explore?indicator=total&exclude=day:2020-01-01&")["rows"][0][4].take();
    [flag.unwrap_or("fresh").into(), explored]
}

#[test]
fn a_model_that_finds_a_late_row_gone_and_then_fails_leaves_its_day_stale() {
    let (first, second) = ("1 | 20250301 | 2025-03-01 | 1", "2 | 20250302 | 2025-03-02 | 2");
    let rows = format!("{first} \n {second} \n 3 | 20250302 | 2025-03-01 | 4");
    let w = open(&rows, "key: [id]", "paid", STORED);
    (1..=2).for_each(|day| drop(run(&w, day)));
    let twice = "4 | 20250303 | 2025-03-03 | 8 \n".repeat(2);
    w.reload("t", &format!("{first} \n {second} \n {twice}"));
    assert_eq!(run(&w, 3)["failed"], 1);
    assert_eq!(statuses(&w), ["stale", "stale"]);
}

fn report(w: &Warehouse, day: u8, state: &str) {
    let report = json!({ "bizdate": format!("2025-03-0{day}"), "state": state });
    w.api().post("/tenants/shop/projects/dw/tasks/load/reports", &report).expect(200);
}

fn night(w: &Warehouse, day: u8) {
    report(w, day, "success");
    run(w, day);
}

#[test]
fn a_reloaded_early_row_reaches_its_day_through_a_stored_model() {
    let rows = |n| format!("1 | 20250301 | 2025-03-01 | 1 \n 2 | 20250301 | 2025-03-02 | {n}");
    let w = open(&rows(2), "late: 1, produced_by: load", "paid", STORED);
    (1..=2).for_each(|day| night(&w, day));
    w.reload("t", &rows(20));
    report(&w, 1, "success");
    night(&w, 3);
    assert_eq!(w.results("mine_1d", "2025-03-02"), "20");
}

#[test]
fn a_failed_reload_puts_the_days_of_its_rows_in_doubt_even_beyond_late() {
    for model in [STORED, ""] {
        let rows = "1 | 20250301 | 2025-03-01 | 1 \n 2 | 20250303 | 2025-03-01 | 2";
        let w = open(rows, "late: 1, produced_by: load", "paid", model);
        (1..=3).for_each(|day| night(&w, day));
        assert_eq!(statuses(&w), ["fresh", "fresh"]);
        report(&w, 3, "failed");
        assert_eq!(statuses(&w)[0], "stale");
    }
}

#[test]
fn late_rows_are_still_to_come_in_a_table_that_may_be_empty() {
    let w = open("1 | 20250301 | 2025-03-01 | 1", "late: 1, allow_empty: true", "paid", "");
    run(&w, 1);
    assert_eq!(statuses(&w), ["incomplete", "incomplete"]);
}

#[test]
fn a_stored_plain_fact_is_joined_as_of_the_date_that_is_read() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("t", "shop int, paid date, n int", "1 | 2025-03-01 | 5");
    w.table("shops", "id int, city text, ds text", "1 | Oslo | 20250301 \n 1 | Rome | 20250302");
    w.publish(
        "
tables:
  t: {name: '${s}.t'}
  shops: {name: '${s}.shops', kind: full, key: [id], partition: {column: ds, format: yyyyMMdd}}
models:
  m:
    fact: t
    joins: {s: {table: shops, via: [t.shop]}}
    time: {day: {column: paid}}
    dimensions: {city: s.city}
    measures: {n: n}
    store: table
indicators:
  total: {model: m, agg: sum, of: n}
  daily: {atomic: total, period: 1d, by: [city]}",
    );
    (1..=2).for_each(|day| drop(run(&w, day)));
    w.backfill("daily", "2025-03-01", "2025-03-01");
    assert_eq!(w.results("daily", "2025-03-01"), "Oslo | 5");
}

#[test]
fn a_row_that_is_added_to_a_recent_partition_counts_with_nobody_telling() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250301 | 1\n20250302 | 1\n20250303 | 1\n20250304 | 1");
    w.publish(&project(&format!("{DAILY}, produced_by: load"), "", ""));
    (1..=3).for_each(|day| w.loaded_night("gmv_1d", day));
    w.append("o", "20250301 | 100");
    w.loaded_night("gmv_1d", 4);
    assert_eq!(w.on_day("gmv_1d", 1), "101");
}

#[test]
fn an_early_row_meets_its_snapshot_on_its_own_date() {
    let w = Warehouse::on(Setup::Embedded);
    w.table(
        "o",
        "ds text, paid text, amount int",
        "20250301 | 2025-03-01 | 1\n20250301 | 2025-03-02 | 20",
    );
    w.table("shop", "ds text, id int, city text", "20250301 | 1 | Oslo");
    let joined =
        "joins: {s: {table: shop, via: ['1'], as_of: fact_date}}, dimensions: {city: s.city}";
    let model = format!("{PAID}, {joined}, store: table, start: 2025-03-01");
    let indicators =
        "  by_city: {atomic: gmv, period: 1d, by: [city]}\n  ever: {atomic: gmv, by: [city]}";
    let shop = format!("  shop: {{name: '${{s}}.shop', {FULL}, key: [id]}}\nmodels:");
    w.publish(&project(DAILY, &model, indicators).replace("models:", &shop));
    w.night("m by_city ever", 1);
    assert_eq!(w.on_day("by_city", 1), "Oslo | 1");
    assert_eq!(w.status("ever", 1), "incomplete");
    w.append("o", "20250302 | 2025-03-02 | 300");
    w.append("shop", "20250302 | 1 | Rome");
    w.night("m by_city ever", 2);
    assert_eq!(
        [w.on_day("by_city", 2), w.on_day("ever", 1)],
        ["Rome | 320", "Oslo | 1 \n Rome | 20"]
    );
}

#[test]
fn a_row_from_1970_does_not_make_the_data_begin_there() {
    for table in [DAILY, "kind: plain"] {
        let w = Warehouse::on(Setup::Embedded);
        w.table(
            "o",
            "ds text, paid text, amount int",
            "20250301 | 1970-01-01 | 1\n20250301 | 2025-03-01 | 20",
        );
        w.publish(&project(table, PAID, "  change: {compare: gmv_1d, back: 1 day, as: diff}"));
        w.night("change", 1);
        assert_eq!(w.on_day("change", 1), "NULL", "{table}");
    }
}
