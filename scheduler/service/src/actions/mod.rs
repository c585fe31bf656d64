//! Backfills and the other operator actions.

mod act;
mod cautions;
mod progress;
mod steer;

pub use self::cautions::Caution;
pub(crate) use self::cautions::advice;
pub use act::{ActionKind, ActionRequest, ActionResult, Touched};
pub use progress::{Operation, Progress};
pub use steer::{BackfillAction, BackfillChange, ChangedTask};
