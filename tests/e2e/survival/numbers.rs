//! The first release's models, indicators and result tables, on their next night.
//!
//! `tests/formats/numbers` has the project, and the script that made the fixture.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::*;
use crate::support::assert_has;
use crate::warehouse::harness::{Rows, Setup, Warehouse, on_each_setup};

const PROJECT: &str = "/tenants/shop/projects/dw";

fn upgraded() -> Daemon {
    let mut daemon = on_sqlite();
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/numbers/m001_initial.tar.gz");
    Output::of(Command::new("tar").arg("-xzf").arg(fixture).current_dir(daemon.folder()), "")
        .expect(0);
    daemon.restart();
    daemon.run(&["resume", "--yes"]).expect(0);
    daemon
}

fn results(daemon: &Daemon, name: &str) -> Value {
    daemon.api().get(&format!("{PROJECT}/results/{name}?from=2025-03-01&to=2025-03-03")).expect(200)
}

#[test]
fn what_was_wrong_is_flagged_at_once_and_right_after_the_next_night() {
    let daemon = upgraded();
    let stale = |name| results(&daemon, name)["stale"].take();
    assert_eq!(stale("gmv_1d"), json!([]));
    for name in ["yuan_1d", "rent_1d", "paid_1d", "stored_3d", "updated_td", "change"] {
        assert_eq!(stale(name), json!([["2025-03-01", "2025-03-02"]]), "{name}");
    }

    let rows = "INSERT INTO kept.o VALUES ('20250303', 3, '2025-03-03', 1, 7, 5);
        INSERT INTO kept.edited VALUES ('20250303', 4, 1000, 4); UPDATE kept.shop SET city = 'Rome'";
    daemon.api().exec("shop/db", rows);
    daemon.run(&["report", "shop/dw/load", "success", "--date", "2025-03-03"]).expect(0);
    let night =
        daemon.run(&["backfill", "shop/dw/*", "--date", "2025-03-03", "--yes", "--wait"]).expect(1);
    assert_has(&night.stderr, "1 of 10 instances did not succeed");
    assert_has(&night.stderr, "its definition is broken: indicators.rent.of: this comes only from");

    let numbers = |name| Rows::of(&results(&daemon, name)["rows"]);
    assert_eq!(numbers("paid_1d"), "2025-03-01 | 150 \n 2025-03-02 | 0 \n 2025-03-03 | 7");
    assert_eq!(numbers("updated_td"), "2025-03-01 | 100 \n 2025-03-02 | 101 \n 2025-03-03 | 1101");
    assert_eq!(
        numbers("stored_3d"),
        "2025-03-01 | Oslo | 100 \n 2025-03-02 | Oslo | 150 \n 2025-03-03 | Rome | 157"
    );
    assert_eq!(stale("stored_3d"), json!([["2025-03-01", "2025-03-02"]]));
    assert_eq!(numbers("yuan_1d").0[2], "2025-03-03 | 0.05");
    assert_eq!([stale("paid_1d"), stale("updated_td")], [json!([]), json!([])]);
}

#[test]
fn the_days_that_a_fact_had_dropped_before_the_upgrade_are_kept() {
    let daemon = &upgraded();
    daemon.api().exec("shop/db", "DELETE FROM kept.o WHERE ds = '20250301'; INSERT INTO kept.o VALUES ('20250303', 3, '2025-03-03', 1, 7, 5)");
    daemon.run(&["report", "shop/dw/load", "success", "--date", "2025-03-03"]).expect(0);
    daemon
        .run(&[
            "backfill",
            "shop/dw/stored*",
            "shop/dw/gmv_1d",
            "--date",
            "2025-03-03",
            "--yes",
            "--wait",
        ])
        .expect(0);
    let numbers = |name| Rows::of(&results(daemon, name)["rows"]);
    let by_city = "2025-03-01 | Oslo | 100 \n 2025-03-02 | Oslo | 150 \n 2025-03-03 | Oslo | 157";
    assert_eq!(numbers("stored_3d"), by_city);

    let rerun = daemon.run(&["rerun", "shop/dw/*", "--stale", "--yes", "--wait"]).expect(1);
    assert_has(&rerun.stderr, "2025-03-01 needs days that kept.o no longer keeps");
    assert_eq!(numbers("stored_3d"), by_city);
    assert_eq!(
        [&numbers("gmv_1d").0[0], &numbers("yuan_1d").0[0]],
        ["2025-03-01 | 100", "2025-03-01 | 0.1"]
    );
}

#[test]
fn a_definition_that_is_refused_now_is_shown_as_broken_and_holds_up_no_other() {
    let daemon = &upgraded();
    let api = daemon.api();
    let entry = api.get(&format!("{PROJECT}/catalog/rent_1d")).expect(200);
    assert_eq!(entry["freshness"]["state"], "broken");
    assert_has(entry["definition"].as_str().unwrap(), "add `per: fact`");
    assert_has(results(daemon, "rent_1d")["broken"].as_str().unwrap(), "add `per: fact`");
    let refusal = api.get(&format!("{PROJECT}/explore?indicator=rent")).expect(422);
    assert_has(refusal["detail"].as_str().unwrap(), "The definition of `rent` is broken");
    for path in ["/indicators", "/indicators/shop/dw/rent_1d"] {
        assert_has(&daemon.visitor(&api).get(path).text, "Its definition is broken");
    }

    // Each is corrected by itself, while the other is still broken.
    let rent = |per| json!({ "model": "by_day", "agg": "sum", "of": "rent", "per": per });
    api.put(&format!("{PROJECT}/indicators/rent"), &rent("line")).expect(422);
    let plan = api.put(&format!("{PROJECT}/indicators/rent"), &rent("fact")).expect(200);
    assert_has(&plan["notices"].to_string(), "mean_rent is still broken");
    daemon.run(&["rerun", "shop/dw/rent_1d", "--stale", "--yes", "--wait"]).expect(0);
    assert_eq!(Rows::of(&results(daemon, "rent_1d")["rows"]), "2025-03-01 | 10 \n 2025-03-02 | 10");
}

on_each_setup!(a_column_from_when_division_gave_doubles_goes_on: postgres, trino_hive);
fn a_column_from_when_division_gave_doubles_goes_on(w: &Warehouse) {
    w.table("o", "cents bigint", "10 \n 20");
    let definitions = |divisor: &str| {
        format!(
            "tables: {{o: {{name: '${{s}}.o'}}}}\nmodels: {{m: {{fact: o, measures: {{yuan: cents / {divisor}}}}}}}\n\
             indicators: {{yuan: {{model: m, agg: sum, of: yuan}}, total: {{atomic: yuan}}}}"
        )
    };
    for divisor in ["(50 + 50)", "100"] {
        w.publish(&definitions(divisor));
        w.backfill("total", "2025-03-01", "2025-03-01");
    }
    let is_double = if w.setup == Setup::Postgres { "total = 0.3::float8" } else { "total = 3e-1" };
    assert_eq!(w.sql(&format!("SELECT {is_double} FROM ${{s}}.total")), "true");
}
