//! What a rerun or a backfill must say, or be told, about scripts that cannot simply start again.

use std::fmt;

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::analysis::{Hazard, Leftover, Restart};
use rota_core::{ActionPlan, Scheduler, Start};
use rota_definitions::Problem;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::time::{self, minute};
use crate::{Error, Result};

const MAX_LISTED: usize = 100;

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

/// Those that need a choice come first.
pub(super) fn list(scheduler: &Scheduler, plan: &ActionPlan) -> Vec<Caution> {
    let mut cautions = scheduler.cautions(plan);
    cautions.sort_by_key(|caution| caution.start.is_some());
    let describe = |caution: rota_core::Caution| {
        let task = scheduler.task(caution.key.task);
        Caution {
            task: task.spec().name.to_string(),
            scheduled: time::scheduled(task, caution.key.slot),
            bizdate: caution.key.slot.bizdate(),
            hazard: caution.hazard,
            only_copy: caution.only_copy,
            resumes_at: caution.resumes_at,
            in_doubt: caution.is_in_doubt,
            resumes: caution.start == Some(Start::Resume),
            needs_choice: caution.start.is_none(),
        }
    };
    cautions.into_iter().take(MAX_LISTED).map(describe).collect()
}

pub(super) fn require_choices(cautions: &[Caution]) -> Result<()> {
    let open = cautions.iter().filter(|caution| caution.needs_choice);
    let problems: Vec<Problem> =
        open.map(|open| Problem::new(None::<String>, open.to_string())).collect();
    if problems.is_empty() { Ok(()) } else { Err(Error::Invalid(problems)) }
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.task, minute(&self.scheduled))?;
        if let Some(number) = self.resumes_at.filter(|_| self.resumes) {
            write!(f, " goes on from statement {number}")?;
            return match self.in_doubt {
                true => f.write_str(", which repeats whatever that statement may have written"),
                false => Ok(()),
            };
        }
        match (&self.only_copy, &self.hazard) {
            (Some(table), _) => write!(
                f,
                ": starting from the top would drop {table}, which holds the only copy of rows that the script moved there"
            )?,
            (None, Some(hazard)) => write!(f, ": from the top, {hazard}")?,
            (None, None) => {}
        }
        match (self.resumes_at, self.needs_choice) {
            (Some(number), true) => write!(
                f,
                ". Choose --resume to go on from statement {number}, or --from-top once those rows are safe"
            ),
            (Some(number), false) => write!(f, ". --resume would go on from statement {number}"),
            (None, true) if self.hazard.is_some() => f.write_str(
                ". It cannot be resumed, since a temporary table is gone or another instance has used its tables. \
                 Repair them, and choose --from-top or mark it successful",
            ),
            (None, true) => f.write_str(". Put the rows back, or rerun what loads them, and choose --from-top"),
            (None, false) => Ok(()),
        }
    }
}

/// Why a script that has failed is not run again from the top, and what to do.
pub(crate) fn advice(left: &Leftover) -> String {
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
