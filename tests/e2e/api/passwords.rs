//! Passwords, and the limit on failed sign-ins.

use serde_json::json;

use crate::support::{Api, Daemon, Reply, Visitor, assert_has};

const PASSWORD: &str = "correct horse";

fn with_users(users: &[&str]) -> Daemon {
    let daemon = Daemon::start();
    for user in users {
        daemon.api().post("/users", &json!({ "name": user, "password": PASSWORD })).expect(201);
    }
    daemon
}

fn login(daemon: &Daemon, user: &str, password: &str) -> Reply {
    Api::new(&daemon.url, None).post("/login", &json!({ "user": user, "password": password }))
}

#[test]
fn five_failures_shut_even_the_right_password_out_of_both_doors() {
    let daemon = with_users(&["ann", "bob"]);
    let token = login(&daemon, "ann", PASSWORD).expect(201);
    assert_eq!(
        login(&daemon, "nobody", "wrong").detail(401),
        login(&daemon, "ann", "").detail(401)
    );
    let form = |password| {
        Visitor::anonymous(&daemon.url)
            .submit("/sign-in", &[("user", "ann"), ("password", password)])
    };
    assert_eq!(form("wrong").status, 401);

    // Tries that run side by side are counted too: three of the five are left.
    let mut statuses = std::thread::scope(|scope| {
        let tries = [(); 6].map(|()| scope.spawn(|| login(&daemon, "ann", "wrong").status));
        tries.map(|thread| thread.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [401, 401, 401, 429, 429, 429]);
    for refused in [login(&daemon, "ann", PASSWORD), form(PASSWORD)] {
        assert_eq!(refused.status, 429);
        assert!((1..=900).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    }
    login(&daemon, "bob", PASSWORD).expect(201);
    Api::new(&daemon.url, token["token"].as_str()).get("/me").expect(200);
}

#[test]
fn a_password_is_stored_as_argon2id_and_changing_it_takes_the_old_one_and_ends_sessions() {
    let daemon = with_users(&["ann"]);
    let stored = "SELECT password_hash FROM users WHERE name = 'ann'";
    let stored = daemon.sql(stored);
    assert!(stored.starts_with("$argon2id$"), "{stored}");

    let session = Visitor::signed_in(&daemon.url, &[("user", "ann"), ("password", PASSWORD)]);
    let ann = Api::new(&daemon.url, login(&daemon, "ann", PASSWORD).expect(201)["token"].as_str());
    let change = |current: Option<&str>, password: &str| {
        ann.put("/users/ann/password", &json!({ "current": current, "password": password }))
    };
    assert_has(&change(None, "battery staple").detail(422), "current");
    assert_has(&change(Some("wrong"), "battery staple").detail(422), "current");
    assert_has(&change(Some(PASSWORD), "short").detail(422), "8 to 1024");
    assert!(session.is_signed_in());
    change(Some(PASSWORD), "battery staple").expect(204);
    assert!(!session.is_signed_in());
    login(&daemon, "ann", PASSWORD).expect(401);
    login(&daemon, "ann", "battery staple").expect(201);
    daemon.assert_keeps_no(PASSWORD);
    daemon.assert_keeps_no("battery staple");
}
