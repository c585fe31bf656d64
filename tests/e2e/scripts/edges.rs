use rota_protocol::Role;
use serde_json::{Value, json};

use super::*;
use crate::support::DAY;

const LOAD: &str = "create table if not exists ods.x (ds, n); delete from ods.x where ds = '${bizdate}'; insert into ods.x values ('${bizdate}', 1)";
const DERIVE: &str = "derive_edges: true";

fn tasks(tasks: &Value) -> String {
    format!("tasks: {tasks}")
}

/// Applies the project, and returns the derived edges that came and went.
#[track_caller]
fn apply(daemon: &Daemon, project: &str) -> Vec<String> {
    let plan = run(daemon, &format!("apply {project} --prune --yes --json")).json();
    let show = |edge: &Value| {
        let [change, task, upstream, matching] =
            ["change", "task", "upstream", "matching"].map(|key| edge[key].as_str().unwrap());
        format!("{change} {task} < {upstream} {matching}").replace("shop/", "").trim().to_owned()
    };
    plan["edges"].as_array().unwrap().iter().map(show).collect()
}

fn reader(condition: &str) -> Value {
    json!({ "sql": format!("select * from ods.x where {condition}") })
}

#[test]
fn a_writer_gives_edges_to_its_readers_in_other_projects_and_takes_them_away() {
    let mut daemon = Daemon::with_tenant("shop");
    let readers = json!({
        "day": reader("ds = '${bizdate}'"),
        "prev": reader("ds = '${prev}'"),
        "total": reader("ds <= '${bizdate}'"),
        "week": reader("ds between '${week_ago}' and '${bizdate}'"),
    });
    write(&daemon, "r", DERIVE, &tasks(&readers));
    assert!(apply(&daemon, "r").is_empty());
    let others = json!({
        "by_hand": { "sql": LOAD, "schedule": "manual" },
        "elsewhere": { "sql": LOAD, "source": "other" },
        "tidy": { "sql": "delete from ods.x where ds < '${week_ago}'" },
    });
    run(&daemon, "source add shop/other --engine embedded").expect(0);
    write(&daemon, "others", "", &tasks(&others));
    assert!(apply(&daemon, "others").is_empty());

    write(&daemon, "w", "start: 2025-03-09", &tasks(&json!({ "load": { "sql": LOAD } })));
    assert_has_all(
        &run(&daemon, "plan w").expect(0).stdout,
        &["+ shop/r/week waits for shop/w/load  (ods.x, window: 7d)", "\n  shop/r/day\n"],
    );
    let edges = [
        "r/day < w/load",
        "r/prev < w/load back: 1",
        "r/total < w/load window: td",
        "r/week < w/load window: 7d",
    ];
    assert_eq!(apply(&daemon, "w"), edges.map(|edge| format!("added {edge}")));
    daemon.kill();
    daemon.restart();
    assert_has(&run(&daemon, "plan r").expect(0).stdout, "no changes");
    let done =
        run(&daemon, &format!("backfill shop/r/week --date {DAY} --upstream --yes --wait --json"))
            .json();
    assert_eq!(done["changed"], 3);

    write(&daemon, "w", "", "");
    assert_eq!(apply(&daemon, "w"), edges.map(|edge| format!("removed {edge}")));
}

#[test]
fn a_writer_that_has_ended_holds_nothing_up() {
    let daemon = Daemon::with_tenant("shop");
    let all = json!({
        "old": { "sql": LOAD, "end": "2025-03-09" },
        "new": { "sql": LOAD, "start": DAY },
        "read": reader("ds between '${prev}' and '${bizdate}'"),
    });
    write(&daemon, "p", DERIVE, &tasks(&all));
    assert_eq!(apply(&daemon, "p").len(), 2);
    let done =
        run(&daemon, &format!("backfill shop/p/read --date {DAY} --upstream --yes --wait --json"))
            .json();
    assert_eq!(done["progress"]["states"], json!({ "success": 3 }));
}

#[test]
fn an_edge_that_would_close_a_cycle_is_left_out_until_the_cycle_is_gone() {
    let daemon = Daemon::with_tenant("shop");
    let copy =
        |to: &str, from: &str| json!({ "sql": format!("insert into {to} select * from {from}") });
    write(&daemon, "a", DERIVE, &tasks(&json!({ "t": copy("x", "y") })));
    write(&daemon, "b", DERIVE, &tasks(&json!({ "t": copy("y", "z") })));
    apply(&daemon, "b");
    assert_eq!(apply(&daemon, "a"), ["added a/t < b/t"]);

    // A written edge wins over the one that was there.
    write(
        &daemon,
        "b",
        DERIVE,
        &tasks(&json!({ "t": { "sql": "insert into y values (1)", "depends_on": "a/t" } })),
    );
    assert_has_all(
        &run(&daemon, "plan b").expect(0).stderr,
        &["shop/a/t: it reads main.y", "would close a cycle"],
    );
    assert_eq!(apply(&daemon, "b"), ["removed a/t < b/t"]);
    write(&daemon, "b", DERIVE, &tasks(&json!({ "t": copy("y", "z") })));
    assert_eq!(apply(&daemon, "b"), ["added a/t < b/t"]);

    write(&daemon, "b", DERIVE, &tasks(&json!({ "t": copy("y", "x") })));
    assert_has(&run(&daemon, "check a b").expect(0).stderr, "would close a cycle");
    assert!(apply(&daemon, "b").is_empty());
}

