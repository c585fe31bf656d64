//! The overview, the grid, the timeline, graphs and tasks.

use rota_protocol::Role::Viewer;
use serde_json::json;

use super::{card, rows, with_tasks};
use crate::support::{DAY, Daemon, assert_has};

/// When the slots of `DAY` are due.
const MIDNIGHT_MS: i64 = 1_741_651_200_000;

/// Makes a task's attempts look as if they had run between these minutes after their slots.
fn pretend(daemon: &Daemon, task: &str, started: i64, finished: i64) {
    daemon.sql(&format!(
        "UPDATE attempts SET started_at = (slot + {started} * 60) * 1000, \
         finished_at = (slot + {finished} * 60) * 1000 \
         WHERE task_id = (SELECT id FROM tasks WHERE name = 'shop/sales/{task}')"
    ));
}

#[test]
fn the_overview_ranks_root_failures_of_any_date_by_what_they_block() {
    let broken = json!({ "sql": "select * from absent" });
    let daemon = with_tasks(&json!({
        "lone": broken, "wide": broken, "a": { "depends_on": "wide" }, "b": { "depends_on": "a" },
    }));
    let visitor = daemon.visitor(&daemon.api());
    let page = visitor.get("/");
    assert_eq!(rows(card(&page, "roots")), ["wide", "lone"]);
    assert_has(card(&page, "verdict"), "2 root causes to clear");
    assert_has(card(&page, "roots"), "Blocks 2 instances");
    assert_has(card(&visitor.get("/?date=2025-03-09"), "verdict"), "no instances");
    for page in ["/", "/grid", "/timeline", "/tasks"] {
        let wrong = visitor.get(&format!("{page}?date=soon&page=0"));
        assert_eq!(wrong.status, 400);
        assert_has(&wrong.text, "“soon” is not a date");
        assert_has(&wrong.text, "“0” is not a page");
        for date in ["1970-01-01", "2199-12-31"] {
            assert_eq!(visitor.get(&format!("{page}?date={date}&page=65535")).status, 200);
        }
    }
}

#[test]
fn the_overview_draws_a_day_over_the_usual_one() {
    let daemon = with_tasks(&json!({ "early": {}, "late": {} }));
    let (api, visitor) = (daemon.api(), daemon.visitor(&daemon.api()));
    let next_day = || visitor.get("/?date=2025-03-11");
    api.settle(api.act("backfill", "shop/sales/*", "2025-03-11"));
    assert_has(card(&next_day(), "progress"), "No usual day yet");
    pretend(&daemon, "early", 0, 7);
    pretend(&daemon, "late", 0, 17);
    // Steps last five minutes, and the drawing counts down from the total.
    let page = next_day();
    assert_has(card(&page, "progress"), "A usual day");
    assert_eq!(card(&page, "progress").matches("M0 2L1 2L2 1L3 1L4 0L5 0").count(), 3);
}

#[test]
fn the_timeline_tells_queueing_from_waiting_and_finds_the_critical_path() {
    let daemon = with_tasks(
        &json!({ "quick": {}, "slow": {}, "join": { "depends_on": ["quick", "slow"] } }),
    );
    daemon.sql(&format!("UPDATE operations SET at = {MIDNIGHT_MS}"));
    pretend(&daemon, "slow", 1, 40);
    pretend(&daemon, "quick", 2, 5);
    pretend(&daemon, "join", 47, 60);
    let visitor = daemon.visitor(&daemon.api());
    let page = visitor.get(&format!("/timeline?date={DAY}"));
    assert_eq!(rows(card(&page, "path")), ["slow", "join"]);
    assert_eq!(rows(card(&page, "timeline")), ["slow", "quick", "join"]);
    let join = [
        "Waited · 2025-03-11 00:00:00 +00:00 · 40 min 00 s",
        "Queued · 2025-03-11 00:40:00 +00:00 · 7 min 00 s",
        "Success · 2025-03-11 00:47:00 +00:00 · 13 min 00 s",
    ];
    join.into_iter().for_each(|part| assert_has(card(&page, "path"), part));

    let longest_first = visitor.get(&format!("/instances?from={DAY}&to={DAY}&sort=-duration"));
    assert_eq!(rows(&longest_first.text), ["slow", "join", "quick"]);
}

