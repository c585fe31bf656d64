//! Why instances have not run: the root causes, and what clears each.

mod cause;
mod explain;
mod failures;
mod remedy;
