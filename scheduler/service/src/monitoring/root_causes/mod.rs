//! This module finds the root causes of instances that have not run, and the remedy for each.

mod cause;
mod explain;
mod failures;
mod remedy;
