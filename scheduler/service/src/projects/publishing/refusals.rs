//! Putting the scheduler's refusals into words, each at the definition that it is about.

use rota_core::{NeedKind, ProjectName, Refusal, TaskName};
use rota_definitions::Problem;
use rota_message::Message;
use rota_protocol::time::minute;

use crate::projects::messages;

const MAX_NAMED: usize = 50;

/// Tasks that `may_name` rejects are mentioned without their names.
pub(crate) fn explain_refusal(
    refusal: Refusal,
    project: &ProjectName,
    may_name: &dyn Fn(&TaskName) -> bool,
) -> Problem {
    let named = |name: &TaskName| {
        if may_name(name) {
            Message::verbatim(name)
        } else {
            rota_protocol::messages::hidden_task()
        }
    };
    let at = |task: &TaskName, rest: &[&str]| {
        ["tasks", task.short()].iter().chain(rest).map(|&part| part.to_owned()).collect::<Vec<_>>()
    };
    let first_in_project =
        |ring: &[&TaskName]| ring.iter().position(|name| name.is_in(project)).unwrap_or(0);
    match refusal {
        Refusal::UnknownUpstream { task, edge, upstream } => {
            let way_out = match upstream.is_in(project) {
                true => messages::define_upstream(),
                false => messages::publish_upstream(upstream.project()),
            };
            Problem::new(
                at(&task, &["depends_on", &edge.to_string()]),
                messages::upstream_unknown(&upstream, &way_out),
            )
        }
        Refusal::UnknownSource { task, source } => {
            Problem::new(at(&task, &["source"]), messages::source_unknown(&source))
        }
        Refusal::StillNeeded { task, by } => {
            let by = listed(by.iter().map(named).collect(), ", ");
            Problem::new(at(&task, &[]), messages::task_still_needed(&task, &by))
        }
        Refusal::StillRunning { task } => {
            Problem::new(at(&task, &[]), messages::task_still_running(&task))
        }
        Refusal::KeepsOnlyCopy { task, table } => {
            Problem::new(at(&task, &[]), messages::task_keeps_only_copy(&task, &table))
        }
        Refusal::Cycle(mut ring) => {
            let first = first_in_project(&ring.iter().collect::<Vec<_>>());
            ring.rotate_left(first);
            let names = listed(ring.iter().chain(&ring[..1]).map(named).collect(), " -> ");
            let message = messages::dependency_cycle(&names);
            Problem::new(at(&ring[0], &["depends_on"]), message)
        }
        Refusal::Deadlock(mut ring) => {
            let first = first_in_project(&ring.iter().map(|step| &step.task).collect::<Vec<_>>());
            ring.rotate_left(first);
            let steps = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(step, next)| {
                let how = match step.kind {
                    NeedKind::Upstream => messages::waits_for_upstream(),
                    NeedKind::Turn => messages::waits_for_turn(),
                    NeedKind::Own => messages::waits_for_own_run(),
                    NeedKind::Downstream => messages::waits_for_downstream(),
                };
                let [from, to] = [step, next].map(|link| {
                    messages::instance_at(
                        &named(&link.task),
                        minute(&link.scheduled.fixed_offset()),
                    )
                });
                messages::ring_step(&from, &how, &to)
            });
            let message = messages::dependency_deadlock(&listed(steps.collect(), "\n  "));
            Problem::new(at(&ring[0].task, &[]), message)
        }
    }
}

fn listed(mut items: Vec<Message>, separator: &str) -> Message {
    if items.len() > MAX_NAMED {
        let more = items.split_off(MAX_NAMED).len();
        items.push(messages::and_more_items(&more));
    }
    Message::join(items, separator, separator)
}
