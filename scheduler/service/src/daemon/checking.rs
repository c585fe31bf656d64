//! Running a task's checks once its own statements have succeeded.

use rota_core::runner::Ending;

use super::conversation::Conversation;
use crate::checks;

/// Runs them all, so that one attempt tells of every check that fails.
pub(super) async fn run(conversation: &mut Conversation<'_>) -> Option<(Ending, Option<String>)> {
    let job = conversation.job;
    let mut failures = Vec::new();
    for check in &job.published.task.checks {
        let query = match checks::query(check, (job.syntax, job.dialect), job.moment()) {
            Ok(query) => query,
            Err(why) => return Some((Ending::CheckFailed, Some(why))),
        };
        let title = format!("The check {}", check.name);
        let output = conversation.send(query.statement, title, query.keep_rows).await?;
        match checks::finding(check, &output) {
            Some(found) if check.warn => job.log(conversation.daemon, format!("Warning: {found}")),
            found => failures.extend(found),
        }
    }
    (!failures.is_empty()).then(|| (Ending::CheckFailed, Some(failures.join("\n"))))
}
