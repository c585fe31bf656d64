//! The explorer's weeks and months must agree with their days, and say what they lack.

use super::exploring::{DEFINITIONS, ask, load, rows};
use super::harness::{Setup, Warehouse, on_each_setup};
use crate::support::assert_has;

const WEEK: &str = "grain=week&from=2025-03-03&to=2025-03-09";

on_each_setup!(each_row_of_a_week_is_joined_as_of_its_own_day);
fn each_row_of_a_week_is_joined_as_of_its_own_day(w: &Warehouse) {
    load(w);
    // `a` spent 1 and 2 in Oslo, and then 8 in Rome. `b` spent 4 in Oslo.
    assert_eq!(
        rows(w, &format!("indicator=gmv_now&by=city&{WEEK}")),
        "2025-03-03 | 2025-03-09 | false | Oslo | 7 | fresh
         2025-03-03 | 2025-03-09 | false | Rome | 8 | fresh"
    );
    assert_eq!(
        rows(w, "indicator=gmv_now&filter=city:Rome&grain=month&from=2025-03-01&to=2025-03-31"),
        "2025-03-01 | 2025-03-11 | true | 8 | fresh"
    );
}

#[test]
fn a_week_that_cannot_be_joined_day_by_day_is_refused_and_no_table_stands_in_for_it() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    let models = "models:
  kept:
    fact: whole
    joins: {h: {table: home, via: [whole.buyer]}}
    time: {day: {column: ds, format: yyyyMMdd}}
    dimensions: {city: h.city}
    measures: {amount: amount}
    store: table";
    let indicators = "indicators:
  gmv_kept: {model: kept, agg: sum, of: amount}
  so_far: {atomic: gmv_now, period: wtd, by: [city]}
  gmv:";
    let definitions = DEFINITIONS
        .replace("tables:", "tables:\n  whole: {name: '${s}.whole'}")
        .replace("models:", models)
        .replace("indicators:\n  gmv:", indicators);
    w.publish(&definitions);
    w.backfill("so_far", "2025-03-09", "2025-03-09");
    // The week to date is joined as of its last day, on which `a` lives in Rome.
    assert_eq!(
        rows(&w, &format!("indicator=gmv_now&indicator=so_far&by=city&{WEEK}")),
        "2025-03-03 | 2025-03-09 | false | Oslo | 7 | fresh | 4  | fresh
         2025-03-03 | 2025-03-09 | false | Rome | 8 | fresh | 11 | fresh"
    );
    for asked in ["indicator=gmv_kept&by=city", "indicator=gmv_now&by=city&yoy=true"] {
        let error = ask(&w, &format!("{asked}&{WEEK}")).expect(422)["errors"][0].take();
        assert_has(error["detail"].as_str().unwrap(), "`as_of` to `fact_date`");
    }
    // Without the city, the join changes nothing.
    assert_eq!(
        rows(&w, &format!("indicator=gmv_now&yoy=true&{WEEK}")),
        "2025-03-03 | 2025-03-09 | false | 15 | fresh | 40 | fresh | -0.625"
    );
}

#[test]
fn a_week_needs_a_snapshot_for_each_day_with_facts_but_no_run_for_a_zippers_past() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    let homes =
        "a | Oslo | 20250303 \n a | Rome | 20250309 \n b | Oslo | 20250310 \n b | Bern | 20250311";
    w.table("daily", "buyer text, city text, ds text", homes);
    let zipper = "homes', kind: zipper, key: [buyer], valid: {from: since, to: till}";
    let full = "daily', kind: full, key: [buyer], partition: {column: ds, format: yyyyMMdd}";
    w.publish(&DEFINITIONS.replace(zipper, full));
    // The 5th has sales, and no snapshot.
    assert_eq!(
        rows(&w, "indicator=gmv_now&by=city&grain=week&from=2025-03-03&to=2025-03-11"),
        "2025-03-03 | 2025-03-09 | false | NULL | NULL | missing
         2025-03-10 | 2025-03-11 | true  | Bern | 32   | fresh
         2025-03-10 | 2025-03-11 | true  | Oslo | 16   | fresh"
    );

    let produced = DEFINITIONS.replace(zipper, &format!("{zipper}, produced_by: track"));
    w.publish(&produced.replace("{load: {}}", "{load: {}, track: {}}"));
    w.backfill("track", "2025-03-11", "2025-03-11");
    assert_eq!(
        rows(&w, &format!("indicator=gmv_now&filter=city:Oslo&{WEEK}")),
        "2025-03-03 | 2025-03-09 | false | 7 | fresh"
    );
}

#[test]
fn a_window_is_incomplete_if_a_day_of_it_has_no_rows_and_no_task_vouches_for_that() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    let all_time = "indicators:\n  ever: {atomic: gmv, period: td, by: [city]}\n  gmv:";
    let unloaded = DEFINITIONS.replace("produced_by: load", "");
    w.publish(&unloaded.replace("indicators:\n  gmv:", all_time));
    let statuses = |status: &str| {
        assert_eq!(
            rows(&w, &format!("indicator=gmv&indicator=gmv_7d&indicator=ever&{WEEK}")),
            &*format!(
                "2025-03-03 | 2025-03-09 | false | 15 | {status} | 15 | {status} | 15 | {status}"
            )
        );
    };
    w.sql("DELETE FROM ${s}.sales WHERE ds < '2025'");
    // The week's first and last days have rows, and four between them have none.
    statuses("incomplete");
    w.append("sales", &[4, 6, 7, 8].map(|day| format!("a | 0 | 2025030{day}\n")).concat());
    statuses("fresh");
}

#[test]
fn rows_from_before_a_tasks_first_run_count_once_it_adopts_them() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    w.append("sales", "a | 64 | 20240201");
    let asked = "indicator=gmv&from=2024-02-01&to=2024-02-02";
    assert_eq!(
        rows(&w, asked),
        "2024-02-01 | 2024-02-01 | false | NULL | missing
         2024-02-02 | 2024-02-02 | false | NULL | missing"
    );
    w.write("dw", &DEFINITIONS.replace("{load: {}}", "{load: {schedule: daily}}"));
    w.rota("apply dw --adopt --yes").expect(0);
    assert_eq!(
        rows(&w, asked),
        "2024-02-01 | 2024-02-01 | false | 64 | fresh
         2024-02-02 | 2024-02-02 | false | 0  | incomplete"
    );
}

#[test]
fn an_indicator_that_lags_does_not_cut_another_short() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    w.backfill("gmv_7d", "2025-03-05", "2025-03-05");
    let asked =
        "indicator=gmv&indicator=gmv_7d&by=city&filter=city:Oslo&grain=month&from=2025-03-01";
    assert_eq!(
        rows(&w, &format!("{asked}&to=2025-03-31")),
        "2025-03-01 | 2025-03-11 | true | Oslo | 55 | fresh | NULL | missing"
    );
    // Nor by default, beside one whose last date no task can tell.
    w.publish(&DEFINITIONS.replace("produced_by: load", ""));
    let first = ask(&w, asked).expect(200)["rows"][0].take();
    assert_eq!((&first[1], &first[4]), (&"2025-03-11".into(), &55.into()));
}
