//! Which tasks write and read each table, and what follows for the tasks: turns, modes and edges.
//!
//! It is worked out off the loop when definitions or sources change, and stored with each task.

mod analyse;
mod derivation;
mod edges;
mod handovers;
mod index;
mod refresh;
mod warnings;

pub(crate) use self::analyse::Planned;
pub(crate) use self::derivation::{Derivation, Environment, Outcome, Rehearsed};
pub(crate) use self::index::{Index, Side, Tables, Writer};
pub(crate) use self::warnings::describe_edge;
