//! An attempt, as a function from its statements and their results to what happens next.

mod journal;
mod outcome;

pub use self::journal::{Entry, Journal, Recovery, Step};
pub use self::outcome::{Ending, Outcome, Report, Writes};
