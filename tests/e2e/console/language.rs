//! The console in Chinese.

use reqwest::Method;
use serde_json::json;

use super::night::{self, PASSWORD, yesterday};
use crate::support::{Browser, DAY, Daemon, Reply, Visitor, assert_has};

const CHINESE: &str = "<html lang=\"zh-CN\"";
const ENGLISH: &str = "<html lang=\"en\"";

pub fn in_chinese(mut visitor: Visitor) -> Visitor {
    visitor.cookie = visitor.cookie.map(|session| session + "; rota_language=zh-CN");
    visitor
}

#[test]
fn the_browsers_best_known_language_is_used_unless_one_was_chosen() {
    let daemon = Daemon::with_tenant("shop");
    let visitor = Visitor::anonymous(&daemon.url);
    let unordered = "en;q=NaN,zh;q=0.2,en;q=0.1,".repeat(20);
    let cases = [
        ("zh-CN,zh;q=0.9,en;q=0.8", "", CHINESE),
        ("en-GB,zh", "", ENGLISH),
        ("en;q=0.5, ZH-Hant-TW;q=0.6", "", CHINESE),
        ("fr,zh;q=0.1", "", CHINESE),
        ("fr,zh;q=0", "", ENGLISH),
        ("zha,*", "", ENGLISH),
        (";;,=,", "", ENGLISH),
        (&unordered, "", CHINESE),
        ("zh-CN", "en", ENGLISH),
        ("en", "zh-CN", CHINESE),
        ("zh-CN", "fr", CHINESE),
    ];
    for (accepted, chosen, expected) in cases {
        let request = visitor.request(Method::GET, "/sign-in").header("accept-language", accepted);
        let page = Reply::of(request.header("cookie", format!("rota_language={chosen}")));
        assert!(page.text.contains(expected), "{accepted:?} with {chosen:?} chosen");
    }
}

#[test]
fn the_switch_goes_back_to_the_page_and_never_to_another_site() {
    let daemon = Daemon::with_tenant("shop");
    let visitor = Visitor::with_token(&daemon.url, &daemon.token);
    assert_eq!(visitor.get("/tasks?task=dwd_*").field("from_page"), "/tasks?task=dwd_*");
    assert_eq!(visitor.submit("/users", &[("name", "admin")]).field("from_page"), "/users");

    let switch = |language, from| {
        let fields = [("language", language), ("from_page", from)];
        Visitor::anonymous(&daemon.url).submit("/language", &fields)
    };
    let reply = switch("zh-CN", "/tasks?task=dwd_*");
    assert_eq!(reply.header("location"), "/tasks?task=dwd_*");
    assert_has(reply.header("set-cookie"), "rota_language=zh-CN;");
    for elsewhere in ["//other.invalid", "/\\other.invalid", "https://other.invalid", ""] {
        assert_eq!(switch("en", elsewhere).header("location"), "/");
    }
    assert_eq!(switch("fr", "/").status, 404);
}

#[test]
fn a_stored_error_is_in_each_visitors_language_around_the_engines_own_words() {
    let mut daemon = Daemon::with_tenant("shop");
    daemon
        .api()
        .publish("shop/sales", &json!({ "load": { "sql": "select 1; select * from 订单" } }));
    daemon.api().act("backfill", "shop/sales/load", DAY);
    let error = daemon.api().wait_for("shop/sales/load", DAY, "failed")["error"].take();
    assert_has(error.as_str().unwrap(), "Statement 2 of 2 failed: ");
    daemon.restart();
    let visitor = || Visitor::with_token(&daemon.url, &daemon.token);
    let path = "/instances/shop/sales/load/2025-03-11T00:00Z";
    assert_has(&visitor().get(path).text, "Statement 2 of 2 failed: ");
    let page = in_chinese(visitor()).get(path).text;
    assert_has(&page, "第 2 条语句（共 2 条）失败：");
    assert_has(&page, "no such table: 订单");
}

#[test]
fn advice_names_a_flag_in_the_api_and_a_box_in_the_console() {
    let daemon = Daemon::with_tenant("shop");
    daemon.api().publish("shop/sales", &json!({ "load": {}, "sum": { "depends_on": "load" } }));
    let request = json!({ "tasks": ["shop/sales/sum"], "from": DAY, "to": DAY });
    let problem = daemon.api().post("/instances/backfill", &request).expect(422);
    assert_eq!(problem["errors"][0]["code"], "backfill_lacks_upstream");
    assert_has(problem["detail"].as_str().unwrap(), "Add --upstream to run them too");
    let visitor = Visitor::with_token(&daemon.url, &daemon.token);
    let page = visitor.get(&format!("/act/backfill?tasks=sum&from={DAY}&to={DAY}")).text;
    assert_has(&page, "Tick “With missing upstream” to run them too");
}

