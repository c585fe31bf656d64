//! `init`, `check` and `simulate`.

use serde_json::json;

use super::*;

#[test]
fn the_commands_that_init_prints_all_work() {
    let daemon = Daemon::start();
    let advice = run(&daemon, "init 订单 --tenant null").expect(0).stderr;
    let commands: Vec<&str> =
        advice.lines().filter_map(|line| line.strip_prefix("  rota ")).collect();
    assert_eq!(commands.len(), 7, "{advice}");
    let (query, steps) = commands.split_last().unwrap();
    for step in steps {
        run(&daemon, step).expect(0);
    }
    let rows = run(&daemon, &format!("{query} --json")).json();
    assert_eq!((&rows[0]["orders"], &rows[0]["cents"]), (&json!(3), &json!(1250 + 4000 + 750)));
    assert_has(&run(&daemon, "init 订单").expect(1).stderr, &["not empty"]);
}

#[test]
fn the_examples_are_valid_together() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let checked = run_in(&examples, "check shop finance starter --json", "").json();
    let names = json!(["shop/sales", "finance/ledger", "team/starter"]);
    assert_eq!((column(&checked["projects"], "name"), &checked["unchecked"]), (names, &json!([])));
    let alone = run_in(&examples, "check finance", "").expect(0);
    assert_has(&alone.stderr, &["shop/sales/dws_payments_1d", "not given"]);
}

#[test]
fn a_deadlock_is_printed_as_a_ring() {
    let home = tempfile::tempdir().unwrap();
    // `hourly` waits for the last hour of `reader`, which needs `daily`, which needs the whole day.
    let tasks = "tasks:
  hourly: {schedule: hourly, cross_cycle: downstream_success}
  daily: {depends_on: hourly, schedule: {every: day, at: '23:00'}}
  reader: {schedule: hourly, depends_on: [hourly, daily]}
";
    write_sales(home.path(), tasks);
    let refused = run_in(home.path(), "check sales", "").expect(1);
    assert_has(
        &refused.stderr,
        &[
            "sales/tasks.yaml:",
            "wait for each other for ever",
            "waits for the previous cycle of its downstream shop/sales/reader",
            "waits for its upstream shop/sales/daily",
            "waits for its upstream shop/sales/hourly",
        ],
    );
}

const CHAIN: &str = "tasks:
  stage: {sql: select 1, schedule: {every: day, at: '03:00'}, retry: {times: 1, interval: 5m}}
  load: {sql: select 1, depends_on: stage, cross_cycle: self_success}
  other: {sql: select 1, schedule: {every: day, at: '03:00'}}
";

#[test]
fn a_simulation_prints_the_documented_fields() {
    let home = tempfile::tempdir().unwrap();
    write_sales(home.path(), CHAIN);
    let instances = run_in(home.path(), "simulate sales --date 20270104 --json", "").json();
    let expected = json!({
        "task": "shop/sales/load", "scheduled": "2027-01-05T02:00:00Z", "bizdate": "2027-01-04",
        "state": "success", "attempts": 1, "stale": false,
        "started": "2027-01-05T03:01:00Z", "finished": "2027-01-05T03:02:00Z",
        "waits_for": [
            { "task": "shop/sales/stage", "scheduled": "2027-01-05T03:00:00Z", "kind": "upstream" },
            { "task": "shop/sales/load", "scheduled": "2027-01-04T02:00:00Z", "kind": "self" },
        ],
    });
    assert_eq!(instances[0], expected);
    let text = run_in(home.path(), "simulate sales --date 20270104", "").expect(0).stdout;
    assert_has(&text, &["stage at 01-05 03:00, itself at 01-04 02:00"]);
}

#[test]
fn a_simulation_takes_failures_and_a_concurrency() {
    let home = tempfile::tempdir().unwrap();
    write_sales(home.path(), CHAIN);
    let simulate = |rest| run_in(home.path(), &format!("simulate sales --json {rest}"), "");
    let failed = simulate("--date 2027-01-04 --fail stage@2027-01-04").json();
    assert_eq!(column(&failed, "state"), json!(["blocked", "success", "failed"]));
    assert_eq!(column(&failed, "attempts"), json!([0, 1, 2]));
    let in_turn = simulate("--date 2027-01-04 --concurrency 1").json();
    let starts = ["2027-01-05T03:02:00Z", "2027-01-05T03:00:00Z", "2027-01-05T03:01:00Z"];
    assert_eq!(column(&in_turn, "started"), json!(starts));

    for (wrong, cause) in [
        ("", "give business dates"),
        ("--date 2027-01-04 --fail stag@2027-01-04", "no task stag"),
        ("--date 2027-01-04 --fail stage@2027-01-05", "would do nothing"),
        ("--from 2027-01-04 --to 2027-01-03", "is before"),
        ("--date 2027-02-30", "is not a date"),
    ] {
        assert_has(&simulate(wrong).expect(2).stderr, &[cause]);
    }
}
