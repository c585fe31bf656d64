//! An attempt, as a function from its statements and their results to what happens next.

mod journal;

use serde::{Deserialize, Serialize};

pub use self::journal::{Entry, Journal, Recovery, Step};
use crate::sql::StatementKind;

/// How one statement ended. This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    /// It failed, and certainly left no effect.
    Rejected,
    /// It was lost, and may have taken effect.
    Lost,
    /// It was stopped by a kill or a time-out.
    Cancelled {
        may_have_written: bool,
    },
    /// The daemon stopped while it ran.
    Interrupted,
}

impl Outcome {
    pub fn may_have_taken_effect(self) -> bool {
        !matches!(self, Self::Rejected | Self::Cancelled { may_have_written: false })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Success,
    Failed,
    Cancelled,
    /// A check returned rows. Running again would give the same data, so it is not retried.
    CheckFailed,
    /// The query of a `ready` task returned no row.
    NotReady,
    /// A write may or may not have taken effect.
    Unknown,
    /// Unknown, because the daemon stopped.
    Interrupted,
    /// The same for a generated task, which then starts again at no cost.
    Restarted,
}

/// The worst that took effect, or may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writes {
    None,
    /// Running the script again from the top gives the same tables.
    Repeatable,
    Unrepeatable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Report {
    pub ending: Ending,
    pub writes: Writes,
}

/// How an attempt has ended, if it sends nothing more.
fn report(entries: &[Entry]) -> Report {
    let last = entries.last().map_or(Some(Outcome::Done), |entry| entry.outcome);
    let last = last.unwrap_or(Outcome::Interrupted);
    let (writes, in_doubt) = effects(entries);
    let ending = match last {
        Outcome::Done => Ending::Success,
        Outcome::Interrupted => Ending::Interrupted,
        _ if in_doubt => Ending::Unknown,
        Outcome::Cancelled { .. } => Ending::Cancelled,
        Outcome::Rejected | Outcome::Lost => Ending::Failed,
    };
    Report { ending, writes }
}

/// What the statements wrote, and whether some of it is in doubt.
fn effects(entries: &[Entry]) -> (Writes, bool) {
    let (mut writes, mut in_doubt) = (Writes::None, false);
    // What an open transaction has written; it takes effect only at the commit.
    let mut uncommitted: Option<Writes> = None;
    for entry in entries {
        let outcome = entry.outcome.unwrap_or(Outcome::Interrupted);
        if !outcome.may_have_taken_effect() {
            break;
        }
        let own = match entry.statement.kind {
            StatementKind::Read | StatementKind::Session => Writes::None,
            StatementKind::RepeatableWrite => Writes::Repeatable,
            StatementKind::Write => Writes::Unrepeatable,
            StatementKind::Commit => uncommitted.take().unwrap_or(Writes::None),
            // Some engines only warn of a second BEGIN, and keep the first transaction.
            StatementKind::Begin => *uncommitted.get_or_insert(Writes::None),
            StatementKind::Rollback => {
                uncommitted = None;
                Writes::None
            }
        };
        if let Some(uncommitted) = &mut uncommitted {
            *uncommitted = own.max(*uncommitted);
        } else {
            writes = writes.max(own);
            in_doubt = own != Writes::None && outcome != Outcome::Done;
        }
    }
    (writes, in_doubt)
}
