//! Tasks and projects as the format `m001_initial` stored them.

use serde_json::json;

use super::*;
use crate::support::DAY;

#[test]
fn stored_tasks_are_analysed_at_the_start_and_take_the_next_environment() {
    let mut daemon = Daemon::with_tenant("shop");
    let sql = "insert into t select count(*) from t";
    let tasks = json!({ "total": { "sql": sql }, "stated": { "sql": sql.replace(" t", " u"), "cross_cycle": "none" } });
    write(&daemon, "p", "", &format!("environments: {{live: {{}}}}\ntasks: {tasks}"));
    run(&daemon, "apply p --adopt --yes").expect(0);
    daemon.kill();
    daemon.sql("UPDATE projects SET environment = NULL");
    match daemon.postgres {
        None => {
            daemon.sql("UPDATE tasks SET compiled = json_remove(compiled, '$.derived', '$.hints')")
        }
        Some(_) => {
            daemon.sql("UPDATE tasks SET compiled = (compiled::jsonb - 'derived' - 'hints')::text")
        }
    };
    daemon.restart();

    let mode = |task: &str| {
        let path = format!("/tenants/shop/projects/p/tasks/{task}/instances/{DAY}T00:00");
        daemon.api().get(&path).expect(200)["cross_cycle"].take()
    };
    assert_eq!([mode("total"), mode("stated")], ["self_success", "none"]);
    assert_has(&run(&daemon, "apply p --env live").expect(0).stdout, "no changes");
    assert_has(&run(&daemon, "apply p --yes").expect(1).stderr, "`live`");
}
