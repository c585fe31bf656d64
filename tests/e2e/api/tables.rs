//! Tables and their lineage, and the effects that a preview shows.

use rota_protocol::Role::Viewer;
use serde_json::{Value, json};

use crate::support::{Api, DAY, Daemon, Reply, assert_has, column};

/// The tasks have ended, so that none runs unless a test asks for it.
fn publish(api: &Api, project: &str, mut bundle: Value) -> Value {
    let defaults = json!({
        "source": "db", "schedule": "daily", "end": "2025-12-31", "derive_edges": true,
    });
    bundle["settings"] = json!({ "defaults": defaults });
    api.put(&format!("/tenants/shop/projects/{project}?prune=true"), &bundle).expect(200)
}

fn copy(from: &str, to: &str) -> Value {
    let sql = format!("insert into {to} select ds from {from} where ds = '${{bizdate}}'");
    json!({ "sql": sql })
}

fn search(api: &Api, query: &str) -> Vec<String> {
    let items = api.get(&format!("/tables?{query}")).expect(200)["items"].take();
    let name = |item: &Value| item["table"]["name"].as_str().unwrap().to_owned();
    items.as_array().unwrap().iter().map(name).collect()
}

fn table(api: &Api, name: &str) -> Reply {
    let request = api.request(reqwest::Method::GET, "/tenants/shop/lineage");
    Reply::of(request.query(&[("source", "db"), ("table", name)]))
}

fn lineage(api: &Api, project: &str, task: &str) -> Value {
    api.get(&format!("/tenants/shop/projects/{project}/tasks/{task}/lineage")).expect(200)
}

/// Each edge of a table's graph as `from > to`, in order.
fn arrows(table: &Value) -> Vec<String> {
    let name = |at: &Value| {
        let node = &table["graph"]["nodes"][at.as_u64().unwrap() as usize];
        node.get("task").unwrap_or(&node["name"]).as_str().unwrap().replace("shop/", "")
    };
    let edges = table["graph"]["edges"].as_array().unwrap().iter();
    let mut arrows: Vec<_> =
        edges.map(|edge| format!("{} > {}", name(&edge[0]), name(&edge[1]))).collect();
    arrows.sort();
    arrows
}

#[test]
fn a_table_shows_its_writers_and_readers_across_projects_and_its_latest_date() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.exec("shop/db", "create table ods.orders (ds); create table dwd.orders (ds)");
    let load = "delete from dwd.orders where ds = '${prev}'; \
                insert into dwd.orders (ds) select ds from ods.orders where ds = '${prev}'";
    let tasks = json!({
        "load": { "sql": load, "params": { "prev": "${yyyymmdd-1}" } },
        "purge": { "sql": "delete from dwd.orders where ds < '${old}'", "params": { "old": "${yyyymmdd-30}" } },
        "repair": { "sql": "update dwd.orders set ds = ds", "schedule": "manual" },
    });
    publish(&api, "sales", json!({ "tasks": tasks }));
    publish(&api, "reports", json!({ "tasks": { "total": copy("dwd.orders", "ads.total") } }));
    let mut trial = json!({ "tasks": { "load": copy("ods.trial", "dwd.orders") } });
    trial["environment"] = json!({ "name": "dev" });
    publish(&api, "trial", trial);
    assert_eq!(table(&api, "dwd.orders").expect(200)["latest_date"], Value::Null);

    assert_eq!(api.settle(api.act("backfill", "shop/sales/load", DAY))["states"]["success"], 1);
    let purged = api.settle(api.act("backfill", "shop/sales/purge", "2025-04-01"));
    assert_eq!(purged["states"]["success"], 1);
    let orders = table(&api, "DWD.Orders").expect(200);
    // The load writes the day before its business date, and the later purge writes none.
    assert_eq!(orders["latest_date"], "2025-03-09");
    let writers = ["shop/sales/load", "shop/trial/load", "shop/sales/repair", "shop/sales/purge"];
    assert_eq!(column(&orders["writers"], "task"), json!(writers));
    assert_eq!(column(&orders["writers"], "role"), json!(["writes", "writes", "writes", "tidies"]));
    assert_eq!(column(&orders["writers"], "manual"), json!([false, false, true, false]));
    assert_eq!(column(&orders["writers"], "environment"), json!([null, "dev", null, null]));
    assert_has(&column(&orders["readers"], "task").to_string(), "shop/reports/total");
    let total = [
        "dwd.orders > reports/total",
        "ods.orders > sales/load",
        "ods.trial > trial/load",
        "reports/total > ads.total",
        "sales/load > dwd.orders",
    ];
    let drawn = arrows(&table(&api, "ads.total").expect(200));
    assert!(total.iter().all(|arrow| drawn.contains(&arrow.to_string())), "{drawn:?}");
    assert!(!drawn.concat().contains("purge"), "{drawn:?}");
    // Of the four writers, only the scheduled one in the same environment is waited for.
    assert_eq!(
        column(&lineage(&api, "reports", "total")["edges"], "upstream"),
        json!([writers[0]])
    );
}

