//! Why a publication is refused.

use chrono::DateTime;
use chrono_tz::Tz;
use rota_message::Message;

use crate::messages::publishing as messages;
use crate::{NeedKind, ProjectName, SourceName, TaskName};

/// A message lists at most this many tasks or instances.
const MAX_LISTED: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    UnknownUpstream {
        task: TaskName,
        edge: usize,
        upstream: TaskName,
    },
    UnknownSource {
        task: TaskName,
        source: SourceName,
    },
    /// A task to remove has dependants that stay.
    StillNeeded {
        task: TaskName,
        by: Vec<TaskName>,
    },
    StillRunning {
        task: TaskName,
    },
    /// A task to remove stopped halfway, and this table has the only copy of some rows.
    KeepsOnlyCopy {
        task: TaskName,
        table: String,
    },
    /// Each task depends on the next, and the last on the first.
    Cycle(Vec<TaskName>),
    /// Each instance waits for the next, and the last for the first.
    Deadlock(Vec<RingStep>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct RingStep {
    pub task: TaskName,
    pub scheduled: DateTime<Tz>,
    /// How it waits for the next.
    pub kind: NeedKind,
}

impl Refusal {
    /// Words the refusal for someone who publishes `project`. A task that `may_name` rejects is
    /// mentioned without its name, which is why there is no plain conversion to a message.
    pub fn message(&self, project: &ProjectName, may_name: &dyn Fn(&TaskName) -> bool) -> Message {
        let named = |name: &TaskName| {
            if may_name(name) { Message::verbatim(name) } else { messages::refusal_hidden_task() }
        };
        match self {
            Self::UnknownUpstream { upstream, .. } if upstream.is_in(project) => {
                messages::refusal_unknown_upstream(upstream.as_str())
            }
            Self::UnknownUpstream { upstream, .. } => messages::refusal_unknown_upstream_elsewhere(
                upstream.as_str(),
                upstream.project().as_str(),
            ),
            Self::UnknownSource { source, .. } => messages::refusal_unknown_source(source.as_str()),
            Self::StillNeeded { task, by } => {
                let dependants = listed(by.iter().map(named), ", ", "、");
                messages::refusal_task_still_needed(task.as_str(), &dependants)
            }
            Self::StillRunning { task } => messages::refusal_task_still_running(task.as_str()),
            Self::KeepsOnlyCopy { task, table } => {
                messages::refusal_task_keeps_only_copy(task.as_str(), table)
            }
            Self::Cycle(ring) => {
                let tasks = once_around(ring, |task| task.is_in(project));
                messages::refusal_cycle(&listed(tasks.into_iter().map(named), " -> ", " -> "))
            }
            Self::Deadlock(ring) => {
                let steps = once_around(ring, |step| step.task.is_in(project));
                let waits = steps.windows(2).map(|pair| pair[0].wait_for(pair[1], &named));
                messages::refusal_deadlock(&listed(waits, "\n  ", "\n  "))
            }
        }
    }
}

impl RingStep {
    fn wait_for(&self, next: &Self, named: &dyn Fn(&TaskName) -> Message) -> Message {
        let [waiter, other] = [self, next].map(|step| {
            let time = step.scheduled.format("%Y-%m-%d %H:%M %:z").to_string();
            messages::refusal_deadlock_instance(&named(&step.task), &time)
        });
        match self.kind {
            NeedKind::Upstream => messages::refusal_deadlock_upstream(&waiter, &other),
            NeedKind::Turn => messages::refusal_deadlock_turn(&waiter, &other),
            NeedKind::Own => messages::refusal_deadlock_earlier_run(&waiter, &other),
            NeedKind::Downstream => messages::refusal_deadlock_downstream(&waiter, &other),
        }
    }
}

/// Walks a ring from the first member that `is_start`, and ends with that member again.
fn once_around<T>(ring: &[T], is_start: impl Fn(&T) -> bool) -> Vec<&T> {
    let start = ring.iter().position(is_start).unwrap_or(0);
    ring.iter().cycle().skip(start).take(ring.len() + 1).collect()
}

fn listed(items: impl Iterator<Item = Message>, english: &str, chinese: &str) -> Message {
    let mut items: Vec<Message> = items.collect();
    if items.len() > MAX_LISTED {
        let more = items.split_off(MAX_LISTED).len();
        items.push(messages::refusal_more_not_listed(more));
    }
    Message::join(items, english, chinese)
}
