//! Operator actions. Each is planned without changing anything, which is also its preview.

mod action;
mod listing;
mod plan;
mod restart;
mod run;
mod select;
mod steer;

pub use self::action::{
    Action, ActionPlan, ActionRefusal, Effect, MAX_ACTION_INSTANCES, Start, Step,
};
pub use self::restart::Caution;
pub use self::select::{Selection, When};
pub use self::steer::Steering;
