//! Tables as the tasks' SQL names them: who writes and reads each, and the lineage around it.
//!
//! A table exists for a caller only if a task that they may see uses it.

mod detail;
mod graph;
mod search;
mod task;
mod users;

pub(crate) use self::task::table_of_edge;
