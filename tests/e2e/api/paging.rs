//! Paging by cursor.

use serde_json::{Value, json};

use crate::support::{Api, Daemon, assert_has, column};

/// Reads a list two items at a time. `path` ends where another parameter can follow.
fn all(api: &Api, path: &str, mut between_pages: impl FnMut()) -> Value {
    let (mut items, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = api.get(&format!("{path}limit=2{cursor}")).expect(200);
        assert!(page["items"].as_array().unwrap().len() <= 2, "{page}");
        items.extend(page["items"].as_array().unwrap().iter().cloned());
        let Some(next) = page["next"].as_str() else { return items.into() };
        cursor = format!("&cursor={next}");
        between_pages();
    }
}

#[test]
fn every_list_reads_the_same_in_small_pages_and_refuses_a_wrong_cursor_or_limit() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    for (day, name) in (1..).zip(["b", "C", "订单", "a", "a.b"]) {
        daemon.add_tenant(name);
        daemon.add_user(name, &[(rota_protocol::Role::Viewer, "shop")]);
        api.post("/users/admin/tokens", &json!({})).expect(201);
        api.post(&format!("/tenants/shop/sources/{name}"), &json!({ "engine": "embedded" }))
            .expect(201);
        let task = json!({ "source": "db", "schedule": "manual", "priority": day, "sql": "select 1; select 2" });
        for path in [format!("{name}/tasks/t"), format!("p/tasks/{name}"), "p/tasks/t".into()] {
            assert!(api.put(&format!("/tenants/shop/projects/{path}"), &task).status < 300);
        }
        api.settle(api.act("backfill", "shop/*", &format!("2025-03-0{day}")));
    }
    let lists = [
        "/users?",
        "/users/admin/tokens?",
        "/audit?",
        "/tenants?",
        "/tenants/shop/audit?",
        "/tenants/shop/grants?",
        "/tenants/shop/sources?",
        "/tenants/shop/projects?",
        "/tenants/shop/projects/p/tasks?",
        "/tenants/shop/projects/p/tasks/t/versions?",
        "/instances?",
        "/instances?newest_first=true&",
        "/backfills?",
        "/actions?",
        "/attempts/1/log?",
    ];
    for path in lists {
        let whole = api.get(&format!("{path}limit=1000")).expect(200)["items"].take();
        assert!(whole.as_array().unwrap().len() >= 5, "{path} {whole}");
        assert_eq!(all(&api, path, || ()), whole, "{path}");
        for wrong in ["cursor=zz", "cursor=7b7d", "limit=0", "limit=1001"] {
            let field = wrong.split('=').next().unwrap();
            assert_has(&api.get(&format!("{path}{wrong}")).detail(422), field);
        }
    }
}

#[test]
fn changes_between_pages_neither_repeat_nor_skip_what_stays() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.publish("shop/p", &json!({ "m": {}, "n": {}, "o": {}, "p": {}, "q": {} }));
    let mut changes = [vec!["a", "b", "c"], vec![]].into_iter();
    let tasks = all(&api, "/tenants/shop/projects/p/tasks?", || {
        let added = changes.next().unwrap();
        for name in &added {
            api.put(&format!("/tenants/shop/projects/p/tasks/{name}"), &json!({})).expect(201);
        }
        if added.is_empty() {
            api.delete("/tenants/shop/projects/p/tasks/p").expect(200);
        }
    });
    assert_eq!(column(&tasks, "name"), json!(["m", "n", "o", "p", "q"]));
}