#[test]
fn the_common_refusals_are_in_chinese() {
    let daemon = night::with_a_failure();
    let tasks = json!({
        "daily": { "schedule": { "every": "day", "at": "00:00" } },
        "reader": { "depends_on": "daily" },
    });
    daemon.api().publish("retail/zoo", &tasks);
    daemon.add_user("vic", &[(rota_protocol::Role::Viewer, "retail")]);
    daemon.api().put("/users/vic/password", &json!({ "password": PASSWORD })).expect(204);
    let user = |name| {
        in_chinese(Visitor::signed_in(&daemon.url, &[("user", name), ("password", PASSWORD)]))
    };
    let (ann, vic) = (user("ann"), user("vic"));
    let admin = in_chinese(Visitor::with_token(&daemon.url, &daemon.token));
    let backfill = |task, to| ann.get(&format!("/act/backfill?tasks={task}&from={DAY}&to={to}"));
    let rerun = format!("/act/rerun?tasks=dwd_refunds&from={0}&to={0}", yesterday());
    let password = [("account", "ann"), ("current", "wrong"), ("password", PASSWORD)];

    let cases = [
        (ann.get("/tasks/retail/sales/absent"), "任务 retail/sales/absent 不存在"),
        (ann.get("/instances/retail/sales/dws_sales/2020-01-01T00:00Z"), "没有实例"),
        (vic.get(&rerun), "此操作需要 retail/sales 的运维角色"),
        (ann.submit("/sources/retail/db/test", &[]), "只有系统管理员"),
        (backfill("absent", DAY), "已发布任务中没有"),
        (backfill("ods_orders", "2025-01-01"), "结束业务日期早于"),
        (backfill("ods_orders", "2099-01-01"), "请检查日期"),
        (backfill("dwd_orders", DAY), "它没有实例（手动任务）。请勾选“包含缺失的上游”，或先"),
        (backfill("reader", "2025-03-11"), "2 个周期，但它们没有实例（当时尚未发布）"),
        (backfill("dwd_refunds", DAY), "请联系 finance/ledger 的运维人员"),
        (admin.submit("/users", &[("name", "ann")]), "用户 ann 已存在"),
        (admin.submit("/users", &[("name", "bo"), ("password", "short")]), "密码的长度须为 8"),
        (ann.submit("/users/password", &password), "当前密码不正确"),
        (admin.submit("/tokens", &[("user", "ann"), ("expires", "2020-01-01")]), "不能早于现在"),
        (admin.submit("/sources/retail/db/remove", &[]), "正在使用 retail/db"),
    ];
    for (page, words) in cases {
        assert!(page.status >= 400, "{words}");
        assert_has(&page.text, words);
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_operator_switches_to_chinese_before_signing_in_and_reruns_a_failure() {
    let daemon = night::with_a_failure();
    let browser = Browser::start(&daemon);
    browser.open("/instances?state=failed");
    browser.follow("#language button");
    assert_eq!(browser.texts("h1"), ["登录"]);
    browser.look("zh-sign-in");
    daemon.api().put("/users/admin/password", &json!({ "password": PASSWORD })).expect(204);
    browser.sign_in("admin", PASSWORD);
    assert_eq!(browser.texts("h1"), ["周期实例"]);
    assert_eq!(browser.texts("#list [data-row]"), ["dwd_refunds"]);
    browser.follow("#list [data-row]");
    browser.look("zh-instance");
    browser.follow("#rerun");
    assert_eq!(browser.texts(".confirm button"), ["重跑 1 个实例"]);
    browser.look("zh-rerun");
    browser.follow(".confirm button");
    browser.wait_for_text("#attempts [data-row]", "第 4 次运行");
    browser.wait_for_text("#heading .badge", "失败");

    let blocked =
        format!("/instances/retail/reports/morning/{}T00:00Z", chrono::Utc::now().date_naive());
    let pages = [
        ("overview", "/"),
        ("blocked", &blocked),
        ("task", "/tasks/retail/sales/dwd_orders"),
        ("graph", "/graph/retail/sales/dwd_refunds"),
        ("new-backfill", "/act/backfill"),
        ("backfill", "/actions/1"),
        ("source", "/sources/retail/db"),
    ];
    for (name, path) in pages {
        browser.open(path);
        browser.look(&format!("zh-{name}"));
    }
    let lists =
        "instances grid timeline tasks backfills dispatch sources users tokens channels audit";
    for name in lists.split(' ') {
        browser.open(&format!("/{name}"));
        browser.look(&format!("zh-{name}"));
    }
    browser.follow("#language button");
    assert_eq!(browser.texts("h1"), ["Audit log"]);
}
