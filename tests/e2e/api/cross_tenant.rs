//! Edges between tenants.

use rota_protocol::Role::{Developer, Viewer};
use serde_json::{Value, json};

use crate::support::{Api, DAY, Daemon, assert_has};

const CLOSE: &str = "/tenants/a/projects/ledger/tasks/close";
const REPORT: &str = "/tenants/b/projects/sales/tasks/report";

fn report(edge: Value) -> Value {
    json!({
        "source": "db", "schedule": { "every": "day", "at": "01:00" }, "depends_on": [edge],
        "sql": "create table if not exists ads.days (ds); insert into ads.days values (${bizdate})",
    })
}

/// With a developer of each. A's `close` fails until the table `ods.secret` exists.
fn two_tenants(cross_cycle: &str) -> (Daemon, Api, Api) {
    let daemon = Daemon::with_tenant("a");
    daemon.add_tenant("b");
    let ann = daemon.add_user("ann", &[(Developer, "a")]);
    let bob = daemon.add_user("bob", &[(Developer, "b")]);
    let ledger = json!({
        "settings": {
            "timezone": "Asia/Shanghai",
            "defaults": { "source": "db", "schedule": { "every": "day", "at": "02:00" }, "end": DAY },
        },
        "tasks": {
            "feed": { "external": true },
            "close": {
                "title": "secret title", "depends_on": "feed", "cross_cycle": cross_cycle,
                "sql": "select * from ods.secret",
            },
        },
    });
    ann.put("/tenants/a/projects/ledger", &ledger).expect(200);
    let settings = json!({ "timezone": "America/Los_Angeles", "defaults": { "end": DAY } });
    bob.put("/tenants/b/projects/sales/settings", &settings).expect(201);
    (daemon, ann, bob)
}

#[test]
fn a_task_waits_for_another_tenants_is_blocked_by_its_failure_and_runs_after_its_repair() {
    let (daemon, ann, bob) = two_tenants("none");
    ann.put("/tenants/a/grants/bob?project=ledger", &json!({ "role": "viewer" })).expect(403);
    daemon.grant("bob", Viewer, "a/ledger");
    bob.put(REPORT, &report(json!("a/ledger/close"))).expect(201);
    daemon.api().delete("/tenants/a/grants/bob?project=ledger").expect(204);

    let dates = json!({ "tasks": ["b/sales/report"], "from": DAY, "to": DAY, "upstream": true });
    assert_has(&bob.post("/backfills", &dates).detail(422), "Ask an operator of a/ledger");
    let upstream = ann.act("backfill", "a/ledger/*", DAY);
    let downstream = bob.act("backfill", "b/sales/report", DAY);
    assert_eq!(bob.settle(downstream)["states"], json!({ "waiting": 1 }));
    // Each is the 11th where it runs. Los Angeles has been on summer time since the 9th.
    let waiting = bob.instance("b/sales/report", DAY);
    assert_eq!(waiting["scheduled"], "2025-03-11T01:00:00-07:00");
    let far_side = |state: &str| {
        json!([{
            "reason": "instance", "kind": "upstream", "task": "a/ledger/close",
            "scheduled": "2025-03-11T02:00:00+08:00", "bizdate": DAY, "state": state,
        }])
    };
    assert_eq!(waiting["waiting"], far_side("waiting"));

    let success = json!({ "bizdate": DAY, "state": "success" });
    ann.post("/tenants/a/projects/ledger/tasks/feed/reports", &success).expect(200);
    assert_eq!(ann.settle(upstream)["states"], json!({ "success": 1, "failed": 1 }));
    assert_has(ann.instance("a/ledger/close", DAY)["error"].as_str().unwrap(), "secret");
    let blocked = bob.instance("b/sales/report", DAY);
    assert_eq!((&blocked["state"], &blocked["waiting"]), (&json!("blocked"), &far_side("failed")));

    let detail = bob.get(&format!("{REPORT}/instances/2025-03-11T01:00"));
    let edge = &detail.expect(200)["needs"][0];
    assert_eq!((&edge["states"], &edge["visible"]), (&json!({ "failed": 1 }), &json!(false)));
    let page = daemon.visitor(&bob).get("/instances/b/sales/report/2025-03-11T01:00");
    for reply in [detail, page, bob.get(&format!("/actions/{downstream}"))] {
        assert_has(&reply.text, "a/ledger/close");
        for hidden in ["secret", "a/ledger/feed", "a/db", "href=\"/instances/a/"] {
            assert!(!reply.text.contains(hidden), "{hidden} is in {}", reply.text);
        }
    }
    bob.get(&format!("{CLOSE}/instances/2025-03-11T02:00")).expect(404);

    ann.exec("a/db", "create table ods.secret (n)");
    ann.settle(ann.act("rerun", "a/ledger/close", DAY));
    assert_eq!(bob.settle(downstream)["states"], json!({ "success": 1 }));
    assert_eq!(bob.exec("b/db", "select * from ads.days"), json!([[20250310]]));

    // A's rerun cannot reach into B, whose result goes stale instead.
    let wide = json!({ "tasks": ["a/ledger/close"], "from": DAY, "to": DAY, "downstream": true });
    let rerun = ann.post("/instances/rerun", &wide).expect(200);
    assert_eq!(rerun["changed"], 1);
    ann.settle(rerun["id"].as_i64().unwrap());
    let reader = bob.instance("b/sales/report", DAY);
    assert_eq!((&reader["stale"], &reader["attempts"]), (&json!(true), &json!(1)));
}

#[test]
fn adding_an_edge_needs_a_role_on_its_upstream_and_keeping_it_needs_none() {
    let (daemon, ann, bob) = two_tenants("none");
    let refusal = |upstream: &str| bob.put(REPORT, &report(json!(upstream))).detail(422);
    assert_eq!(refusal("a/ledger/close"), refusal("a/ledger/absent").replace("absent", "close"));
    daemon.grant("bob", Developer, "a/other");
    refusal("a/ledger/close");

    daemon.grant("bob", Viewer, "a/ledger");
    let mut task = report(json!("a/ledger/close"));
    bob.put(REPORT, &task).expect(201);
    daemon.api().delete("/tenants/a/grants/bob?project=ledger").expect(204);
    task["priority"] = 5.into();
    bob.put(REPORT, &task).expect(200);
    refusal("a/ledger/feed");
    bob.put("/tenants/b/projects/sales/tasks/copy", &task).expect(422);
    assert_has(&ann.delete(CLOSE).detail(422), "b/sales/report");
}

#[test]
fn an_edge_that_could_hold_its_upstream_back_needs_a_developer_there() {
    let (daemon, _, bob) = two_tenants("downstream_success");
    daemon.grant("bob", Viewer, "a");
    let holding = report(json!("a/ledger/close"));
    assert_has(&bob.put(REPORT, &holding).detail(403), "developer on a/ledger");
    bob.put(REPORT, &report(json!({ "task": "a/ledger/close", "back": 1 }))).expect(201);
    bob.put(REPORT, &holding).expect(403);
    daemon.grant("bob", Developer, "a/ledger");
    bob.put(REPORT, &holding).expect(200);
}

#[test]
fn a_project_cannot_use_another_tenants_source() {
    let (daemon, ..) = two_tenants("none");
    daemon.api().post("/tenants/a/sources/lake", &json!({ "engine": "embedded" })).expect(201);
    for source in ["lake", "a/lake", "../a/lake"] {
        let task = json!({ "source": source, "schedule": "manual", "sql": "select 1" });
        assert_eq!(daemon.api().put(REPORT, &task).expect(422)["errors"][0]["field"], "source");
    }
}