#[test]
fn a_backfilled_instance_has_queued_since_its_backfill_and_not_since_its_slot() {
    let daemon = with_tasks(&json!({ "load": {} }));
    let page = daemon.visitor(&daemon.api()).get(&format!("/timeline?date={DAY}"));
    assert_has(&page.text, "Queued · ");
    assert!(!page.text.contains("Queued · 2025-03-11"));
}

#[test]
fn the_grid_shows_each_dates_state_and_can_keep_to_trouble() {
    let daemon = with_tasks(&json!({ "bad": { "sql": "select * from absent" }, "good": {} }));
    let visitor = daemon.visitor(&daemon.api());
    let page = visitor.get("/grid?date=2025-03-12");
    assert_has(&page.text, "2025-03-10: Failed");
    assert_has(&page.text, "2025-03-10: Success");
    let troubled = visitor.get("/grid?date=2025-03-12&trouble=true");
    assert!(troubled.text.contains("sales/bad") && !troubled.text.contains("sales/good"));
}

#[test]
fn a_graph_is_bounded_marks_its_kinds_of_edge_and_shows_only_the_name_of_a_far_side() {
    let daemon = with_tasks(
        &json!({ "origin": {}, "rates": { "title": "SECRET", "depends_on": "origin" } }),
    );
    daemon.add_tenant("bank");
    let mut tasks =
        json!({ "hub": { "depends_on": "shop/sales/rates", "cross_cycle": "self_success" } });
    for number in 0..150 {
        tasks[format!("reader{number}")] = json!({ "depends_on": "hub" });
    }
    daemon.api().publish("bank/tax", &tasks);
    let visitor = daemon.visitor(&daemon.add_user("ann", &[(Viewer, "bank")]));
    let nodes = |text: &str| text.matches("class=\"node ").count();
    let page = visitor.get("/graph/bank/tax/hub").text;
    assert_eq!(nodes(&page), 1 + 1 + 8);
    for part in ["shop/sales/rates", "class=\"edge tenant\"", "class=\"edge cycle\"", "+142"] {
        assert_has(&page, part);
    }
    let opened = "&down=bank/tax/hub".repeat(5);
    let full = visitor.get(&format!("/graph/bank/tax/hub?up=shop/sales/rates{opened}")).text;
    assert_eq!(nodes(&full), 100);
    assert_has(&full, "The graph is full");
    for hidden in ["SECRET", "sales/origin", "href=\"/tasks/shop"] {
        assert!(!full.contains(hidden), "{hidden}");
    }
}

#[test]
fn a_task_shows_its_coming_slots_and_what_each_version_changed() {
    let daemon = with_tasks(&json!({ "load": { "sql": "select 1" } }));
    let weekly = json!({ "every": "week", "days": ["mon"], "at": "02:30" });
    let load = json!({ "sql": "select 2", "schedule": weekly, "start": "2100-01-01", "end": "2100-01-14" });
    daemon.api().publish("shop/sales", &json!({ "load": load }));
    let visitor = daemon.visitor(&daemon.api());
    let page = visitor.get("/tasks/shop/sales/load");
    // The year 2100 begins on a Friday.
    let slots = card(&page, "coming").split("datetime=\"").skip(1).map(|rest| &rest[..16]);
    assert_eq!(Vec::from_iter(slots), ["2100-01-04T02:30", "2100-01-11T02:30"]);
    assert_has(card(&page, "changes"), "-sql: \"select 1\"");
    assert_has(card(&page, "trend"), "The latest: 1 attempt");
    assert_has(card(&visitor.get("/tasks/shop/sales/load?version=1"), "definition"), "select 1");
}
