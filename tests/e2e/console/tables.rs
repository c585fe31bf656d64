//! Tables, what a task's SQL tells of it, and reruns of a script that stopped halfway.

use rota_protocol::Role::Viewer;
use serde_json::{Value, json};

use super::actions::confirm;
use super::language::in_chinese;
use super::{card, page_of};
use crate::support::{Browser, DAY, Daemon, Reply, Visitor, assert_has};

/// Its fourth statement fails until `ods.rates` exists, and by then only the copy has the rows.
const REBUILD: &str = "drop table if exists tmp.copy; \
    create table tmp.copy as select * from dwd.orders; \
    drop table dwd.orders; \
    create table dwd.orders as select c.* from tmp.copy c, ods.rates; \
    drop table tmp.copy";
const RERUN: &str = "/act/rerun?tasks=rebuild&from=2025-03-10&to=2025-03-10";
const ORDERS: &str = "/tables/shop?source=db&table=dwd.orders";

/// The tasks have ended, so that none runs unless a test asks for it.
fn publish(daemon: &Daemon, project: &str, tasks: &Value) {
    let defaults = json!({
        "source": "db", "schedule": "daily", "end": "2025-12-31", "derive_edges": true,
    });
    let bundle = json!({ "settings": { "defaults": defaults }, "tasks": tasks });
    daemon.api().put(&format!("/tenants/shop/projects/{project}"), &bundle).expect(200);
}

fn with_failed_rebuild() -> Daemon {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.exec("shop/db", "create table dwd.orders (id); insert into dwd.orders values (7)");
    let tasks = json!({
        "rebuild": { "sql": REBUILD },
        "report": { "sql": "select * from dwd.orders" },
    });
    publish(&daemon, "sales", &tasks);
    let states = api.settle(api.act("backfill", "shop/sales/*", DAY))["states"].take();
    assert_eq!(states, json!({ "failed": 1, "blocked": 1 }));
    daemon
}

/// Where the first link with this text leads.
#[track_caller]
fn link(markup: &str, text: &str) -> String {
    let found = markup.split_once(&format!(">{text}"));
    let (before, _) = found.unwrap_or_else(|| panic!("no link {text:?} in {markup}"));
    let (_, href) = before.rsplit_once("href=\"").unwrap();
    href.split('"').next().unwrap().replace("&amp;", "&")
}

fn can_confirm(preview: &Reply) -> bool {
    preview.text.contains("name=\"seen\"")
}

fn admin(daemon: &Daemon) -> Visitor {
    daemon.visitor(&daemon.api())
}

#[test]
fn a_tables_name_stays_text_in_pages_and_addresses() {
    let daemon = Daemon::with_tenant("shop");
    let sql = "insert into \"订单/<b>&'#?%\" select * from log_${bizdate}";
    publish(&daemon, "sales", &json!({ "load": { "sql": sql } }));
    let visitor = admin(&daemon);
    let list = visitor.get("/tables?search=%E8%AE%A2%E5%8D%95");
    assert!(!list.text.contains("log_"));
    let odd = visitor.get(&link(card(&list, "tables"), "main.订单/&lt;b&gt;"));
    assert_has(card(&odd, "writers"), "/tasks/shop/sales/load");
    let dated = visitor
        .get(&link(card(&visitor.get("/tasks/shop/sales/load"), "tables"), "main.log_${date}"));
    assert_has(card(&dated, "readers"), "/tasks/shop/sales/load");
    for page in [list, odd, dated] {
        assert!(!page.text.contains("/<b>"), "{}", page.text);
    }
    assert_has(&visitor.get("/tables?search=%22%3E%3Cb%3E").text, "No table matches");
}

