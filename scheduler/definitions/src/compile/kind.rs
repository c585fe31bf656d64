//! What makes a task succeed: its SQL, another system's report, or a row.

use rota_core::sql::{Script, StatementKind};
use rota_core::{CrossCycle, Retry, TaskKind, TaskSpec};

use crate::read::{Field, Keys, Object};

const READY_KEYS: Keys = Keys::only(&[&["sql", "every"]]);
const DEFAULT_EVERY_SECS: u32 = 300;
/// These steer attempts, which an external task never has.
const NOT_FOR_EXTERNAL: &[&str] = &[
    "sql",
    "ready",
    "depends_on",
    "cross_cycle",
    "priority",
    "retry",
    "timeout",
    "idempotent",
    "derive_edges",
    "checks",
    "lifecycle",
    "lookback",
    "storage",
];

pub(super) fn is_external(task: &Object) -> bool {
    let is_external = task.get("external").and_then(|field| field.boolean()) == Some(true);
    // Its source says only where the tables that it names are.
    let names_tables = task.get("reads").or(task.get("writes")).is_some();
    let keys = NOT_FOR_EXTERNAL.iter().chain((!names_tables).then_some(&"source"));
    for field in keys.filter_map(|key| task.get(key)).filter(|_| is_external) {
        field.report("another system runs an external task, so this has no effect: remove it");
    }
    is_external
}

/// The kind, and the field that holds its SQL.
pub(super) fn read<'a>(task: &Object<'a>) -> (TaskKind, Option<Field<'a>>) {
    if is_external(task) {
        return (TaskKind::External, None);
    }
    let Some(ready) = task.written("ready") else { return (TaskKind::Run, task.written("sql")) };
    if let Some(sql) = task.written("sql") {
        sql.report("a `ready` task only waits: move this SQL to a task that depends on it");
    }
    let ready = ready.object(&READY_KEYS);
    let every = ready.as_ref().and_then(|ready| ready.get("every"));
    let every_secs = every.and_then(|every| every.duration_secs(1..=Retry::MAX_INTERVAL_SECS));
    let sql = ready.and_then(|ready| ready.require("sql", "select 1 from ods.crm limit 1"));
    (TaskKind::Ready { every_secs: every_secs.unwrap_or(DEFAULT_EVERY_SECS) }, sql)
}

/// A `ready` query is sent again and again, so it must not write.
pub(super) fn check_query(script: &Script, field: &Field) {
    let kinds: Vec<StatementKind> = script.kinds().collect();
    let is_harmless =
        |kind: &StatementKind| matches!(kind, StatementKind::Read | StatementKind::Session);
    if kinds.last() != Some(&StatementKind::Read) || !kinds.iter().all(is_harmless) {
        field.report("a `ready` task's SQL is repeated until it returns a row: make it a query that writes nothing");
    }
}

/// Drops what an external task took from `defaults`.
pub(super) fn without_attempts(spec: TaskSpec) -> TaskSpec {
    match spec.kind {
        TaskKind::External => {
            TaskSpec { source: None, edges: Vec::new(), cross_cycle: CrossCycle::None, ..spec }
        }
        _ => spec,
    }
}
