//! Drafts, and how they and the project's files keep out of each other's way.

use rota_protocol::Role::Developer;
use serde_json::json;

use super::{Form, PROJECT, confirm, publish, unescaped};
use crate::console::card;
use crate::support::{Daemon, Output, Visitor, assert_has, write_project};

const SETTINGS: &str = "tenant: shop\nproject: sales\ndefaults: {source: db, schedule: manual}\n";

fn apply(daemon: &Daemon, definitions: &str, options: &[&str]) -> Output {
    write_project(daemon.folder(), "sales", &[("rota.yaml", &format!("{SETTINGS}{definitions}"))]);
    daemon.run(&[&["apply", "sales", "--yes"], options].concat())
}

fn with_files(definitions: &str) -> (Daemon, Visitor) {
    let daemon = Daemon::with_tenant("shop");
    apply(&daemon, definitions, &[]).expect(0);
    let ann = daemon.visitor(&daemon.add_user("ann", &[(Developer, "shop/sales")]));
    (daemon, ann)
}

#[test]
fn a_draft_outlasts_its_session_and_the_daemon_and_is_its_authors_alone() {
    let mut daemon = Daemon::with_tenant("shop");
    apply(&daemon, "tasks: {load: {sql: select 1}}", &[]).expect(0);
    let [ann, bob] = ["ann", "bob"].map(|name| daemon.add_user(name, &[(Developer, "shop")]));
    Form::open(&daemon.visitor(&ann), "tasks/load", "script").send(&[("sql", "select 2")]);
    daemon.restart();

    let (ann, bob) = (daemon.visitor(&ann), daemon.visitor(&bob));
    let sql = |visitor| Form::open(visitor, "tasks/load", "script").document()["sql"].take();
    assert_eq!((sql(&ann), sql(&bob)), (json!("select 2"), json!("select 1")));
    assert_eq!(daemon.api().get(&format!("{PROJECT}/tasks/load")).expect(200)["sql"], "select 1");
    ann.submit("/edit/shop/sales/tasks/load/discard", &[]);
    assert_eq!(sql(&ann), "select 1");

    Form::open(&ann, "tasks/load", "script").send(&[("sql", "select 3")]);
    assert_eq!(daemon.api().delete("/users/ann").status, 204);
}

#[test]
fn the_console_does_not_undo_what_was_applied_while_its_form_was_open() {
    let (daemon, ann) = with_files("tasks: {load: {sql: select 1}}");
    let form = Form::open(&ann, "tasks/load", "basics");
    assert_has(&form.page.text, "published this from files");
    apply(&daemon, "tasks: {load: {sql: select 2}}", &[]).expect(0);
    form.send(&[("title", "Load")]);

    let plan = ann.get("/publish/shop/sales");
    assert!(!plan.text.contains("fingerprint"), "{}", plan.text);
    let page = Form::open(&ann, "tasks/load", "basics").page;
    assert_has(&unescaped(card(&page, "overtaken")), "+sql: \"select 2\"");
    ann.submit("/edit/shop/sales/tasks/load/update", &[]);
    publish(&ann, "tasks/load");
    let both = json!({ "sql": "select 2", "title": "Load" });
    assert_eq!(daemon.api().get(&format!("{PROJECT}/tasks/load")).expect(200), both);
    assert_has(&ann.get("/publish/shop/sales").text, "Nothing to publish");
}

#[test]
fn only_the_plan_that_was_shown_is_published() {
    let (daemon, ann) = with_files("tasks: {load: {sql: select 1}}");
    Form::open(&ann, "tasks/load", "script").send(&[("sql", "select 2")]);
    let plan = ann.get("/publish/shop/sales");
    assert_has(&unescaped(card(&plan, "plan")), "+sql: \"select 2\"");
    Form::open(&ann, "tasks/load", "script").send(&[("sql", "select 3")]);
    let again = confirm(&ann, &plan, &["tasks/load"]);
    assert_eq!(again.status, 409);

    apply(&daemon, "tasks: {load: {sql: select 1}, other: {}}", &[]).expect(0);
    let last = confirm(&ann, &again, &["tasks/load"]);
    assert_eq!(last.status, 409);
    assert_eq!(daemon.api().get(&format!("{PROJECT}/tasks/load")).expect(200)["sql"], "select 1");
    assert_eq!(confirm(&ann, &last, &["tasks/load"]).status, 303);
    assert_eq!(daemon.api().get(&format!("{PROJECT}/tasks/load")).expect(200)["sql"], "select 3");
}

#[test]
fn apply_does_not_undo_an_edit_an_addition_or_a_removal_in_the_console_unless_told_to() {
    let files = "tasks: {load: {sql: select 1}, old: {}}";
    let (daemon, ann) = with_files(files);
    Form::open(&ann, "tasks/load", "script").send(&[("sql", "select 2")]);
    publish(&ann, "tasks/load");
    ann.submit("/projects/shop/sales", &[("shape", "task"), ("name", "new")]);
    publish(&ann, "tasks/new");
    ann.submit("/edit/shop/sales/tasks/old/unpublish", &[("version", "1")]);
    let before = daemon.api().get(PROJECT).expect(200);
    assert_eq!(before["tasks"], json!({ "load": { "sql": "select 2" }, "new": {} }));

    let refused = apply(&daemon, files, &["--prune"]).expect(1);
    assert_has(&refused.stderr, "in the console to tasks.load, tasks.new, tasks.old");
    assert_eq!(daemon.api().get(PROJECT).expect(200), before);
    // Files that have the same edits undo nothing.
    apply(&daemon, "tasks: {load: {sql: select 2}, more: {}}", &[]).expect(0);

    assert_has(&apply(&daemon, files, &["--overwrite"]).expect(0).stdout, "undoes what ann did");
    assert_eq!(daemon.api().get(&format!("{PROJECT}/tasks/load")).expect(200)["sql"], "select 1");
}

#[test]
fn unpublishing_names_the_dependants_in_its_way() {
    let (daemon, ann) = with_files(
        "tasks: {load: {}}\ntables: {orders: {}}\nmodels: {m: {fact: orders, measures: {a: a}}}\n\
         indicators: {gmv: {model: m, agg: sum, of: a}, one: {atomic: gmv}, two: {atomic: gmv}}",
    );
    daemon.api().publish("shop/stock", &json!({ "count": { "depends_on": "sales/load" } }));
    let page = ann.get("/edit/shop/sales/indicators/gmv/unpublish");
    for name in ["one", "two"] {
        assert_has(card(&page, "dependants"), &format!("/edit/shop/sales/indicators/{name}"));
    }
    assert_has(
        card(&ann.get("/edit/shop/sales/tasks/load/unpublish"), "dependants"),
        "shop/stock/count",
    );
    let unpublish = |name: &str| {
        ann.submit(&format!("/edit/shop/sales/{name}/unpublish"), &[("version", "1")]).status
    };
    assert_eq!(["indicators/gmv", "tasks/load"].map(unpublish), [409; 2]);
    assert_eq!(["indicators/one", "indicators/two", "indicators/gmv"].map(unpublish), [303; 3]);
    assert_eq!(daemon.api().get(PROJECT).expect(200).get("indicators"), None);

    // Each is a draft now, and one brings back what it rests on.
    let plan = ann.get("/publish/shop/sales?only=indicators/one");
    assert_eq!(card(&plan, "plan").matches(">New<").count(), 2);
}
