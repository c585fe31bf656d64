//! What the daemon tells systemd, Prometheus and a log collector.

use std::os::unix::net::UnixDatagram;

use rota_protocol::Role;
use serde_json::Value;

use super::*;
use crate::support::{DAY, ENDLESS, PATIENCE, Visitor, assert_has, eventually};

#[test]
fn systemd_hears_of_the_start_the_watchdog_and_the_stop() {
    let mut daemon = on_sqlite();
    let path = daemon.folder().join("notify");
    let socket = UnixDatagram::bind(&path).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut messages = std::iter::repeat_with(|| {
        let mut buffer = [0; 512];
        let length = socket.recv(&mut buffer).unwrap();
        String::from_utf8_lossy(&buffer[..length]).into_owned()
    });
    daemon.set_env("NOTIFY_SOCKET", path.to_str().unwrap());
    daemon.set_env("WATCHDOG_USEC", "6000000");
    daemon.restart();
    let alive = "WATCHDOG=1\nSTATUS=leading\n";
    assert_eq!(messages.by_ref().take(3).collect::<Vec<_>>(), ["READY=1\n", alive, alive]);
    assert!(daemon.terminate());
    assert_eq!(messages.find(|message| message != alive).unwrap(), "STOPPING=1\n");
}

#[test]
fn readiness_finds_that_an_idle_daemon_cannot_write() {
    let daemon = Daemon::start();
    let lock = daemon.lock_database();
    daemon.wait_until("the database is locked");
    drop(lock);
    daemon.wait_until("ok\n");
}

#[test]
fn the_example_configuration_works_and_the_log_can_be_json() {
    let example = include_str!("../../../deploy/rota.toml");
    let mut daemon = on_sqlite();
    let config = daemon.folder().join("rota.toml");
    let defaults = ["#lease", "#keep_", "#alone", "#allow_plain_http", "#log_format"];
    let set = defaults.iter().fold(example.to_owned(), |text, key| text.replace(key, &key[1..]));
    std::fs::write(&config, set.replace(r#"log_format = "text""#, r#"log_format = "json""#))
        .unwrap();
    daemon.arguments.extend(["--config", config.to_str().unwrap()].map(String::from));
    daemon.restart();
    daemon.add_tenant("shop");
    let api = daemon.api();
    api.publish("shop/sales", &json!({ "load": { "sql": "select nothing" } }));
    api.act("backfill", "shop/sales/load", DAY);
    let failure = eventually("the failure's line", || {
        let lines: Vec<Value> = daemon.log().lines().map(|line| line.parse().unwrap()).collect();
        lines.into_iter().find(|line| line["level"] == "WARN")
    });
    assert_eq!(json!([failure["task"], failure["outcome"]]), json!(["shop/sales/load", "failed"]));
}

#[test]
fn metrics_give_totals_to_anyone_and_names_only_to_their_tenant() {
    let daemon = Daemon::with_tenant("shop");
    daemon.add_tenant("bank");
    let api = daemon.api();
    api.patch("/tenants/shop/sources/db", &json!({ "concurrency": 1 })).expect(200);
    api.publish("bank/tax", &json!({ "broken": { "sql": "select nothing" } }));
    api.settle(api.act("backfill", "bank/tax/broken", DAY));
    let slow = json!({ "sql": ENDLESS });
    api.publish("shop/sales", &json!({ "a": slow, "b": slow, "c": slow }));
    api.act("backfill", "shop/sales/*", DAY);

    let totals = Visitor::anonymous(&daemon.url).get("/metrics").text;
    for line in [
        "rota_leader 1",
        "rota_queue_depth 2",
        "rota_lag_seconds 0",
        "rota_engine_errors_total 1",
        r#"rota_instances{state="running"} 1"#,
        r#"rota_instances{state="failed"} 1"#,
        r#"rota_attempts_total{outcome="failed"} 1"#,
    ] {
        assert_has(&totals, &format!("\n{line}\n"));
    }
    assert!(!totals.contains("shop") && !totals.contains("bank"), "{totals}");
    let tenant_viewer = daemon
        .add_user("ann", &[(Role::Viewer, "shop"), (Role::Admin, "bank/tax")])
        .get("/metrics")
        .text;
    assert_has(&tenant_viewer, "\nrota_queue_depth{tenant=\"shop\",source=\"db\"} 2\n");
    assert!(!tenant_viewer.contains("bank"), "{tenant_viewer}");
}
