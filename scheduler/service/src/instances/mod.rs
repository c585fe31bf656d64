//! Reading instances, their edges, their attempts and their logs.

mod attempts;
mod detail;
mod effects;
mod generated;
mod list;
mod matched;
mod preview;
mod reason;

pub use attempts::{
    Attempt, AttemptOutcome, AttemptSummary, Log, LogLine, Restated, SentStatement,
};
pub use detail::{EdgeView, InstanceDetail};
pub(crate) use list::Found;
pub use list::InstanceView;
pub use matched::{Counts, Matched};
pub(crate) use preview::one_slot;
pub use preview::{Consult, Preview};
pub use reason::{MissingSlots, Reason};
