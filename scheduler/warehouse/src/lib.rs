//! From declarations of tables, models, indicators and zippers to the SQL that builds them.
//!
//! There is no I/O and no clock here. [`run`] asks a [`Driver`] to send each statement, and what
//! it asks next depends only on the answers. So the daemon and `preview` walk the same steps.

pub mod browse;
mod declare;
mod dialect;
pub mod explore;
mod known;
pub mod probe;
mod run;
mod select;
mod survey;

pub use declare::*;
pub use dialect::Engine;
pub use known::Standing;
pub use run::{Answer, Driver, Halt, Job, Purpose, Record, Statement, Turn, run};
pub use select::{columns_of, results};
