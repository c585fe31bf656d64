//! Starting on what each released format left behind. `tests/formats/make.sh` makes the fixtures.

use std::path::{Path, PathBuf};
use std::process::Command;

use chrono::{DateTime, Days, NaiveDate, Utc};
use rota_migrations::{Migrator, MigratorTrait};

use super::*;
use crate::support::{Api, Clock, DAY, assert_has, column};

fn fixtures() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    Migrator::migrations()
        .iter()
        .map(|migration| folder.join(format!("{}.tar.gz", migration.name())))
        .collect()
}

fn goes_on(fixture: &Path, postgres: Option<Postgres>) {
    let mut daemon = on_sqlite();
    Output::of(Command::new("tar").arg("-xzf").arg(fixture).current_dir(daemon.folder()), "")
        .expect(0);
    if let Some(postgres) = postgres {
        beside(&daemon, &["move-to-postgres", "--database", &postgres.url]).expect(0);
        daemon.postgres = Some(Arc::new(postgres));
        daemon.arguments.push("--alone".into());
    }
    // A day later, however old the fixture is by now.
    let made = std::fs::read_to_string(daemon.folder().join("made")).unwrap();
    let made: DateTime<Utc> = made.trim().parse().unwrap();
    Clock::of(&mut daemon, &(made + Days::new(1)).to_rfc3339());
    daemon.restart();
    daemon.run(&["resume", "--yes"]).expect(0);

    let login = json!({ "user": "ann", "password": "a fixture's password" });
    let token = Api::new(&daemon.url, None).post("/login", &login).expect(201)["token"].take();
    let ann = Api::new(&daemon.url, token.as_str());
    // This decrypts the credential.
    daemon.api().patch("/tenants/shop/sources/sealed", &json!({ "concurrency": 2 })).expect(200);
    ann.wait_for("shop/crash/endless", DAY, "failed");
    assert_eq!(column(&ann.attempts("shop/crash/endless", DAY), "outcome"), json!(["unknown"]));

    let failed = ann.get("/instances?task=shop/sales/dwd_payments&state=failed").expect(200);
    // The first formats kept an error as plain text.
    assert!(failed["items"][0]["error"].as_str().unwrap().starts_with("Statement "), "{failed}");
    let spoiled = failed["items"][0]["bizdate"].as_str().unwrap();
    assert_has(
        &daemon.run(&["logs", "shop/sales/dwd_payments", "--date", spoiled]).expect(0).stdout,
        "Failed",
    );
    let repair =
        ["rerun", "shop/sales/ods_payments", "--date", spoiled, "--downstream", "--yes", "--wait"];
    daemon.run(&repair).expect(0);
    // The demo ran until two days after the spoiled one, so this day is all the new version's.
    let next = (spoiled.parse::<NaiveDate>().unwrap() + Days::new(3)).to_string();
    daemon.run(&["logs", "shop/sales/*", "--date", &next, "--follow"]).expect(0);
    let day = daemon.run(&["instances", "shop/sales/*", "--date", &next, "--json"]).json();
    let mut states = column(&day, "state").as_array().unwrap().clone();
    states.dedup();
    assert_eq!(states, ["success"], "{day:#}");
    // The stored definitions still read, and still compile to what is published.
    daemon.run(&["export", "shop/sales", "exported"]).expect(0);
    daemon.run(&["apply", "exported", "--yes"]).expect(0);
    ann.get("/actions").expect(200);
}

#[test]
#[ignore = "needs libfaketime"]
fn the_demo_of_each_format_is_repaired_and_runs_its_next_day() {
    for fixture in fixtures() {
        goes_on(&fixture, None);
    }
}

#[test]
#[ignore = "needs libfaketime, and PostgreSQL: tests/engines.sh start postgres, and POSTGRES_URL"]
fn so_does_the_oldest_after_a_move_to_postgresql() {
    goes_on(&fixtures()[0], Some(Postgres::new()));
}

#[test]
fn a_newer_format_is_refused() {
    let mut daemon = Daemon::start();
    daemon.kill();
    daemon.sql("INSERT INTO seaql_migrations VALUES ('m999_future', 0)");
    let refusal = beside(&daemon, &["serve", "--listen", "127.0.0.1:0"]).expect(1).stderr;
    assert_has(&refusal, "m999_future, which is newer than this version");
}
