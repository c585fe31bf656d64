//! This module places each of the scheduler's refusals at the definition that it is about.

use rota_core::{ProjectName, Refusal, TaskName};
use rota_definitions::Problem;

/// Tasks that `may_name` rejects are mentioned without their names.
pub(crate) fn explain_refusal(
    refusal: Refusal,
    project: &ProjectName,
    may_name: &dyn Fn(&TaskName) -> bool,
) -> Problem {
    let (task, keys) = match &refusal {
        Refusal::UnknownUpstream { task, edge, .. } => {
            (task, vec!["depends_on".into(), edge.to_string()])
        }
        Refusal::UnknownSource { task, .. } => (task, vec!["source".into()]),
        Refusal::StillNeeded { task, .. }
        | Refusal::StillRunning { task }
        | Refusal::KeepsOnlyCopy { task, .. } => (task, Vec::new()),
        Refusal::Cycle(ring) => (
            ring.iter().find(|task| task.is_in(project)).unwrap_or(&ring[0]),
            vec!["depends_on".into()],
        ),
        Refusal::Deadlock(ring) => (
            &ring.iter().find(|step| step.task.is_in(project)).unwrap_or(&ring[0]).task,
            Vec::new(),
        ),
    };
    let path = ["tasks".into(), task.short().to_owned()].into_iter().chain(keys);
    Problem::new(path, refusal.message(project, may_name))
}
