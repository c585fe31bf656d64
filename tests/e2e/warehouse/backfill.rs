//! Many days of a new table at once. `ROTA_BACKFILL_DAYS=30` makes it a month.

use chrono::NaiveDate;

use super::harness::{Warehouse, on_each_setup};

const DEFINITIONS: &str = "
tables:
  sale: {name: '${s}.sales', kind: incremental, partition: {column: ds, format: yyyyMMdd}}
models:
  sales: {fact: sale, measures: {n: n}}
indicators:
  total: {model: sales, agg: sum, of: n}
  total_7d: {atomic: total, period: 7d, into: '${s}_new.total_7d'}
";

on_each_setup!(days_in_flight_together_create_one_table);
fn days_in_flight_together_create_one_table(w: &Warehouse) {
    let count = std::env::var("ROTA_BACKFILL_DAYS").map_or(5, |days| days.parse().unwrap());
    let first = NaiveDate::from_ymd_opt(2025, 3, 1).unwrap();
    let days: Vec<NaiveDate> = first.iter_days().take(count).collect();
    let lines = |value: fn(i64) -> i64| -> String {
        let line =
            |(n, day): (i64, &NaiveDate)| format!("{} | {}\n", value(n), day.format("%Y%m%d"));
        (1..).zip(&days).map(line).collect()
    };
    w.table("sales", "n int, ds text", &lines(|n| n));
    w.publish(DEFINITIONS);
    let last = days[count - 1].to_string();
    w.backfill("total_7d", &first.to_string(), &last);

    let sums = lines(|n| ((n - 6).max(1)..=n).sum());
    assert_eq!(w.sql("SELECT total_7d, ds FROM ${s}_new.total_7d"), &*sums);
    let instances = w.rota(&format!("instances 'shop/*' --from {first} --to {last} --json")).json();
    assert!(
        instances.as_array().unwrap().iter().all(|instance| instance["attempts"] == 1),
        "{instances}"
    );
}
