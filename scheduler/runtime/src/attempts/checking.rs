//! This module runs a task's checks once its own statements have succeeded.

use std::collections::HashSet;

use chrono::NaiveDate;
use rota_core::DaySet;
use rota_core::runner::Ending;
use rota_core::sql::Moment;
use rota_message::Message;

use super::check_query::{check_finding, check_query};
use super::conversation::Conversation;
use super::messages;

/// Runs every check, so that one attempt reports all that fail. The attempt counts as a run of each
/// day that it has `restated`, so those days are checked too.
pub(super) async fn run(
    conversation: &mut Conversation<'_>,
    restated: &DaySet,
) -> Option<(Ending, Option<Message>)> {
    let (job, own_moment) = (conversation.job, conversation.job.moment());
    let other = |bizdate: NaiveDate| Moment {
        scheduled: own_moment.scheduled + (bizdate - own_moment.bizdate),
        bizdate,
    };
    let (mut failures, mut sent) = (Vec::new(), HashSet::new());
    for moment in [own_moment].into_iter().chain(restated.days().map(other)) {
        for check in &job.published.task.checks {
            let query = match check_query(check, (job.syntax, job.dialect), moment) {
                Ok(query) if sent.insert(query.statement.sql.clone()) => query,
                Ok(_) => continue,
                Err(why) => return Some((Ending::CheckFailed, Some(why))),
            };
            let title = messages::check_title(&check.name);
            let output = conversation.send(query.statement, title, query.keep_rows).await?;
            let found = check_finding(check, &output).map(|found| match moment.bizdate {
                day if day == own_moment.bizdate => found,
                day => messages::check_of_restated_day(day, &found),
            });
            match found {
                Some(found) if check.warn => {
                    job.log(conversation.daemon, format!("Warning: {found}"))
                }
                found => failures.extend(found),
            }
        }
    }
    (!failures.is_empty()).then(|| (Ending::CheckFailed, Some(Message::join(failures, "\n", "\n"))))
}
