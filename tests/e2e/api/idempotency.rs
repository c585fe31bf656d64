//! Repeated requests.

use rota_protocol::Role::Developer;
use serde_json::json;

use crate::support::{DAY, Daemon, ENDLESS, assert_has, eventually};

const EXEC: &str = "/tenants/shop/sources/db/exec";

#[test]
fn a_repeated_backfill_runs_once_even_across_a_crash() {
    let mut daemon = Daemon::with_tenant("shop");
    daemon.api().exec("shop/db", "create table t (n)");
    daemon.api().publish("shop/sales", &json!({ "load": { "sql": "insert into t values (1)" } }));
    let request = json!({ "tasks": ["shop/sales/load"], "from": DAY, "to": DAY });
    let first = daemon.api().post_once("k", "/backfills", &request);
    assert!(!first.headers.contains_key("idempotent-replayed"));
    daemon.api().settle(first.expect(200)["id"].as_i64().unwrap());

    daemon.restart();
    let api = daemon.api();
    let again = api.post_once("k", "/backfills", &request);
    assert_eq!(
        (again.expect(200), again.header("idempotent-replayed")),
        (first.expect(200), "true")
    );
    assert_has(&api.post_once("k", "/instances/rerun", &request).detail(422), "different request");
    assert_eq!(api.instance("shop/sales/load", DAY)["attempts"], 1);

    // Keys are each user's own.
    let ann = daemon.add_user("ann", &[(Developer, "shop")]);
    ann.settle(ann.post_once("k", "/backfills", &request).expect(200)["id"].as_i64().unwrap());
    assert_eq!(api.exec("shop/db", "select count(*) from t"), json!([[2]]));
}

#[test]
fn a_refusal_frees_its_key_and_a_script_that_half_ran_keeps_it() {
    let daemon = Daemon::start();
    let api = daemon.api();
    let script = json!({ "sql": "insert into t values (1); select * from absent" });
    api.post_once("k", EXEC, &script).expect(404);
    daemon.add_tenant("shop");
    api.exec("shop/db", "create table t (n)");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert!([409, 424].contains(&api.post_once("k", EXEC, &script).status)));
        }
    });
    assert_has(&api.post_once("k", EXEC, &script).detail(424), "statement 2 of 2");
    assert_eq!(api.exec("shop/db", "select count(*) from t"), json!([[1]]));
    api.post_once(&"k".repeat(256), EXEC, &script).expect(422);
}

#[test]
fn without_a_key_a_script_is_cancelled_when_its_client_hangs_up() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.exec("shop/db", "create table t (n)");
    let body = json!({ "sql": format!("insert into t {ENDLESS}") }).to_string();
    let length = format!("Content-Length: {}", body.len());
    let connection = api.send_raw("POST", EXEC, &length, &body);
    eventually("the start", || api.get("/audit?limit=1").text.contains("recursive").then_some(()));
    drop(connection);
    // The source has one writer at a time, so this would wait for ever behind that insert.
    assert_eq!(api.exec("shop/db", "insert into t values (1); select n from t"), json!([[1]]));
}

#[test]
fn a_request_that_a_crash_cut_off_is_not_run_again() {
    let mut daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.exec("shop/db", "create table t (n)");
    let script = json!({ "sql": format!("insert into t values (1); {ENDLESS}") });
    let request = api.request(reqwest::Method::POST, EXEC).header("Idempotency-Key", "k");
    let request = request.json(&script);
    let first = std::thread::spawn(move || request.send());
    eventually("the insert", || {
        (api.exec("shop/db", "select n from t") != json!([])).then_some(())
    });
    api.post_once("k", EXEC, &script).expect(409);

    daemon.restart();
    assert!(first.join().unwrap().is_err());
    assert_has(&daemon.api().post_once("k", EXEC, &script).detail(409), "cut off");
    assert_eq!(daemon.api().exec("shop/db", "select n from t"), json!([[1]]));
}
