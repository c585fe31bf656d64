//! SQL tasks that write other partitions than that of their own date.

use super::{DAILY, march};
use crate::support::assert_has;
use crate::warehouse::harness::{Setup, Warehouse, on_each_setup};

const FEED: &str = "id int, ds text, amount int, got text";
const THREE_DAYS: &str = "DELETE FROM ${s}.o WHERE ds BETWEEN '${before}' AND '${bizdate}';
    INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE ds BETWEEN '${before}' AND '${bizdate}'";

/// The feed has a row of 10, 20, 30 and 40 on each of four days.
fn loaded_by(w: &Warehouse, table: &str, script: &str) {
    let rows = (1..=4).map(|day| format!("{day} | 2025030{day} | {day}0 | 2025030{day}"));
    w.table("feed", FEED, &rows.collect::<Vec<_>>().join("\n"));
    w.sql("CREATE TABLE ${s}.o (id int PRIMARY KEY, ds text, amount int NOT NULL, got text)");
    w.sql("CREATE VIEW ${s}.viewed AS SELECT * FROM ${s}.o");
    w.publish(&format!(
        "
tasks:
  load:
    sql: \"{script}\"
    start: 2025-03-01
    params: {{before: '${{yyyymmdd-2}}', yesterday: '${{yyyymmdd-1}}', today: '${{yyyymmdd+1}}'}}
tables:
  o: {{name: '${{s}}.{table}', {DAILY}, produced_by: load}}
models:
  m: &m {{fact: o, measures: {{amount: o.amount}}}}
  kept: {{<<: *m, store: table, start: 2025-03-01}}
indicators:
  gmv: {{model: m, agg: sum, of: amount}}
  kept_gmv: {{model: kept, agg: sum, of: amount}}
  gmv_1d: {{atomic: gmv, period: 1d}}
  gmv_3d: {{atomic: gmv, period: 3d}}
  kept_td: {{atomic: kept_gmv, period: td}}"
    ));
}

fn corrects_an_earlier_day(w: &Warehouse, table: &str, script: &str) {
    loaded_by(w, table, script);
    w.backfill("*", &march(1), &march(3));
    assert_eq!([1, 2, 3].map(|day| w.status("gmv_1d", day)), ["fresh"; 3], "{script}");
    w.sql("UPDATE ${s}.feed SET amount = 25, got = '20250304' WHERE id = 2");
    w.night("load", 4);
    assert_eq!([w.status("gmv_1d", 2), w.status("kept_td", 2)], ["stale"; 2], "{script}");
    w.night("gmv* kept*", 4);
    assert_eq!(
        w.explored("indicator=gmv_1d&indicator=kept_td", 2, 4),
        "25 | fresh | 35 | fresh \n 30 | fresh | 65 | fresh \n 40 | fresh | 105 | fresh",
        "{script}"
    );
    assert_eq!([w.on_day("gmv_1d", 2), w.on_day("kept_td", 4)], ["25", "105"], "{script}");
}

#[test]
fn a_correction_is_found_however_its_load_writes_it() {
    let new_rows = "INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE got = '${bizdate}'";
    for (table, script) in [
        ("viewed", THREE_DAYS.into()),
        ("o", "DELETE FROM ${s}.o; INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE ds <= '${bizdate}'".into()),
        ("o", format!("{new_rows} ON CONFLICT (id) DO UPDATE SET amount = excluded.amount")),
        ("o", format!("DELETE FROM ${{s}}.o WHERE id IN (SELECT id FROM ${{s}}.feed WHERE got = '${{bizdate}}'); {new_rows}")),
    ] {
        corrects_an_earlier_day(&Warehouse::on(Setup::Embedded), table, &script);
    }
}

on_each_setup!(a_reload_of_three_days_restates_the_one_that_differs: embedded, postgres);
fn a_reload_of_three_days_restates_the_one_that_differs(w: &Warehouse) {
    corrects_an_earlier_day(w, "o", THREE_DAYS);
    let log = w.rota(&format!("logs shop/dw/gmv_1d --date {}", march(4))).expect(0).stdout;
    assert_has(&log, "Restating 2025-03-02: ");
}

