use super::*;

const PROJECT: &str = "\
tenant: shop
project: f
defaults: {source: db, schedule: daily, derive_edges: true, params: {db: prod}}
environments:
  dev: {project: f_dev, params: {db: dev}, defaults: {source: scratch}}
  test: {defaults: {source: scratch}}
  mapped: {project: f_mapped, sources: {db: scratch}}
  careless: {project: f_careless, defaults: {source: scratch}}
  mistyped: {project: f_mistyped, sources: {bd: scratch}}
tasks:
  plain: {sql: 'insert into ${db}.t values (1)'}
  pinned: {source: db, params: {db: prod}, sql: 'insert into ${db}.u select * from prod.t'}
";

fn published() -> Daemon {
    let daemon = Daemon::with_tenant("shop");
    run(&daemon, "source add shop/scratch --engine embedded").expect(0);
    write_project(daemon.folder(), "f", &[("rota.yaml", PROJECT)]);
    run(&daemon, "apply f --yes").expect(0);
    daemon
}

/// Its source, and its first three words.
fn target(daemon: &Daemon, task: &str) -> String {
    let preview = run(daemon, &format!("preview shop/{task} --date 2026-12-20 --json")).json();
    let table = preview["statements"][0].as_str().unwrap().split(' ').nth(2).unwrap().to_owned();
    format!("{} {table}", preview["source"].as_str().unwrap())
}

#[test]
fn an_environments_params_and_sources_reach_every_task() {
    let daemon = published();
    let plan = run(&daemon, "apply f --env dev --yes --json").json();
    assert_eq!(plan["edges"], serde_json::json!([]), "an edge would cross to production");
    assert_eq!(target(&daemon, "f_dev/plain"), "shop/scratch dev.t");
    assert_eq!(target(&daemon, "f_dev/pinned"), "shop/db dev.u");
    run(&daemon, "apply f --env mapped --yes").expect(0);
    assert_eq!(target(&daemon, "f_mapped/pinned"), "shop/scratch prod.u");
    assert_has(
        &run(&daemon, "apply f --env mistyped --yes").expect(1).stderr,
        "uses no source `bd`",
    );
}

#[test]
fn an_environment_may_not_write_its_originals_tables() {
    let refusal = run(&published(), "apply f --env careless --yes").expect(1).stderr;
    assert_has_all(
        &refusal,
        &["tasks.pinned", "would write prod.u on shop/db, as shop/f/pinned does", "`sources`"],
    );
}

#[test]
fn nor_through_another_spelling_of_the_server_or_by_dropping_the_schema() {
    let daemon = Daemon::with_tenant("shop");
    // Nothing connects to them, since nothing runs.
    for source in
        ["a --url postgres://127.0.0.1:9/dw", "b --url postgresql://localhost:9 --catalog dw"]
    {
        run(&daemon, &format!("source add shop/{source} --engine postgres --user u")).expect(0);
    }
    let rest = "environments:
  alias: {project: p_alias, sources: {a: b}}
  dev: {project: p_dev, params: {db: dev}}
tasks:
  load: {source: a, params: {db: prod}, sql: 'truncate ${db}.t'}";
    write(&daemon, "p", "end: 2025-12-31", rest);
    run(&daemon, "apply p --yes").expect(0);
    let reset = "reset: {source: a, sql: 'drop schema if exists prod cascade'}";
    write(&daemon, "p", "end: 2025-12-31", &format!("{rest}\n  {reset}"));
    for (environment, task) in [("alias", "tasks.load"), ("dev", "tasks.reset")] {
        let refusal = run(&daemon, &format!("apply p --env {environment} --yes")).expect(1).stderr;
        assert_has_all(&refusal, &[task, "would write prod.t"]);
    }
}

#[test]
fn a_project_keeps_its_environment_unless_the_change_is_meant() {
    let mut daemon = published();
    assert_has(&run(&daemon, "apply f --env test --yes").expect(1).stderr, "--change-env");
    assert_eq!(target(&daemon, "f/plain"), "shop/db prod.t");
    run(&daemon, "apply f --env test --change-env --yes").expect(0);
    daemon.kill();
    daemon.restart();
    assert_has(&run(&daemon, "apply f --yes").expect(1).stderr, "add --env test");
    assert_eq!(target(&daemon, "f/plain"), "shop/scratch prod.t");
    // What is exported through the API goes back in as it is.
    let (api, path) = (daemon.api(), "/tenants/shop/projects/f");
    api.put(path, &api.get(path).expect(200)).expect(200);
}