#[test]
fn a_table_tells_its_writers_apart_and_names_none_that_is_hidden() {
    let daemon = Daemon::with_tenant("shop");
    let secret = json!({ "secret": { "sql": "insert into dwd.orders select * from ods.secret" } });
    publish(&daemon, "private", &secret);
    let tasks = json!({
        "purge": { "sql": "delete from dwd.orders where ds < '${old}'", "params": { "old": "${yyyymmdd-30}" } },
        "repair": { "sql": "insert into dwd.orders values (1)", "schedule": "manual" },
        "report": { "sql": "select * from dwd.orders" },
    });
    publish(&daemon, "sales", &tasks);
    assert_has(card(&admin(&daemon).get(ORDERS), "table-lineage"), "ods.secret");

    let ann = daemon.visitor(&daemon.add_user("ann", &[(Viewer, "shop/sales")]));
    let orders = ann.get(ORDERS);
    let rows: Vec<&str> = card(&orders, "writers").split("<li").skip(1).collect();
    assert!(rows[0].contains("repair") && rows[0].contains("Manual"), "{rows:?}");
    assert!(rows[1].contains("purge") && rows[1].contains("Only tidies"), "{rows:?}");
    assert_has(card(&orders, "writers"), "1 task in projects that you may not see");
    let report = ann.get("/tasks/shop/sales/report");
    assert_has(card(&report, "edges"), "A task that you may not see");
    for page in [orders, report, ann.get("/tables")] {
        assert!(!page.text.contains("secret") && !page.text.contains("private"), "{}", page.text);
    }
    let hidden = in_chinese(ann).get("/tables/shop?source=db&table=ods.secret");
    assert_eq!(hidden.status, 404);
    assert_has(&hidden.text, "shop/db 上没有表 ods.secret");
}

#[test]
fn a_task_shows_what_was_derived_from_its_sql() {
    let daemon = with_failed_rebuild();
    let tasks = json!({
        "odd": { "sql": "select 1; frobnicate it" },
        "ping": { "sql": "insert into tmp.ping select * from tmp.pong" },
        "pong": { "sql": "insert into tmp.pong select * from tmp.ping" },
    });
    publish(&daemon, "other", &tasks);
    let visitor = admin(&daemon);
    let report = visitor.get("/tasks/shop/sales/report");
    assert_eq!(link(card(&report, "edges"), "rebuild"), "/tasks/shop/sales/rebuild");
    assert_eq!(link(card(&report, "edges"), "dwd.orders"), ORDERS);
    assert_has(card(&report, "edges"), "Derived");
    let rebuild = visitor.get("/tasks/shop/sales/rebuild");
    assert_has(card(&rebuild, "edges"), "self_success");
    assert_has(card(&rebuild, "turns"), "tmp.copy");
    assert_has(&visitor.get("/tasks/shop/other/odd").text, "Statement 2 · Cannot be parsed");
    let left_out = ["ping", "pong"].map(|task| {
        card(&visitor.get(&format!("/tasks/shop/other/{task}")), "edges").contains("Left out")
    });
    assert_ne!(left_out[0], left_out[1]);

    let blocked = visitor.get(&page_of("report"));
    assert!(["Derived", "dwd.orders"].iter().all(|part| card(&blocked, "needs").contains(part)));
    assert_has(card(&blocked, "preview"), "Reads");
    assert_has(card(&visitor.get(&page_of("rebuild")), "readers"), "Derived");
}

#[test]
fn a_rerun_that_would_drop_the_only_copy_waits_for_a_choice_and_then_carries_it() {
    let daemon = with_failed_rebuild();
    let (api, visitor) = (daemon.api(), admin(&daemon));
    assert_has(&visitor.get(&page_of("rebuild")).text, "tmp.copy holds the only copy");
    for path in [RERUN, &RERUN.replace("rerun", "backfill")] {
        let preview = visitor.get(path);
        assert_has(card(&preview, "cautions"), "It can go on from statement 4");
        assert!(!can_confirm(&preview));
    }
    let chinese = in_chinese(admin(&daemon)).get(RERUN);
    assert_has(card(&chinese, "cautions"), "脚本移入 tmp.copy 的数据仅此一份");
    let unchosen = visitor.submit("/act/rerun", &[("target", RERUN.split_once('?').unwrap().1)]);
    assert_eq!(unchosen.status, 409);
    assert_eq!(api.instance("shop/sales/rebuild", DAY)["attempts"], 1);

    api.exec("shop/db", "create table ods.rates as select 1 as rate");
    let preview = visitor.get(&link(&visitor.get(RERUN).text, "Go on from the failed statement"));
    assert_has(card(&preview, "cautions"), "It will go on from statement 4");
    assert_eq!(confirm(&visitor, "rerun", &preview).header("location"), "/actions/2");
    api.wait_for("shop/sales/report", DAY, "success");
    assert_eq!(api.exec("shop/db", "select id from dwd.orders"), json!([[7]]));
}