#[test]
fn without_derived_edges_check_and_plan_say_what_is_not_waited_for() {
    let daemon = Daemon::with_tenant("shop");
    let week = "select * from ods.x where ds >= date_sub('${bizdate_iso}', 6)";
    let all = json!({
        "load": { "sql": LOAD },
        "gate": { "depends_on": "load" },
        "through": { "sql": "select * from ods.x", "depends_on": "gate" },
        "wide": { "sql": week, "depends_on": [{ "task": "load", "window": "30d" }] },
        "narrow": { "sql": week, "depends_on": "load" },
        "loose": { "sql": week },
    });
    write(&daemon, "p", "", &tasks(&all));
    for command in ["check p", "plan p --adopt"] {
        let said = run(&daemon, command).expect(0).stderr;
        assert_has_all(
            &said,
            &[
                "loose: it reads ods.x but does not wait for shop/p/load",
                "narrow: it reads dates of ods.x",
                "`window: 7d`",
            ],
        );
        assert_eq!(said.lines().count(), 2, "{said}");
    }
    assert!(apply(&daemon, "p").is_empty());
}

#[test]
fn views_declared_tables_and_models_are_in_the_same_lineage() {
    let daemon = Daemon::with_tenant("shop");
    let all = json!({
        "load": { "sql": LOAD },
        "view": { "sql": "create view if not exists ods.v as select * from ods.x", "schedule": "manual" },
        "sync": { "external": true, "writes": ["ODS.crm"] },
        "read": { "sql": "select * from ods.v, ods.crm, dws.total" },
    });
    let model = "results: dws
tables: {x: {name: ods.x, kind: incremental, partition: {column: ds, format: yyyyMMdd}}}
models: {m: {fact: x, measures: {n: x.n}, time: {day: {column: x.ds}}}}
indicators: {n: {model: m, agg: sum, of: n}, total: {atomic: n, period: 7d}}";
    write(&daemon, "p", DERIVE, &format!("{}\n{model}", tasks(&all)));
    let expected = [
        "p/read < p/load",
        "p/read < p/sync",
        "p/read < p/total",
        "p/total < p/load window: 7d",
        "p/view < p/load",
    ];
    assert_eq!(apply(&daemon, "p"), expected.map(|edge| format!("added {edge}")));
    let lineage = run(&daemon, "lineage p --json").json();
    assert_eq!(lineage[0], json!({ "task": "shop/p/load", "reads": [], "writes": ["ods.x"] }));
    assert_eq!(
        lineage[3],
        json!({ "task": "shop/p/total", "reads": ["ods.x"], "writes": ["dws.total"] })
    );
}

#[test]
fn a_sources_default_schema_decides_which_table_a_name_means() {
    let daemon = Daemon::with_tenant("shop");
    // Nothing connects to it, since nothing runs.
    let source = "shop/lake --url http://127.0.0.1:9 --catalog hive";
    run(&daemon, &format!("source add {source} --engine trino --schema dwd")).expect(0);
    let all = json!({ "load": { "sql": "insert into hive.ods.x values (1)", "source": "lake" }, "read": { "sql": "select * from x", "source": "lake" } });
    write(&daemon, "p", "derive_edges: true, end: 2025-12-31", &tasks(&all));
    assert!(apply(&daemon, "p").is_empty());
    run(&daemon, &format!("source update {source} --schema ods")).expect(0);
    assert_has(
        &run(&daemon, &format!("backfill shop/p/read --date {DAY} --dry-run")).expect(1).stderr,
        "shop/p/load",
    );
}

#[test]
fn a_plan_names_no_task_that_its_author_may_not_see() {
    let daemon = Daemon::with_tenant("shop");
    write(&daemon, "secret", "", &tasks(&json!({ "payroll": { "sql": LOAD } })));
    run(&daemon, "apply secret --adopt --yes").expect(0);
    let author = daemon.add_user("ann", &[(Role::Developer, "shop/open")]);
    for derives in [false, true] {
        let defaults = json!({ "source": "db", "schedule": "daily", "derive_edges": derives });
        let bundle =
            json!({ "settings": { "defaults": defaults }, "tasks": { "t": reader("n > 0") } });
        let plan =
            author.put("/tenants/shop/projects/open?dry_run=true", &bundle).expect(200).to_string();
        assert!(plan.contains("ods.x") && !plan.contains("payroll"), "{plan}");
    }
}

#[test]
fn holding_back_the_writer_of_a_staging_table_needs_a_role_on_its_project() {
    let daemon = Daemon::with_tenant("shop");
    let fill = json!({ "fill": { "sql": "insert into stage select * from s" } });
    write(&daemon, "secret", "", &tasks(&fill));
    run(&daemon, "apply secret --adopt --yes").expect(0);
    let author = daemon.add_user("ann", &[(Role::Developer, "shop/open")]);
    let defaults = json!({ "source": "db", "schedule": "daily", "derive_edges": true });
    for (rest, status) in [("", 200), ("delete from stage", 403)] {
        let sql = format!("insert into t select * from stage; {rest}");
        let bundle =
            json!({ "settings": { "defaults": defaults }, "tasks": { "t": { "sql": sql } } });
        author.put("/tenants/shop/projects/open?dry_run=true", &bundle).expect(status);
    }
}
