//! Editing definitions by hand: drafts, what they would do, and a look at the source's tables.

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