#[test]
fn a_root_causes_two_reruns_are_labelled_apart_and_carry_their_choice() {
    let daemon = with_failed_rebuild();
    let visitor = admin(&daemon);
    let blocked = visitor.get(&page_of("report"));
    assert_has(&blocked.text, "tmp.copy holds the only copy");
    let cases = [
        ("Go on from the failed statement: rebuild", "It will go on from statement 4"),
        ("Start from the top: rebuild", "It will start from the top"),
    ];
    for (button, outcome) in cases {
        let preview = visitor.get(&link(&blocked.text, button));
        assert_has(card(&preview, "cautions"), outcome);
        assert!(can_confirm(&preview));
    }
    assert_eq!(visitor.get(&format!("{RERUN}&start=middle")).status, 400);
}

/// An earlier date has no edge to the failed instance, so only the turn holds it.
fn wait_for_a_turn(daemon: &Daemon) -> &'static str {
    daemon.api().settle(daemon.api().act("backfill", "shop/sales/rebuild", "2025-03-08"));
    "/instances/shop/sales/rebuild/2025-03-09T00:00Z"
}

#[test]
fn waiting_for_a_turn_is_not_called_cross_cycle() {
    let daemon = with_failed_rebuild();
    let (visitor, path) = (admin(&daemon), wait_for_a_turn(&daemon));
    let page = visitor.get(path);
    assert_has(&page.text, "Waits for its turn at tmp.copy");
    let chain = page.text.split("class=\"chain\"").nth(1).unwrap().split("</ol>").next().unwrap();
    let turn = card(&page, "needs").split("<li").find(|row| row.contains("2025-03-11")).unwrap();
    for part in [chain, turn] {
        assert!(part.contains("Takes turns") && !part.contains("Cross-cycle"), "{part}");
    }
    let graph = visitor.get("/graph/shop/sales/rebuild?slot=2025-03-09T00:00Z");
    assert_has(&graph.text, "<g class=\"edge turn\"");
}

/// Saves these fields on one step of a task's form, as a browser would.
fn save(visitor: &Visitor, path: &str, fields: &[(&str, &str)]) {
    let page = visitor.get(path);
    let shown =
        page.field("shown").replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">");
    assert_eq!(visitor.submit(path, &[fields, &[("shown", &shown)]].concat()).status, 303);
}

#[test]
fn a_new_project_derives_edges_and_its_plan_shows_them() {
    let daemon = Daemon::with_tenant("shop");
    let visitor = admin(&daemon);
    visitor.submit("/projects", &[("tenant", "shop"), ("name", "sales")]);
    for (shape, name) in [("external", "feed"), ("task", "load")] {
        visitor.submit("/projects/shop/sales", &[("shape", shape), ("name", name)]);
    }
    let edit = |rest: &str| format!("/edit/shop/sales/tasks/{rest}");
    save(&visitor, &edit("feed?step=basics"), &[("writes", "ods.a, ods.b"), ("source", "db")]);
    save(&visitor, &edit("load?step=script"), &[("sql", "insert into dwd.t select * from ods.a")]);
    save(&visitor, &edit("load?step=dependencies"), &[("reads", "ods.c")]);
    assert_has(card(&visitor.get(&edit("load?step=preview")), "effects"), "Appends to");

    let plan = visitor.get("/publish/shop/sales");
    let edges = card(&plan, "edges");
    assert!(
        ["load", "will wait for", "feed", "ods.a"].iter().all(|part| edges.contains(part)),
        "{edges}"
    );
    save(&visitor, &edit("load?step=dependencies"), &[("derive_edges", "false")]);
    let plan = in_chinese(visitor).get("/publish/shop/sales");
    assert!(!plan.text.contains("id=\"edges\""));
    assert_has(card(&plan, "warnings"), "它读取 ods.a，但不等待写入该表的 shop/sales/feed");
    assert_has(card(&plan, "plan"), "reads: [ods.c]");
}

