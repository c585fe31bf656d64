//! Tokens, roles that change, and recovering the administrator.

use std::os::unix::fs::PermissionsExt;

use chrono::{TimeDelta, Utc};
use rota_protocol::Role::{Admin, Viewer};
use serde_json::{Value, json};

use crate::support::{Api, Daemon, Output, Visitor, assert_has, eventually, rota};

fn holder(daemon: &Daemon, issued: &Value) -> Api {
    Api::new(&daemon.url, issued["token"].as_str())
}

#[test]
fn a_token_is_shown_once_stored_as_a_hash_and_ends_with_its_sessions_when_revoked() {
    let daemon = Daemon::start();
    let ann = daemon.add_user("ann", &[]);
    let issued = ann.post("/users/ann/tokens", &json!({ "label": "ci" })).expect(201);
    let ci = holder(&daemon, &issued);
    assert_eq!(ci.get("/me").expect(200)["name"], "ann");
    assert!(!ann.get("/users/ann/tokens").text.contains(ci.token()));
    daemon.assert_keeps_no(ci.token());
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, ci.token().as_bytes());
    let stored = "SELECT hash FROM tokens WHERE label = 'ci'";
    let stored = daemon.sql(stored);
    assert_eq!(stored, hex::encode(digest));
    Api::new(&daemon.url, Some(&stored)).get("/me").expect(401);

    let (session, other_session) = (daemon.visitor(&ci), daemon.visitor(&ann));
    let id = issued["id"].as_str().unwrap();
    daemon.add_user("bob", &[]).delete(&format!("/users/bob/tokens/{id}")).expect(404);
    ann.delete(&format!("/users/ann/tokens/{id}")).expect(204);
    let refused = ci.get("/me");
    assert_has(&refused.detail(401), "revoked");
    assert_eq!(refused.header("www-authenticate"), "Bearer");
    assert!(!session.is_signed_in() && other_session.is_signed_in());
}

#[test]
fn a_token_stops_at_its_expiry_and_cannot_renew_itself() {
    let daemon = Daemon::start();
    let ann = daemon.add_user("ann", &[]);
    let create = |api: &Api, life: TimeDelta| {
        api.post("/users/ann/tokens", &json!({ "expires": Utc::now() + life }))
    };
    assert_has(&create(&ann, TimeDelta::seconds(-1)).detail(422), "in the past");
    let issued = create(&ann, TimeDelta::hours(1)).expect(201);
    let hourly = holder(&daemon, &issued);
    create(&hourly, TimeDelta::hours(2)).expect(422);
    let child = hourly.post("/users/ann/tokens", &json!({})).expect(201);
    assert_eq!(child["expires"], issued["expires"]);

    let issued = create(&ann, TimeDelta::seconds(3)).expect(201);
    let brief = holder(&daemon, &issued);
    eventually("the expiry", || (brief.get("/me").status == 401).then_some(()));
    assert!(
        Utc::now() >= issued["expires"].as_str().unwrap().parse::<chrono::DateTime<Utc>>().unwrap()
    );
}

#[test]
fn a_removed_user_leaves_nothing_to_a_new_one_of_that_name() {
    let daemon = Daemon::with_tenant("shop");
    let ann = daemon.add_user("ann", &[(Viewer, "shop")]);
    let create = |api: &Api| api.post_once("k", "/users/ann/tokens", &json!({})).expect(201);
    let (session, first) = (daemon.visitor(&ann), create(&ann));
    daemon.api().delete("/users/ann").expect(204);
    let successor = daemon.add_user("ann", &[]);
    ann.get("/me").expect(401);
    assert!(!session.is_signed_in());
    assert_eq!(successor.get("/me").expect(200)["grants"], json!([]));
    assert_ne!(create(&successor)["token"], first["token"]);
    daemon.api().delete("/users/admin").expect(409);
}

#[test]
fn a_projects_admin_gives_roles_only_there_and_they_apply_at_once() {
    let daemon = Daemon::with_tenant("shop");
    daemon.api().publish("shop/sales", &json!({}));
    let (ann, bob) =
        (daemon.add_user("ann", &[(Admin, "shop/sales")]), daemon.add_user("bob", &[]));
    let grant = |query: &str| {
        ann.put(&format!("/tenants/shop/grants/bob{query}"), &json!({ "role": "viewer" })).status
    };
    assert_eq!(["", "?project=stock", "?project="].map(grant), [403, 403, 422]);
    bob.get("/tenants/shop/projects/sales").expect(404);
    assert_eq!(grant("?project=sales"), 200);
    bob.get("/tenants/shop/projects/sales").expect(200);
    ann.delete("/tenants/shop/grants/bob?project=sales").expect(204);
    bob.get("/tenants/shop/projects/sales").expect(404);
}

#[test]
fn the_machines_owner_recovers_the_administrator_while_the_daemon_runs() {
    let daemon = Daemon::start();
    let (old, ann) = (daemon.api(), daemon.add_user("ann", &[]));
    old.put("/users/admin/password", &json!({ "password": "stolen password" })).expect(204);
    let login = [("user", "admin"), ("password", "stolen password")];
    let session = Visitor::signed_in(&daemon.url, &login);

    let recover = |data| {
        let mut command = rota(daemon.folder(), &["recover-admin", "--data", data]);
        let postgres = daemon.postgres.iter().filter(|_| data == "data");
        Output::of(command.envs(postgres.map(|postgres| ("ROTA_DATABASE", &postgres.url))), "")
    };
    assert_has(&recover("elsewhere").expect(1).stderr, "holds no Rota installation");
    recover("data").expect(0);
    let file = daemon.data().join("admin.token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let new = Api::new(&daemon.url, Some(std::fs::read_to_string(file).unwrap().trim()));
    assert_eq!(new.get("/audit").expect(200)["items"][0]["action"], "admin.recover");
    old.get("/me").expect(401);
    old.post("/login", &json!({ "user": "admin", "password": "stolen password" })).expect(401);
    assert!(!session.is_signed_in());
    ann.get("/me").expect(200);
}
