//! What a command says of the effects that its arguments do not show.

use rota_protocol::Role;
use serde_json::json;

use super::{assert_has, run, with_sales, write_sales};
use crate::support::DAY;

#[test]
fn a_backfill_keeps_a_reported_success() {
    let daemon =
        with_sales("tasks: {feed: {external: true}, load: {sql: select 1, depends_on: feed}}");
    run(&daemon, &format!("report shop/sales/feed success --date {DAY}")).expect(0);
    let done = run(&daemon, &format!("backfill shop/sales/* --date {DAY} --yes --wait")).expect(0);
    assert_has(&done.stdout, &["only its own system runs it"]);
    assert_eq!(daemon.api().instance("shop/sales/load", DAY)["state"], "success");
}

#[test]
fn a_plan_says_when_a_schedule_begins_and_who_can_hold_a_task_back() {
    let daemon = with_sales("tasks: {a: {schedule: manual}, b: {}}");
    daemon.add_tenant("bank");
    daemon.api().publish("bank/tax", &json!({ "close": { "depends_on": "shop/sales/b" } }));
    write_sales(daemon.folder(), "tasks: {a: {}, b: {cross_cycle: downstream_success}}");
    let said = run(&daemon, "plan sales").expect(0).stderr;
    assert_has(
        &said,
        &[
            "the new schedule of shop/sales/a begins at 00:00",
            "hold shop/sales/b back: bank/tax/close",
        ],
    );
}

#[test]
fn a_rerun_names_the_readers_that_it_may_not_run() {
    let daemon = with_sales("tasks: {a: {}}");
    daemon.add_tenant("bank");
    daemon.api().publish("bank/tax", &json!({ "close": { "depends_on": "shop/sales/a" } }));
    run(&daemon, &format!("backfill * --date {DAY} --yes --wait")).expect(0);
    let operator = daemon.add_user("night", &[(Role::Operator, "shop")]);
    let rerun = json!({ "tasks": ["shop/sales/a"], "from": DAY, "to": DAY, "downstream": true, "dry_run": true });
    assert_eq!(
        operator.post("/instances/rerun", &rerun).expect(200)["outdates"],
        json!(["bank/tax/close"])
    );
}
