//! This module words the advice about a script that cannot simply start again.

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::analysis::{Hazard, Leftover, Restart};
use rota_message::Message;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::messages;
use crate::time::minute;

/// An instance for which a start from the top is not the same as a first run.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Caution {
    pub task: String,
    pub scheduled: DateTime<FixedOffset>,
    pub bizdate: NaiveDate,
    /// The `statement` and the `table` that are the reason, and its `kind`: `doubles`,
    /// `reads_changed`, `fails` or `unknown`. Null for a script that ran to its end.
    #[schema(value_type = Option<Object>)]
    pub hazard: Option<Hazard>,
    /// A table that a start from the top would replace, though it has the only copy of some rows.
    pub only_copy: Option<String>,
    /// The number of the statement from which it can go on, if it can.
    pub resumes_at: Option<usize>,
    /// Rota cannot prove that going on gives what one clean run would.
    pub in_doubt: bool,
    /// It goes on from `resumes_at`, and does not start from the top.
    pub resumes: bool,
    /// The action is refused until `resume` or `from_top` settles this.
    pub needs_choice: bool,
}

/// Explains why a failed script is not run again from the top, and what the operator can do.
pub fn advice_after_failure(left: &Leftover) -> String {
    let (hazard, number) = (&left.hazard, left.progress.next + 1);
    let copy = left
        .only_copy
        .as_ref()
        .map(|table| format!(" {table} holds the only copy of rows that it moved."));
    let way_out = match left.restart {
        Restart::Safe | Restart::Chosen => {
            format!("Remove the cause, and rerun it with --resume to go on from statement {number}")
        }
        Restart::InDoubt => format!(
            "Check its tables. Then rerun it with --resume, from statement {number}, or with --from-top, or mark it \
             successful. If the script is safe to repeat, set `idempotent: true`"
        ),
        Restart::Impossible => {
            "It cannot go on without its temporary tables. Repair what it wrote, then rerun it \
                                with --from-top or mark it successful"
                .into()
        }
    };
    format!("It is not retried from the top, since {hazard}.{} {way_out}", copy.unwrap_or_default())
}

impl Caution {
    pub fn message(&self) -> Message {
        let (task, slot) = (&self.task, minute(&self.scheduled));
        match self.resumes_at.filter(|_| self.resumes) {
            Some(number) if self.in_doubt => {
                return messages::script_resumes_in_doubt(task, slot, number);
            }
            Some(number) => return messages::script_resumes(task, slot, number),
            None => {}
        }
        let danger = match (&self.only_copy, &self.hazard) {
            (Some(table), _) => messages::restart_drops_only_copy(table),
            (None, Some(hazard)) => messages::restart_has_hazard(&Message::from(hazard)),
            (None, None) => Message::default(),
        };
        let choice = match (self.resumes_at, self.needs_choice) {
            (Some(number), true) => messages::choose_where_to_start(number),
            (Some(number), false) => messages::could_resume(number),
            (None, true) if self.hazard.is_some() => messages::cannot_resume(),
            (None, true) => messages::put_rows_back(),
            (None, false) => Message::default(),
        };
        messages::restart_unsafe(task, slot, &danger, &choice)
    }
}
