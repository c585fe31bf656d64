//! Running a task's checks once its own statements have succeeded.

use std::collections::HashSet;

use chrono::NaiveDate;
use rota_core::DaySet;
use rota_core::runner::Ending;
use rota_core::sql::Moment;

use super::conversation::Conversation;
use crate::checks;

/// Runs them all, so that one attempt tells of every check that fails. The attempt counts as a run
/// of each day that it has `restated`, so those are checked too.
pub(super) async fn run(
    conversation: &mut Conversation<'_>,
    restated: &DaySet,
) -> Option<(Ending, Option<String>)> {
    let (job, own) = (conversation.job, conversation.job.moment());
    let other =
        |bizdate: NaiveDate| Moment { scheduled: own.scheduled + (bizdate - own.bizdate), bizdate };
    let (mut failures, mut sent) = (Vec::new(), HashSet::new());
    for moment in [own].into_iter().chain(restated.days().map(other)) {
        for check in &job.published.task.checks {
            let query = match checks::query(check, (job.syntax, job.dialect), moment) {
                Ok(query) if sent.insert(query.statement.sql.clone()) => query,
                Ok(_) => continue,
                Err(why) => return Some((Ending::CheckFailed, Some(why))),
            };
            let title = format!("The check {}", check.name);
            let output = conversation.send(query.statement, title, query.keep_rows).await?;
            let found = checks::finding(check, &output).map(|found| match moment.bizdate {
                day if day == own.bizdate => found,
                day => format!("For the restated day {day}: {found}"),
            });
            match found {
                Some(found) if check.warn => {
                    job.log(conversation.daemon, format!("Warning: {found}"))
                }
                found => failures.extend(found),
            }
        }
    }
    (!failures.is_empty()).then(|| (Ending::CheckFailed, Some(failures.join("\n"))))
}
