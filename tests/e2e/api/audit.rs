//! The audit log.

use rota_protocol::Role::{Admin, Developer};
use serde_json::json;

use crate::support::{DAY, Daemon, assert_has};

#[test]
fn a_tenants_admin_reads_who_changed_or_ran_what_there_and_nothing_else() {
    let daemon = Daemon::with_tenant("shop");
    daemon.add_tenant("bank");
    let ann = daemon.add_user("ann", &[(Admin, "shop")]);
    let bob = daemon.add_user("bob", &[(Developer, "shop"), (Developer, "bank")]);
    bob.publish("shop/sales", &json!({ "load": {}, "feed": { "external": true } }));
    bob.publish("bank/tax", &json!({ "levy": {} }));
    bob.settle(bob.act("backfill", "*/l*", DAY));
    bob.exec("shop/db", "select 42");
    let report = json!({ "bizdate": DAY, "state": "failed" });
    bob.post("/tenants/shop/projects/sales/tasks/feed/reports", &report).expect(200);
    bob.act("mark_success", "shop/sales/feed", DAY);
    // Neither a preview nor a refusal is recorded.
    let preview = json!({ "tasks": ["*"], "from": DAY, "to": DAY, "dry_run": true });
    bob.post("/instances/rerun", &preview).expect(200);
    bob.delete("/tenants/shop/grants/ann").expect(403);
    ann.delete("/tenants/shop/grants/bob").expect(204);

    let log = ann.get("/tenants/shop/audit");
    let entries = log.expect(200)["items"].take();
    let lines = entries.as_array().unwrap().iter().rev().map(|entry| {
        ["actor", "action", "subject"].map(|key| entry[key].as_str().unwrap()).join(" ")
    });
    let expected = [
        "admin tenant.add shop",
        "admin source.add shop/db",
        "admin grant ann",
        "admin grant bob",
        "bob publish shop/sales",
        "bob backfill shop/sales",
        "bob exec shop/db",
        "bob report shop/sales/feed",
        "bob mark_success shop/sales",
        "ann grant.revoke bob",
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
    assert_has(&log.text, "select 42");
    assert!(!log.text.contains("bank") && !log.text.contains("levy"), "{}", log.text);
    let whole = daemon.api().get("/audit").text;
    for part in ["levy", "user.add", "token.create", "admin.create"] {
        assert_has(&whole, part);
    }
}
