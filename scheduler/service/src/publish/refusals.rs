//! Putting the scheduler's refusals into words, each at the definition that it is about.

use rota_core::{NeedKind, ProjectName, Refusal, TaskName};
use rota_definitions::Problem;

use crate::time::minute;

const MAX_NAMED: usize = 50;

/// Tasks that `may_name` rejects are mentioned without their names.
pub(crate) fn explain(
    refusal: Refusal,
    project: &ProjectName,
    may_name: &dyn Fn(&TaskName) -> bool,
) -> Problem {
    let named = |name: &TaskName| {
        if may_name(name) { name.to_string() } else { "a task that you may not see".into() }
    };
    let at = |task: &TaskName, rest: &[&str]| {
        ["tasks", task.short()].iter().chain(rest).map(|&part| part.to_owned()).collect::<Vec<_>>()
    };
    let own = |ring: &[&TaskName]| ring.iter().position(|name| name.is_in(project)).unwrap_or(0);
    match refusal {
        Refusal::UnknownUpstream { task, edge, upstream } => {
            let way_out = match upstream.is_in(project) {
                true => "define it, or correct the name".to_owned(),
                false => format!("publish it first, or ask for a role on {}", upstream.project()),
            };
            Problem::new(
                at(&task, &["depends_on", &edge.to_string()]),
                format!("there is no task {upstream} to depend on; {way_out}"),
            )
        }
        Refusal::UnknownSource { task, source } => Problem::new(
            at(&task, &["source"]),
            format!(
                "there is no source {source}; the server's administrator adds it with `rota source add {source}`"
            ),
        ),
        Refusal::StillNeeded { task, by } => {
            let by = listed(by.iter().map(named).collect(), ", ");
            Problem::new(
                at(&task, &[]),
                format!("{task} cannot be removed while other tasks depend on it: {by}"),
            )
        }
        Refusal::StillRunning { task } => Problem::new(
            at(&task, &[]),
            format!("{task} cannot be removed while it runs; let it end, or kill it"),
        ),
        Refusal::KeepsOnlyCopy { task, table } => Problem::new(
            at(&task, &[]),
            format!(
                "{task} cannot be removed while {table} holds the only copy of rows that it moved; rerun it, or mark it successful"
            ),
        ),
        Refusal::Cycle(mut ring) => {
            let first = own(&ring.iter().collect::<Vec<_>>());
            ring.rotate_left(first);
            let names = listed(ring.iter().chain(&ring[..1]).map(named).collect(), " -> ");
            let message = format!(
                "these tasks depend on each other in a cycle: {names}. Remove an edge, or give one `back: 1`"
            );
            Problem::new(at(&ring[0], &["depends_on"]), message)
        }
        Refusal::Deadlock(mut ring) => {
            let first = own(&ring.iter().map(|step| &step.task).collect::<Vec<_>>());
            ring.rotate_left(first);
            let steps = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(step, next)| {
                let how = match step.kind {
                    NeedKind::Upstream => "its upstream",
                    NeedKind::Turn => "its turn after",
                    NeedKind::Own => "its own earlier run,",
                    NeedKind::Downstream => "the previous cycle of its downstream",
                };
                let [from, to] = [step, next].map(|own| {
                    format!("{} at {}", named(&own.task), minute(&own.scheduled.fixed_offset()))
                });
                format!("{from} waits for {how} {to}")
            });
            let message = format!(
                "these instances would wait for each other for ever:\n  {}\nChange a cross-cycle mode, a schedule or an edge's `match`",
                listed(steps.collect(), "\n  ")
            );
            Problem::new(at(&ring[0].task, &[]), message)
        }
    }
}

fn listed(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > MAX_NAMED {
        let more = items.split_off(MAX_NAMED).len();
        items.push(format!("and {more} more"));
    }
    items.join(separator)
}
