use rota_protocol::Role;
use serde_json::json;

use super::{obey, run};
use crate::support::{DAY, Daemon, assert_has, column};

/// `bank/tax/rates` fails, and blocks two tasks of another tenant through `bank/tax/close`.
fn blocked_from_afar() -> Daemon {
    let daemon = Daemon::with_tenant("shop");
    daemon.add_tenant("bank");
    let api = daemon.api();
    let bank = json!({ "rates": { "sql": "select * from secret_rates" }, "close": { "depends_on": "rates" } });
    api.publish("bank/tax", &bank);
    let shop = json!({
        "costs": { "depends_on": "bank/tax/close" },
        "report": { "depends_on": ["costs", "stock"] },
        "stock": { "sql": "select * from no_stock" },
    });
    api.publish("shop/sales", &shop);
    api.settle(api.act("backfill", "*", DAY));
    daemon
}

#[test]
fn the_chain_leads_to_each_root_and_its_command_clears_it() {
    let daemon = blocked_from_afar();
    let ask = format!("why shop/sales/report --date {DAY}");
    let text = run(&daemon, &ask).expect(0).stdout;
    assert_has(&text, "bank/tax/rates 2025-03-11T00:00+00:00 failed");
    assert_has(&text, "secret_rates");
    assert_has(&text, "<- shop/sales/costs <- bank/tax/close <- bank/tax/rates");

    let causes = run(&daemon, &format!("{ask} --json")).json()[0]["causes"].take();
    assert_eq!(
        column(&column(&causes, "instance"), "task"),
        json!(["shop/sales/stock", "bank/tax/rates"])
    );
    daemon.api().exec("shop/db", "create table no_stock(n)");
    daemon.api().exec("bank/db", "create table secret_rates(n)");
    for cause in causes.as_array().unwrap() {
        obey(&daemon, &cause["remedies"][0]["command"]);
    }
    daemon.api().wait_for("shop/sales/report", DAY, "success");
    assert_has(&run(&daemon, &ask).expect(0).stderr, "Nothing is in the way");
}

#[test]
fn of_the_far_side_a_caller_without_a_role_learns_only_names_and_states() {
    let daemon = blocked_from_afar();
    let user = daemon.add_user("ann", &[(Role::Operator, "shop")]);
    let why = user.get(&format!("/why?task=shop/sales/costs&from={DAY}&to={DAY}"));
    let cause = why.expect(200)["items"][0]["causes"][0].take();
    assert_eq!(cause["instance"]["task"], "bank/tax/rates");
    assert_eq!(cause["instance"]["state"], "failed");
    assert_eq!(cause["cause"], json!({ "kind": "hidden" }));
    assert_eq!(cause["remedies"], json!([{ "kind": "ask", "project": "bank/tax" }]));

    let failures = user.get(&format!("/root-failures?from={DAY}&to={DAY}"));
    let items = failures.expect(200)["items"].take();
    let roots = column(&column(&column(&items, "root"), "instance"), "task");
    assert_eq!(roots, json!(["bank/tax/rates", "shop/sales/stock"]));
    assert_eq!(column(&column(&items, "blocks"), "instances"), json!([3, 1]));
    assert_has(&failures.text, "no_stock");
    for reply in [why, failures] {
        assert!(
            !reply.text.contains("secret_rates") && !reply.text.contains("bank/db"),
            "{reply:?}"
        );
    }
}

#[test]
fn many_failed_days_are_one_cause_with_one_command() {
    let daemon = Daemon::with_tenant("shop");
    let week = json!({ "depends_on": { "task": "load", "window": "7d" } });
    daemon
        .api()
        .publish("shop/sales", &json!({ "load": { "sql": "select * from t" }, "week": week }));
    run(&daemon, &format!("backfill shop/sales/week --date {DAY} --upstream --wait --yes"))
        .expect(1);
    let causes =
        run(&daemon, &format!("why shop/sales/week --date {DAY} --json")).json()[0]["causes"]
            .take();
    assert_eq!(column(&causes, "count"), json!([7]));
    let command = &causes[0]["remedies"][0]["command"];
    assert_eq!(
        command,
        "rota rerun shop/sales/load --from 2025-03-04 --to 2025-03-10 --state failed"
    );
    daemon.api().exec("shop/db", "create table t(n)");
    obey(&daemon, command);
    daemon.api().wait_for("shop/sales/week", DAY, "success");
}
