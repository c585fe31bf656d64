//! Snapshots and zippers whose past is corrected, half loaded or dropped.

use super::{DAILY, FULL, march, project};
use crate::support::assert_has;
use crate::warehouse::harness::{Setup, Warehouse, on_each_setup};

const ZIPPER: &str = "kind: zipper, key: [id], valid: {from: since, to: till, format: yyyyMMdd}";
const STORED: &str = "store: table, start: 2025-03-01,";

/// A fact of 1 on each of five days, joined to `shop` as of its date.
fn joined_to(w: &Warehouse, tables: &str, model: &str) -> String {
    w.table(
        "o",
        "ds text, shop int, amount int",
        &(1..=5).map(|day| format!("2025030{day} | 1 | 1\n")).collect::<String>(),
    );
    let model = format!(
        "{model} joins: {{s: {{table: shop, via: [o.shop], as_of: fact_date}}}}, dimensions: {{city: s.city}}"
    );
    project(DAILY, &model, "  gmv_td: {atomic: gmv, period: td, by: [city]}")
        .replace("models:", &format!("  {tables}\nmodels:"))
}

fn snapshots(w: &Warehouse, name: &str) {
    w.table(
        name,
        "ds text, id int, city text",
        &(1..=5).map(|day| format!("2025030{day} | 1 | Oslo\n")).collect::<String>(),
    );
}

fn reloading(definitions: String, since: &str, until: &str) -> String {
    let days = "ds BETWEEN '${since}' AND '${until}'";
    let script = format!(
        "DELETE FROM ${{s}}.shop WHERE {days}; INSERT INTO ${{s}}.shop SELECT * FROM ${{s}}.feed WHERE {days}"
    );
    definitions.replace(
        "external: true",
        &format!("sql: \"{script}\", params: {{since: '${{{since}}}', until: '${{{until}}}'}}"),
    )
}

on_each_setup!(a_backdated_version_restates_the_days_since);
fn a_backdated_version_restates_the_days_since(w: &Warehouse) {
    w.table("shop", "id int, city text, since text, till text", "1 | Oslo | 20250101 | 99991231");
    w.publish(&joined_to(w, &format!("shop: {{name: '${{s}}.shop', {ZIPPER}}}"), STORED));
    w.backfill("m gmv_td", &march(1), &march(2));
    w.reload("shop", "1 | Oslo | 20250101 | 20250302\n1 | Rome | 20250302 | 99991231");
    w.night("m gmv_td", 3);
    assert_eq!(
        [w.on_day("gmv_td", 2), w.on_day("gmv_td", 3)],
        ["Oslo | 1 \n Rome | 1", "Oslo | 1 \n Rome | 2"]
    );
    assert_eq!(w.instance("m", &march(1))["attempts"], 1);
}

#[test]
fn a_zipper_that_loses_versions_empties_no_result() {
    let rows =
        "1 | Oslo | 20250101 | 20250302\n1 | Rome | 20250302 | NULL\n2 | Bern | 20250101 | NULL";
    for (change, status) in [
        ("DELETE FROM ${s}.shop WHERE till = '20250302'", "fresh"),
        ("DELETE FROM ${s}.shop WHERE city = 'Rome'; UPDATE ${s}.shop SET till = NULL", "stale"),
    ] {
        let w = Warehouse::on(Setup::Embedded);
        w.table("shop", "id int, city text, since text, till text", rows);
        w.publish(&joined_to(&w, &format!("shop: {{name: '${{s}}.shop', {ZIPPER}}}"), STORED));
        w.backfill("m", &march(1), &march(2));
        w.sql(change);
        w.night("m", 3);
        assert_eq!(
            w.sql("SELECT ds, city FROM ${s}.m WHERE ds < '20250303'"),
            "20250301 | Oslo \n 20250302 | Rome"
        );
        assert_eq!(w.status("m", 2), status, "{change}");
    }
}