#[test]
fn a_late_row_counts_when_its_load_puts_it_in_the_partition_of_its_own_day() {
    let new_rows = "INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE got = '${bizdate}'";
    for script in
        [new_rows.into(), format!("DELETE FROM ${{s}}.o WHERE got = '${{bizdate}}'; {new_rows}")]
    {
        let w = Warehouse::on(Setup::Embedded);
        loaded_by(&w, "o", &script);
        w.append("feed", "5 | 20250301 | 100 | 20250320");
        (1..=20).for_each(|day| w.night("*", day));
        assert_eq!([w.on_day("gmv_1d", 1), w.on_day("kept_td", 20)], ["110", "200"], "{script}");
    }
}

#[test]
fn a_load_that_runs_a_day_behind_vouches_for_that_day() {
    let w = Warehouse::on(Setup::Embedded);
    let script = "DELETE FROM ${s}.o WHERE ds = '${yesterday}'; INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE ds = '${yesterday}'";
    loaded_by(&w, "o", script);
    (1..=3).for_each(|day| w.night("*", day));
    assert_eq!(
        w.explored("indicator=gmv&indicator=gmv_1d", 2, 3),
        "20 | fresh | 20 | fresh \n NULL | missing | NULL | missing"
    );
    assert_eq!(w.on_day("gmv_1d", 3), "");

    w.sql("UPDATE ${s}.feed SET amount = 7 WHERE id = 2");
    w.night("load", 3);
    assert_eq!(w.status("gmv_1d", 2), "stale");
    w.night("*", 4);
    assert_eq!([w.on_day("gmv_1d", 2), w.on_day("gmv_1d", 3)], ["7", "30"]);
}

#[test]
fn a_load_that_runs_a_day_ahead_answers_for_that_day() {
    let w = Warehouse::on(Setup::Embedded);
    let script = "DELETE FROM ${s}.o WHERE ds = '${today}'; INSERT INTO ${s}.o SELECT * FROM ${s}.feed WHERE ds = '${today}'";
    loaded_by(&w, "o", script);
    (1..=2).for_each(|day| w.night("*", day));
    w.sql("UPDATE ${s}.feed SET amount = CASE id WHEN 2 THEN 9 WHEN 3 THEN 30 END");
    w.night("load", 1);
    assert_eq!(w.status("gmv_1d", 2), "stale");
    w.night("gmv_1d", 1);
    assert_eq!(w.on_day("gmv_1d", 2), "9");
    w.failure("load", &march(3));
    w.night("load", 4);
    assert_has(&w.failure("gmv_1d", &march(4)), "which a failed load may have left half written");
}

#[test]
fn the_days_that_a_failed_reload_has_emptied_are_not_read() {
    let w = Warehouse::on(Setup::Embedded);
    loaded_by(&w, "o", THREE_DAYS);
    w.backfill("*", &march(1), &march(3));
    w.sql("UPDATE ${s}.feed SET amount = NULL WHERE id = 4");
    w.failure("load", &march(4));
    assert_eq!(w.explored("indicator=gmv", 1, 3), "10 | fresh \n NULL | missing \n NULL | missing");
    assert_eq!(w.status("gmv_1d", 3), "stale");

    // The next night's load brings back all but the second day.
    w.sql("UPDATE ${s}.feed SET amount = 40 WHERE id = 4");
    w.night("load gmv_1d", 5);
    assert_eq!(w.explored("indicator=gmv&grain=week", 2, 3), "NULL | missing \n 30 | fresh");
    assert_has(&w.failure("gmv_3d", &march(3)), "needs 2025-03-02 of ");
    assert_eq!([w.on_day("gmv_1d", 2), w.on_day("gmv_3d", 3)], ["20", "60"]);
}