#[test]
fn a_generated_task_is_in_the_lineage_with_its_last_built_day() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.exec("shop/db", "create table ods.orders (ds, amount); create table ods.raw (ds)");
    let load = "insert into ods.orders (ds) select ds from ods.raw where ds = '${bizdate}'";
    let partition = json!({ "column": "ds", "format": "yyyymmdd" });
    let bundle = json!({
        "tasks": { "load": { "sql": load } },
        "tables": { "orders": { "name": "ods.orders", "kind": "incremental", "partition": partition } },
        "models": { "sales": { "fact": "orders", "measures": { "amount": "amount" } } },
        "indicators": {
            "rows": { "model": "sales", "agg": "count" },
            "daily": { "atomic": "rows", "period": "1d", "into": "ads.daily" },
        },
    });
    publish(&api, "sales", bundle);
    assert_eq!(api.settle(api.act("backfill", "shop/sales/*", DAY))["states"]["success"], 2);
    let daily = table(&api, "ads.daily").expect(200);
    assert_eq!(
        (&daily["latest_date"], &daily["writers"][0]["generated"]),
        (&json!(DAY), &json!(true))
    );
    let chain = [
        "ods.orders > sales/daily",
        "ods.raw > sales/load",
        "sales/daily > ads.daily",
        "sales/load > ods.orders",
    ];
    assert_eq!(arrows(&daily), chain);

    let path = format!("/tenants/shop/projects/sales/tasks/daily/preview?date={DAY}");
    let preview = api.get(&path).expect(200);
    let count = |field: &str| preview[field].as_array().unwrap().len();
    assert_eq!(count("effects"), count("statements"));
    assert_has(&preview["effects"].to_string(), "\"table\":\"ods.orders\"");
}

#[test]
fn what_only_hidden_projects_use_is_neither_found_nor_named() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let secret = json!({
        "secret_load": copy("ods.secret_in", "dwd.shared"),
        "secret_use": copy("dwd.shared", "ads.secret_out"),
    });
    api.exec("shop/db", "create table ods.secret_in (ds); create table dwd.shared (ds)");
    publish(&api, "private", json!({ "tasks": secret }));
    publish(&api, "sales", json!({ "tasks": { "report": copy("dwd.shared", "ads.report") } }));
    api.settle(api.act("backfill", "shop/private/secret_load", DAY));
    assert_eq!(search(&api, "search=secret"), ["ads.secret_out", "ods.secret_in"]);

    let ann = daemon.add_user("ann", &[(Viewer, "shop/sales")]);
    assert_eq!(search(&ann, ""), ["ads.report", "dwd.shared"]);
    let [hidden, absent] =
        ["ods.secret_in", "ods.absent"].map(|name| table(&ann, name).detail(404));
    assert_eq!(hidden.replace("secret_in", "absent"), absent);
    let shared = table(&ann, "dwd.shared").expect(200);
    assert_eq!((&shared["hidden_writers"], &shared["hidden_readers"]), (&json!(1), &json!(1)));
    assert_eq!(shared["latest_date"], Value::Null);
    assert_eq!(arrows(&shared), ["dwd.shared > sales/report", "sales/report > ads.report"]);
    let report = lineage(&ann, "sales", "report");
    assert_eq!(column(&report["edges"], "upstream"), json!([null]));
    for text in [shared.to_string(), report.to_string()] {
        assert!(!text.contains("secret") && !text.contains("private"), "{text}");
    }
    assert_eq!(search(&daemon.add_user("bob", &[]), ""), [""; 0]);
}

