//! The list of instances, and one instance.

use rota_protocol::Role::Viewer;
use serde_json::json;

use super::{card, page_of, rows, with_tasks};
use crate::support::{DAY, Daemon, Visitor, assert_has};

#[test]
fn the_list_filters_by_task_date_and_state_and_explains_a_wrong_filter() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let tasks = json!({
        "ods_a": { "sql": "select * from absent" }, "ods_b": {}, "dwd_a": { "depends_on": "ods_a" },
    });
    api.publish("shop/sales", &tasks);
    api.settle(api.act("backfill", "shop/sales/*", DAY));
    api.settle(api.act("backfill", "shop/sales/ods_b", "2025-03-11"));
    let visitor = daemon.visitor(&api);
    let cases: [(&str, &[&str]); 9] = [
        ("state=failed", &["ods_a"]),
        ("from=2025-03-10&sort=state", &["ods_a", "dwd_a", "ods_b", "ods_b"]),
        ("from=2025-03-10&sort=-task", &["ods_b", "ods_b", "ods_a", "dwd_a"]),
        ("from=2025-03-10&to=2025-03-10", &["dwd_a", "ods_a", "ods_b"]),
        ("from=20250311", &["ods_b"]),
        ("from=2025-03-10&task=_a", &["dwd_a", "ods_a"]),
        ("from=2025-03-10&task=ods*", &["ods_a", "ods_b", "ods_b"]),
        ("from=2025-03-10&state=failed,blocked", &["dwd_a", "ods_a"]),
        ("task=absent", &[]),
    ];
    for (query, expected) in cases {
        assert_eq!(rows(&visitor.get(&format!("/instances?{query}")).text), expected, "{query}");
    }
    let wrong = visitor.get("/instances?state=done&from=2025-02-30&sort=size");
    assert_eq!(wrong.status, 400);
    assert_has(&wrong.text, "“size” is not an order");
    assert_has(&wrong.text, "“done” is not a state");
    assert_has(&wrong.text, "“2025-02-30” is not a date");
}

#[test]
fn an_instance_offers_only_the_actions_that_apply_and_none_to_a_viewer() {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    let tasks =
        json!({ "load": { "sql": "select * from absent" }, "report": { "depends_on": "load" } });
    api.publish("shop/sales", &tasks);
    api.settle(api.act("backfill", "shop/sales/*", DAY));
    let offered = |visitor: &Visitor, task| {
        let page = visitor.get(&page_of(task));
        assert_eq!(page.status, 200);
        ["rerun", "kill", "mark-success"]
            .map(|action| page.text.contains(&format!("id=\"{action}\"")))
    };
    let operator = daemon.visitor(&api);
    assert_eq!(offered(&operator, "load"), [true, false, true]);
    assert_eq!(offered(&operator, "report"), [false, true, true]);
    let viewer = daemon.visitor(&daemon.add_user("ann", &[(Viewer, "shop")]));
    assert_eq!(offered(&viewer, "load"), [false; 3]);
}

#[test]
fn a_huge_log_opens_at_its_end_and_is_paged_both_ways() {
    let daemon = with_tasks(&json!({ "load": {} }));
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) \
        INSERT INTO log_lines (attempt_id, at, line) SELECT 1, 0, 'line ' || i FROM n";
    daemon.sql("DELETE FROM log_lines");
    daemon.sql(fill);
    let (visitor, mut path) = (daemon.visitor(&daemon.api()), page_of("load"));
    let steps = [
        (49_801, "Earlier lines"),
        (49_601, "From the start"),
        (1, "Later lines"),
        (201, "To the end"),
        (49_801, "Earlier lines"),
    ];
    for (first, next) in steps {
        let page = visitor.get(&path);
        let lines = card(&page, "log").split(">line ").skip(1);
        let numbers = lines.map(|rest| rest.split('<').next().unwrap().parse::<u32>().unwrap());
        assert_eq!(Vec::from_iter(numbers), Vec::from_iter(first..first + 200));
        let (_, link) = page.text.split(next).next().unwrap().rsplit_once("href=\"").unwrap();
        path = link.split('#').next().unwrap().replace("&amp;", "&");
    }
}
