//! Requests that are malformed, too large or too deep, and names that try to escape.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde_json::json;

use crate::support::{Api, DAY, Daemon, Reply, assert_has, column};

const PROJECT: &str = "/tenants/shop/projects/sales";
const TASK: &str = "/tenants/shop/projects/sales/tasks/load";

fn raw(api: &Api, method: &str, path: &str, headers: &str, body: &str) -> String {
    std::io::read_to_string(api.send_raw(method, path, headers, body)).unwrap()
}

#[test]
fn a_malformed_body_is_refused_with_its_cause_and_publishes_nothing() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let nested = |depth| format!(r#"{{"params": {}{}}}"#, "[".repeat(depth), "]".repeat(depth));
    let (deep, deeper) = (nested(100), nested(200_000));
    let cases: [(&str, &[u8], u16, &str); 13] = [
        (TASK, b"", 400, "must be a JSON object"),
        (TASK, b"[]", 400, "must be a JSON object"),
        (TASK, b"sql: select 1", 400, "must be a JSON object"),
        (TASK, br#"{"sql": "select"#, 400, "line 1 column 15"),
        (TASK, br#"{"schedule": "manual"} {}"#, 400, "trailing"),
        (TASK, b"{\"title\": \"\xff\"}", 400, "not valid JSON"),
        (TASK, br#"{"priority": 1e999}"#, 400, "out of range"),
        (TASK, br#"{"schedule": "manual", "schedule": "daily"}"#, 400, "given twice"),
        (TASK, br#"{"schedule": "manual", "retyr": 1}"#, 422, "retyr"),
        (TASK, deep.as_bytes(), 422, "params"),
        (TASK, deeper.as_bytes(), 400, "128 levels"),
        (PROJECT, br#"{"settings": {}, "tasks": []}"#, 422, "tasks"),
        (PROJECT, br#"{"settings": {}, "tasks": {"a": {}, "a": {}}}"#, 400, "given twice"),
    ];
    for (path, body, status, cause) in cases {
        let reply = Reply::of(api.request(Method::PUT, path).body(body.to_vec()));
        assert_has(&reply.detail(status), cause);
    }
    api.get(PROJECT).expect(404);
    let with_mark = api.request(Method::PUT, TASK).body("\u{feff}{\"schedule\": \"manual\"}\r\n");
    Reply::of(with_mark).expect(201);
}

#[test]
fn a_wrong_value_names_its_field() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.publish("shop/sales", &json!({ "load": { "schedule": { "every": "1m" }, "end": DAY } }));
    let cases = [
        (json!({ "tasks": "*" }), "tasks"),
        (json!({ "tasks": ["*"], "from": "2025-02-30", "to": DAY }), "from"),
        (json!({ "tasks": ["*"], "from": "0001-01-01", "to": DAY }), "from"),
        (json!({ "tasks": ["*"], "from": DAY, "to": "2025-03-09" }), "to"),
        (json!({ "tasks": ["*"], "slot": "noon" }), "slot"),
        (json!({ "tasks": ["*"], "dryrun": true }), "dryrun"),
        (json!({ "tasks": ["*"], "from": "1970-01-01", "to": DAY }), ""),
    ];
    for (request, field) in cases {
        assert_eq!(api.post("/backfills", &request).expect(422)["errors"][0]["field"], field);
    }
    assert_has(&api.get("/instances?state=done").detail(400), "done");
    assert_has(&api.get("/instances?from=20270104").detail(400), "a date as 2027-01-04");
    assert_has(&api.get("/attempts/one").detail(400), "one");
    assert_has(&api.get("/nothing").detail(404), "openapi.json");
    api.delete("/me").detail(405);
}

#[test]
fn a_cause_within_an_error_has_its_own_code_and_arguments() {
    let daemon = Daemon::with_tenant("shop");
    let task = json!({ "sql": "select 1;\nselect ${zz}" });
    let problem = daemon.api().put(TASK, &task).expect(422);
    let arguments = &problem["errors"][0]["arguments"];
    assert_eq!(arguments["line"], "2");
    assert_eq!(arguments["problem.code"], "script_unknown_param");
    assert_eq!(arguments["problem.name"], "zz");
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let cases =
        [("POST", "/login", 1), ("POST", "/backfills", 1), ("PUT", TASK, 9), ("PUT", PROJECT, 128)];
    for (method, path, limit_mib) in cases {
        let length = format!("Content-Length: {}", (limit_mib << 20) + 1);
        let reply = raw(&api, method, path, &length, "");
        assert!(reply.starts_with("HTTP/1.1 413"), "{reply}");
        assert_has(&reply, &format!("at most {limit_mib} MiB"));
    }
    // Without a stated length, it is refused as soon as it passes the limit.
    let size = (1 << 20) + 1;
    let chunk = format!("{size:x}\r\n{}", " ".repeat(size));
    let reply = raw(&api, "POST", "/login", "Transfer-Encoding: chunked", &chunk);
    assert!(reply.starts_with("HTTP/1.1 413"), "{reply}");
}

#[test]
fn a_name_cannot_escape_into_a_path_a_query_or_a_header() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let before = api.get("/audit").expect(200);
    let long = "a".repeat(129);
    let names = [
        "..",
        "../up",
        "a/b",
        "a\\b",
        ".hidden",
        "-rf",
        "a b",
        "a';--",
        "a\"b",
        "a\r\nX-Set: 1",
        "a\0b",
        "<b>",
        "a%2Fb",
        "a*",
        "a\u{202e}b",
        &long,
    ];
    for name in names {
        for path in ["/tenants", "/users"] {
            api.post(path, &json!({ "name": name })).expect(422);
        }
        api.put(PROJECT, &json!({ "settings": {}, "tasks": { name: { "schedule": "manual" } } }))
            .expect(422);
        let encoded = utf8_percent_encode(name, NON_ALPHANUMERIC);
        let requests = [
            ("POST", format!("/tenants/shop/sources/{encoded}"), r#"{"engine": "embedded"}"#),
            ("PUT", format!("/tenants/{encoded}/projects/p/tasks/t"), r#"{"schedule": "manual"}"#),
            (
                "PUT",
                format!("/tenants/shop/projects/{encoded}/tasks/t"),
                r#"{"schedule": "manual"}"#,
            ),
            ("PUT", format!("{PROJECT}/tasks/{encoded}"), r#"{"schedule": "manual"}"#),
            (
                "PUT",
                format!("/tenants/shop/grants/admin?project={encoded}"),
                r#"{"role": "viewer"}"#,
            ),
        ];
        for (method, path, body) in requests {
            let reply = raw(&api, method, &path, &format!("Content-Length: {}", body.len()), body);
            assert!(
                reply.starts_with("HTTP/1.1 422") && !reply.contains("\nX-Set"),
                "{path}: {reply}"
            );
        }
    }
    assert_eq!(api.get("/audit").expect(200), before);
}

#[test]
fn names_that_a_file_system_might_confuse_get_tables_of_their_own() {
    let daemon = Daemon::start();
    let (api, long) = (daemon.api(), "店".repeat(128));
    let tenants = ["Shop", "shop", &long];
    for (number, tenant) in tenants.into_iter().enumerate() {
        daemon.add_tenant(tenant);
        api.exec(&format!("{tenant}/db"), &format!("create table t as select {number} as n"));
    }
    for (number, tenant) in tenants.into_iter().enumerate() {
        assert_eq!(api.exec(&format!("{tenant}/db"), "select n from t"), json!([[number]]));
    }
    assert_eq!(column(&api.get("/tenants").expect(200)["items"], "name"), json!(tenants));
}
