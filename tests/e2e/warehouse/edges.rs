//! The edges that follow from windows.

use serde_json::json;

use super::harness::{Setup, Warehouse};

const DEFINITIONS: &str = "
tasks:
  load:
    start: 2025-03-01
    sql: |
      DELETE FROM ${s}.sales WHERE ds = '${bizdate}';
      INSERT INTO ${s}.sales SELECT abs(n), ds FROM ${s}.raw WHERE ds = '${bizdate}'
tables:
  sale:
    name: ${s}.sales
    kind: incremental
    partition: {column: ds, format: yyyyMMdd}
    produced_by: [load]
models:
  model: {fact: sale, measures: {n: n}}
indicators:
  total: {model: model, agg: sum, of: n}
  total_1d: {atomic: total, period: 1d}
  total_7d: {atomic: total, period: 7d}
  weekly: {compare: total_1d, back: 1 week, as: diff}
summaries:
  wide: {indicators: [total_1d, total_7d, weekly]}
";

fn march(day: u32) -> String {
    format!("2025-03-{day:02}")
}

/// Each day of March sells its own number.
fn with_march(definitions: &str) -> Warehouse {
    let w = Warehouse::on(Setup::Embedded);
    let raw: String = (1..=31).map(|day| format!("{day} | 202503{day:02}\n")).collect();
    w.table("raw", "n bigint, ds text", &raw);
    w.table("sales", "n bigint, ds text", "");
    w.publish(definitions);
    w
}

fn stale_days(w: &Warehouse, task: &str) -> Vec<u32> {
    let stale = w.rota(&format!("instances shop/dw/{task} --stale --json")).json();
    let days =
        stale.as_array().unwrap().iter().map(|instance| instance["bizdate"].as_str().unwrap());
    let mut days: Vec<u32> = days.map(|date| date[8..].parse().unwrap()).collect();
    days.sort();
    days
}

#[test]
fn mondays_failed_load_blocks_tuesdays_week() {
    let (w, monday, tuesday) = (with_march(DEFINITIONS), &march(10), &march(11));
    w.sql("UPDATE ${s}.raw SET n = -9223372036854775808 WHERE ds = '20250310'");
    w.act("backfill", "load total_*", &march(1), &march(17));
    let state = |task, date: &str| w.instance(task, date)["state"].take();
    assert_eq!([state("load", monday), state("load", tuesday)], ["failed", "success"]);
    assert_eq!(state("total_1d", tuesday), "success");
    let weeks = [9, 10, 11, 16, 17].map(|day| state("total_7d", &march(day)));
    assert_eq!(weeks, ["success", "blocked", "blocked", "blocked", "success"]);

    w.sql("UPDATE ${s}.raw SET n = 10 WHERE ds = '20250310'");
    w.act("rerun", "load", monday, monday);
    w.api().wait_for("shop/dw/total_7d", tuesday, "success");
    assert_eq!(w.results("total_7d", tuesday), "56");
}

fn a_correction_reaches_exactly_the_windows_over_it(definitions: &str) {
    let w = with_march(definitions);
    w.backfill("*", &march(1), &march(14));
    w.sql("UPDATE ${s}.raw SET n = 105 WHERE ds = '20250305'");
    assert_eq!(w.act("rerun", "load", &march(5), &march(5)), json!({ "success": 1 }));
    assert_eq!(stale_days(&w, "total_1d"), [5]);
    assert_eq!(stale_days(&w, "total_7d"), [5, 6, 7, 8, 9, 10, 11]);
    assert_eq!(stale_days(&w, "weekly"), [5, 12]);
    assert_eq!(stale_days(&w, "wide"), [5, 6, 7, 8, 9, 10, 11, 12]);

    w.rota("rerun 'shop/*' --stale --yes --wait").expect(0);
    assert!(stale_days(&w, "*").is_empty());
    let sold = |day: i32| if day == 5 { 105 } else { day.max(0) };
    let line = |day: i32| {
        let week: i32 = (day - 6..=day).map(sold).sum();
        let change = if day > 7 { (sold(day) - sold(day - 7)).to_string() } else { "NULL".into() };
        format!("{} | {week} | {change} | 202503{day:02}\n", sold(day))
    };
    assert_eq!(w.sql("SELECT * FROM ${s}.wide"), &*(1..=14).map(line).collect::<String>());
    assert_eq!(w.instance("total_7d", &march(12))["attempts"], 1);
}

#[test]
fn a_correction_reaches_the_windows_of_a_logical_model() {
    a_correction_reaches_exactly_the_windows_over_it(DEFINITIONS);
}

#[test]
fn a_correction_reaches_the_windows_of_a_stored_model() {
    let stored = DEFINITIONS.replace("{n: n}}", "{n: n}, store: table, start: 2025-03-01}");
    a_correction_reaches_exactly_the_windows_over_it(&stored);
}

#[test]
fn what_a_lookback_rewrites_makes_its_readers_stale() {
    let stored = "{n: n}, store: table, start: 2025-03-01, lookback: 2}";
    let w = with_march(&DEFINITIONS.replace("{n: n}}", stored));
    w.backfill("load model", &march(1), &march(5));
    w.backfill("total_1d", &march(1), &march(5));
    assert!(stale_days(&w, "*").is_empty());
    w.backfill("load model", &march(6), &march(6));
    assert_eq!(stale_days(&w, "total_1d"), [4, 5]);
    assert!(stale_days(&w, "model").is_empty());
}

#[test]
fn a_weekly_stored_model_writes_each_day_since_its_previous_slot() {
    let stored = "{n: n}, store: table, start: 2025-03-01, end: 2025-03-09, \
                  schedule: {every: week, days: [mon]}}";
    let definitions = DEFINITIONS.replace("{n: n}}", stored);
    let w = with_march(definitions.split("indicators:").next().unwrap());
    w.backfill("*", &march(1), &march(9));
    assert_eq!(
        w.sql("SELECT count(*), min(ds), max(ds), sum(n) FROM ${s}.model"),
        "9 | 20250301 | 20250309 | 45"
    );
}

#[test]
fn a_correction_reaches_the_earlier_days_whose_late_rows_it_holds() {
    correct_the_fifth(&DEFINITIONS.replace("    produced_by", "    late: 2\n    produced_by"), 3);
}

#[test]
fn without_late_a_correction_reaches_every_day() {
    correct_the_fifth(DEFINITIONS, 1);
}

fn correct_the_fifth(late: &str, first_stale: u32) {
    // The rows of the 5th are about the 3rd.
    let sold = "{column: \"replace(ds, '20250305', '20250303')\", format: yyyyMMdd}";
    let w = with_march(&late.replace("{n: n}}", &format!("{{n: n}}, time: {{sold: {sold}}}}}")));
    w.backfill("load", &march(1), &march(7));
    w.backfill("total_1d", &march(1), &march(7));
    w.backfill("load", &march(8), &march(8));
    assert!(stale_days(&w, "*").is_empty());
    assert_eq!(w.results("total_1d", &march(3)), "8");

    w.sql("UPDATE ${s}.raw SET n = 105 WHERE ds = '20250305'");
    w.act("rerun", "load", &march(5), &march(5));
    let last_stale = if first_stale == 1 { 7 } else { 5 };
    assert_eq!(stale_days(&w, "total_1d"), Vec::from_iter(first_stale..=last_stale));
    w.rota("rerun 'shop/*' --stale --yes --wait").expect(0);
    assert_eq!(w.results("total_1d", &march(3)), "108");
}
