//! This module serves editing in the console: drafts, their outlines, and browsing a source's
//! tables.

mod browse;
mod drafts;
mod merge;
mod outline;
mod release;
mod upstreams;
mod workspace;

pub use self::merge::merge;
pub use self::outline::{Outline, Rehearsal, Window};
pub use self::release::Release;
pub use self::workspace::{Draft, Edited, Workspace};
