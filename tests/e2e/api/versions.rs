//! Versions, diffs, rollbacks and ETags.

use reqwest::Method;
use rota_protocol::Role::Developer;
use serde_json::{Value, json};

use crate::support::{Api, DAY, Daemon, Reply, assert_has, column};

const PROJECT: &str = "/tenants/shop/projects/sales";
const TASK: &str = "/tenants/shop/projects/sales/tasks/load";

fn task(sql: &str) -> Value {
    json!({ "source": "db", "schedule": "manual", "sql": sql })
}

fn put_if(api: &Api, (header, tag): (&str, &str), path: &str, body: &Value) -> Reply {
    Reply::of(api.request(Method::PUT, path).header(header, tag).json(body))
}

#[test]
fn history_is_kept_compared_and_rolled_back_even_after_a_removal() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let (first, second) = (task("select 1,\n2"), task("select 1,\n3"));
    assert_eq!(api.put(TASK, &first).expect(201)["version"], 1);
    assert_eq!(api.put(TASK, &first).expect(200)["changes"], json!([]));
    assert_eq!(api.put(&format!("{TASK}?dry_run=true"), &second).expect(200)["published"], false);
    assert_eq!(api.get(TASK).expect(200), first);
    assert_eq!(api.put(TASK, &second).expect(200)["version"], 2);
    let diff = api.get(&format!("{TASK}/diff")).expect(200);
    assert_has(diff["diff"].as_str().unwrap(), "   select 1,\n-  2\n+  3\n");

    api.delete(TASK).expect(200);
    api.get(TASK).expect(404);
    let roll_back = |version| api.post(&format!("{TASK}/rollback"), &json!({ "version": version }));
    roll_back(3).expect(422);
    roll_back(9).expect(404);
    assert_eq!(roll_back(1).expect(201)["version"], 4);
    let versions = api.get(&format!("{TASK}/versions")).expect(200);
    assert_eq!(column(&versions["items"], "definition"), json!([first, null, second, first]));
    assert_eq!(api.get(&format!("{TASK}/diff?from=1&to=4")).expect(200)["diff"], "");

    api.settle(api.act("backfill", "shop/sales/load", DAY));
    let attempt = api.get("/attempts/1").expect(200);
    assert_eq!((&attempt["version"], &attempt["statements"][0]["sql"]), (&json!(4), &first["sql"]));
}

#[test]
fn two_editors_cannot_overwrite_each_other_unawares() {
    let daemon = Daemon::with_tenant("shop");
    let [ann, bob] = ["ann", "bob"].map(|name| daemon.add_user(name, &[(Developer, "shop")]));
    put_if(&ann, ("If-Match", "*"), TASK, &task("select 1")).expect(412);
    put_if(&ann, ("If-None-Match", "*"), TASK, &task("select 1")).expect(201);
    put_if(&bob, ("If-None-Match", "*"), TASK, &task("select 2")).expect(412);
    assert_has(&bob.put(TASK, &task("select 2")).detail(428), "ann last wrote load");
    bob.delete(TASK).expect(428);
    bob.put(&format!("{PROJECT}?prune=true"), &json!({ "settings": {} })).expect(428);

    let read = bob.get(TASK);
    let seen = ("If-Match", read.header("etag"));
    let written = put_if(&bob, seen, TASK, &task("select 2"));
    assert_eq!((written.status, written.header("etag")), (200, "\"2\""));
    assert_has(&put_if(&ann, seen, TASK, &task("select 3")).detail(412), "version 2");
    put_if(&ann, ("If-Match", "nonsense"), TASK, &task("select 3")).expect(412);
    assert_eq!(ann.get(TASK).expect(200), task("select 2"));
}

#[test]
fn of_several_writers_with_one_etag_exactly_one_wins() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.publish("shop/sales", &json!({ "load": {} }));
    let exported = api.get(PROJECT);
    let write = |priority: u32| {
        let mut project = exported.expect(200);
        project["tasks"]["load"]["priority"] = priority.into();
        put_if(&api, ("If-Match", exported.header("etag")), PROJECT, &project).status
    };
    let mut statuses = std::thread::scope(|scope| {
        [2, 3, 4, 5]
            .map(|number| scope.spawn(move || write(number)))
            .map(|thread| thread.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [200, 412, 412, 412]);
}

#[test]
fn a_project_is_published_whole_or_not_at_all_and_its_export_changes_nothing() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.publish("shop/sales", &json!({ "订单": { "sql": "select '${bizdate}'" }, "b": {} }));
    let exported = api.get(PROJECT).expect(200);
    assert_eq!(api.put(PROJECT, &exported).expect(200)["changes"], json!([]));

    let faults = [
        (json!({ "retry": { "times": -1 } }), "tasks.bad.retry.times"),
        (json!({ "depends_on": ["absent"] }), "tasks.bad.depends_on.0"),
        (json!({ "source": "absent", "sql": "select 1" }), "tasks.bad.source"),
        (json!({ "file": "load.sql" }), "tasks.bad.file"),
    ];
    for (bad, field) in faults {
        let mut project = exported.clone();
        project["tasks"] = json!({ "good": {}, "bad": bad });
        let refusal = api.put(&format!("{PROJECT}?prune=true"), &project).expect(422);
        assert_eq!(refusal["errors"][0]["field"], field, "{refusal}");
        assert_eq!(api.get(PROJECT).expect(200), exported);
    }
}
