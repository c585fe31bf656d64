//! What follows for tasks from the tables that they write and read: turns, modes and edges.
//!
//! It is worked out off the loop when definitions or sources change, and stored with each task.

mod derivation;
mod edges;
mod handovers;
mod loaders;
mod messages;
mod outdate;
mod warnings;

pub use self::derivation::{Derivation, DerivedChanges, EditedEnvironment, Rehearsed};
pub use self::outdate::outdate_changed;
pub use self::warnings::describe_edge;
