//! The queries of a run: an indicator's values, a zipper's history, edited rows, and the guards.

mod edits;
mod formats;
mod formula;
mod guards;
mod history;
mod sums;
mod values;

pub(crate) use self::edits::{EditQueries, EditedTable};
pub(crate) use self::guards::{FailureRule, Guard, Guards};
pub(crate) use self::history::Replay;
pub(crate) use self::sums::{rounded_sum, sums_to_check};
pub(crate) use self::values::{ManyDates, Values, applied};