#[test]
fn a_search_is_paged_by_name_and_keeps_sources_apart() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.post("/tenants/shop/sources/lake", &json!({ "engine": "embedded" })).expect(201);
    let mut far = copy("ods.b", "dwd.c");
    far["source"] = "lake".into();
    let mut tasks =
        json!({ "near": copy("ods.a", "ods.b"), "far": far, "gone": copy("ods.y", "ods.z") });
    publish(&api, "sales", json!({ "tasks": tasks }));
    tasks.as_object_mut().unwrap().remove("gone");
    publish(&api, "sales", json!({ "tasks": tasks }));
    let feed = json!({ "external": true, "schedule": "daily", "writes": ["ods.a", "ods.unread"] });
    api.put("/tenants/shop/projects/feeds/tasks/feed", &feed).expect(201);

    let (mut found, mut path) = (Vec::new(), "/tables?limit=2".to_owned());
    loop {
        let page = api.get(&path).expect(200);
        found.extend(page["items"].as_array().unwrap().iter().map(|item| {
            json!([
                item["table"]["name"],
                item["table"]["source"],
                item["writers"],
                item["readers"]
            ])
        }));
        let Some(next) = page["next"].as_str() else { break };
        path = format!("/tables?limit=2&cursor={next}");
    }
    // The feed names no source, so it writes `ods.a` wherever that is.
    let expected = json!([
        ["dwd.c", "lake", 1, 0],
        ["ods.a", "db", 1, 1],
        ["ods.b", "db", 1, 0],
        ["ods.b", "lake", 0, 1],
        ["ods.unread", null, 1, 0],
    ]);
    assert_eq!(json!(found), expected);
    assert_eq!(search(&api, "search=READ+ods"), ["ods.unread"]);
    let unread = api.get("/tenants/shop/lineage?table=ods.unread").expect(200);
    assert_eq!(unread["writers"][0]["external"], true);
    assert_has(&api.get("/tables?cursor=00").detail(422), "cursor");
}

#[test]
fn a_graph_is_bounded_and_says_so() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let reader = |number| (format!("t{number}"), copy("dim.shop", &format!("ads.t{number}")));
    let tasks: serde_json::Map<_, _> = (0..510).map(reader).collect();
    publish(&api, "sales", json!({ "tasks": tasks }));
    let shop = table(&api, "dim.shop").expect(200);
    assert_eq!(
        (shop["readers"].as_array().unwrap().len(), &shop["more_readers"]),
        (500, &json!(10))
    );
    assert!(shop["graph"]["nodes"].as_array().unwrap().len() <= 60);
    assert_eq!(shop["graph"]["is_cut"], true);
    assert_eq!(table(&api, "ads.t0").expect(200)["graph"]["is_cut"], false);
}

#[test]
fn a_task_tells_its_written_edges_from_those_that_are_derived_or_left_out() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let week = "insert into ads.week select ds from dwd.orders where ds between '${start}' and '${bizdate}'";
    let tasks = json!({
        "gate": {},
        "load": copy("ods.orders", "dwd.orders"),
        "week": { "sql": week, "params": { "start": "${yyyymmdd-6}" }, "depends_on": "gate" },
        "ping": copy("tmp.pong", "tmp.ping"),
        "pong": copy("tmp.ping", "tmp.pong"),
    });
    publish(&api, "sales", json!({ "tasks": tasks }));
    let orders = json!({ "name": "dwd.orders", "tenant": "shop", "source": "db" });
    let week = lineage(&api, "sales", "week");
    let edges = json!([
        { "upstream": "shop/sales/gate", "matching": "", "derived": false, "table": null },
        { "upstream": "shop/sales/load", "matching": "window: 7d", "derived": true, "table": orders },
    ]);
    assert_eq!((&week["edges"], &week["reads"]), (&edges, &json!([orders])));
    assert_eq!(week["writes"][0]["table"]["name"], "ads.week");
    let mut counts = ["ping", "pong"].map(|task| {
        let found = lineage(&api, "sales", task);
        ["edges", "left_out"].map(|field| found[field].as_array().unwrap().len())
    });
    counts.sort();
    assert_eq!(counts, [[0, 1], [1, 0]]);
}

#[test]
fn a_preview_gives_each_statements_effect_beside_sql_that_stays_as_it_is() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let sql = "select 1; delete from dwd.t where ds = '${bizdate}'; insert into dwd.u select * from ods.s; frobnicate it";
    let checks = json!({ "none": { "sql": "select * from dwd.u" } });
    api.publish("shop/sales", &json!({ "t": { "sql": sql, "checks": checks } }));
    let preview = api.get(&format!("/tenants/shop/projects/sales/tasks/t/preview?date={DAY}"));
    let effects = preview.expect(200)["effects"].take();
    assert_eq!(column(&effects, "doubt"), json!([null, null, null, "unparsed", null]));
    assert_eq!(effects[0], json!({ "reads": [], "writes": [], "doubt": null }));
    let cleared = json!([{ "table": "dwd.t", "how": "clear", "rows": "ds = 20250310" }]);
    assert_eq!(effects[1]["writes"], cleared);
    assert_eq!(effects[2]["writes"][0]["how"], "append");
    assert_eq!(effects[4]["reads"], json!([{ "table": "dwd.u", "rows": null }]));

    let printed = daemon.run(&["preview", "shop/sales/t", "--date", DAY]).expect(0);
    assert!(printed.stdout.starts_with("select 1;\n\ndelete from dwd.t"), "{}", printed.stdout);
    assert_has(&printed.stderr, "Statement 3 reads ods.s; appends to dwd.u\n");
    assert_has(&printed.stderr, "Statement 4 cannot be parsed");
}
