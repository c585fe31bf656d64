//! What every test shares: short ways to write tasks, and a driver with a mock store.

mod build;
mod store;
mod world;

pub use rota_core::CrossCycle::{DownstreamFinished, DownstreamSuccess, SelfFinished, SelfSuccess};
pub use rota_core::State::{
    Blocked, Cancelled, Failed, Frozen, Queued, Retrying, Running, Success, Waiting,
};
pub use rota_core::runner::{Ending, Writes};
pub use rota_core::{Action, Effect, Gap, NeedKind, TaskSpec, Wait, When};

pub use self::build::{
    Settings, adoption, bizdates, clock, date, name, publication, removal, schedule, show, source,
    task, time,
};
pub use self::store::Store;
pub use self::world::World;

pub const BACKFILL: Action = Action::Backfill { upstream: false, downstream: false };
pub const RERUN: Action = Action::Rerun { downstream: false };
pub const NOTHING: [&str; 0] = [];