/// They are known by their English wording, so this fails when that changes.
#[test]
fn what_the_service_says_of_scripts_and_cron_lines_is_in_chinese() {
    let daemon = Daemon::with_tenant("shop");
    publish(&daemon, "sales", &json!({ "load": { "sql": "insert into dwd.t select 1" } }));
    let visitor = in_chinese(admin(&daemon));
    visitor.submit("/projects/shop/sales", &[("shape", "task"), ("name", "t")]);
    let edit = |step: &str| format!("/edit/shop/sales/tasks/t?step={step}");
    save(&visitor, &edit("schedule"), &[("retry.times", "1")]);
    let scripts = [
        ("frobnicate it", "第 1 条语句无法解析。它照常运行，但被视为不可安全重复。请在"),
        ("insert into dwd.u select * from dwd.u", "它读取自己之前写入 dwd.u 的数据"),
        (
            "create temp table c as select 1; insert into dwd.u select 1; insert into dwd.v select * from c",
            "从头运行时第 2 条语句可能重复写入 dwd.u",
        ),
        ("select 1，2", "此处有字符“，”（U+FF0C）"),
        ("select\u{a0}1", "此处有不可见字符 U+00A0"),
        ("select ${bizdat}", "没有参数 bizdat，是否想填 bizdate"),
        ("select ${hivevar:x}", "请在“参数”中声明 x"),
        ("select '{{ ds }}'", "是 Airflow 的写法"),
    ];
    for (sql, words) in scripts {
        save(&visitor, &edit("script"), &[("sql", sql)]);
        assert_has(&visitor.get("/publish/shop/sales").text, words);
    }
    let lines = [
        ("0 2 *", "或 Quartz 的六至七段"),
        ("30 0 2 * * ?", "秒必须为 0：请写成 0 0 2 * * ?"),
        ("0 2 L * ?", "它以秒开头：请写成 0 0 2 L * ?"),
        ("0 0 2 * * 2", "按 Unix 和 Spring 的编号（周一为 1）请写成 0 0 2 ? * TUE"),
        ("0 0 25 * * ?", "不是有效的 cron 小时字段：可填 0 至 23"),
    ];
    for (line, words) in lines {
        save(&visitor, &edit("schedule"), &[("schedule.every", "cron"), ("schedule.cron", line)]);
        assert_has(card(&visitor.get(&edit("schedule")), "checks"), words);
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_operator_follows_a_table_to_its_failed_writer_and_lets_it_go_on() {
    let daemon = with_failed_rebuild();
    let api = daemon.api();
    let waiting = wait_for_a_turn(&daemon);
    let browser = Browser::start(&daemon);
    api.put("/users/admin/password", &json!({ "password": super::night::PASSWORD })).expect(204);
    browser.open("/tables?search=orders");
    browser.sign_in("admin", super::night::PASSWORD);
    browser.look("tables");
    browser.follow("#tables [data-row]");
    browser.look("table");
    browser.follow("#writers [data-row]");
    browser.look("task-lineage");
    browser.open(waiting);
    browser.look("turn");

    browser.open(&page_of("rebuild"));
    browser.follow("#rerun");
    assert_eq!(browser.texts(".confirm button:disabled"), ["Rerun 1 instance"]);
    browser.look("rerun-choice");
    api.exec("shop/db", "create table ods.rates as select 1 as rate");
    browser.follow("#start a");
    browser.follow(".confirm button");
    api.wait_for("shop/sales/rebuild", "2025-03-08", "success");
    // The earlier date has had its turn, and has changed the table that this run has read.
    browser.wait_for_text("#heading .badge", "Stale");
    assert_eq!(api.exec("shop/db", "select id from dwd.orders"), json!([[7]]));
}