#[test]
fn no_date_reads_a_zipper_whose_load_has_failed() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("shop", "id int, city text, since text, till text", "1 | Oslo | 20250101 | NULL");
    w.publish(&joined_to(
        &w,
        &format!("shop: {{name: '${{s}}.shop', {ZIPPER}, produced_by: load}}"),
        "",
    ));
    (1..=2).for_each(|day| w.loaded_night("gmv_td", day));
    w.report("load", "failed", 3);
    assert_eq!(w.status("gmv_td", 1), "stale");
    w.rota("rerun shop/dw/gmv_td --date 2025-03-01 --yes").expect(0);
    assert_eq!(w.instance("gmv_td", &march(1))["state"], "blocked");
}

#[test]
fn a_zipper_replays_from_the_snapshot_that_a_load_has_corrected() {
    let w = Warehouse::on(Setup::Embedded);
    snapshots(&w, "feed");
    w.table("shop", "ds text, id int, city text", "");
    let tables = format!(
        "daily: {{name: '${{s}}.shop', {FULL}, produced_by: load}}\n  shop: {{name: '${{s}}.z', kind: zipper, key: [id], start: 2025-03-01, build: {{from: daily, track: [city]}}}}"
    );
    w.publish(&reloading(joined_to(&w, &tables, ""), "yyyymmdd-1", "yyyymmdd"));
    (1..=2).for_each(|day| w.night("load shop gmv_td", day));
    assert_eq!(w.status("gmv_td", 1), "fresh");
    w.sql("UPDATE ${s}.feed SET city = 'Rome' WHERE ds = '20250302'");
    w.night("load shop gmv_td", 3);
    assert_eq!(w.on_day("gmv_td", 3), "Oslo | 2 \n Rome | 1");
    assert_eq!([1, 2, 3].map(|day| w.status("gmv_td", day)), ["fresh", "stale", "fresh"]);
}

#[test]
fn a_date_waits_for_a_snapshot_that_is_loaded_a_day_behind() {
    for (model, tasks) in [("", "load gmv_td"), (STORED, "load m gmv_td")] {
        let w = Warehouse::on(Setup::Embedded);
        snapshots(&w, "feed");
        w.table("shop", "ds text, id int, city text", "");
        let tables = format!("shop: {{name: '${{s}}.shop', {FULL}, key: [id], produced_by: load}}");
        w.publish(&reloading(joined_to(&w, &tables, model), "yyyymmdd-1", "yyyymmdd-1"));
        (1..=3).for_each(|day| w.night(tasks, day));
        assert_eq!([w.on_day("gmv_td", 2), w.on_day("gmv_td", 3)], ["Oslo | 2", ""], "{model}");
        assert_eq!([w.status("gmv_td", 2), w.status("gmv_td", 3)], ["fresh", "missing"], "{model}");
    }
}

#[test]
fn a_late_fact_whose_snapshot_has_expired_leaves_its_day_stale_and_stops_no_night() {
    for more in ["", ", retention: 2, allow_empty: true"] {
        let w = Warehouse::on(Setup::Embedded);
        snapshots(&w, "shop");
        w.publish(&joined_to(
            &w,
            &format!("shop: {{name: '${{s}}.shop', {FULL}, key: [id]{more}}}"),
            STORED,
        ));
        w.sql("DELETE FROM ${s}.shop WHERE ds > '20250302'");
        w.backfill("m", &march(1), &march(2));
        w.reload("shop", "20250302 | 1 | Oslo\n20250303 | 1 | Oslo");
        w.append("o", "20250301 | 1 | 100");
        w.night("m", 3);
        assert_eq!(
            w.sql("SELECT city, amount FROM ${s}.m WHERE ds = '20250301'"),
            "Oslo | 1",
            "{more}"
        );
        assert_eq!(w.status("m", 1), "stale");
        assert_has(&w.failure("m", &march(1)), "no longer keeps");
    }
}
