//! This module decides which daemon leads, and owns what lives for one term.

mod election;
mod key;
mod node;
mod options;
mod parts;
mod position;
mod term;

pub use self::node::Node;
pub use self::options::NodeOptions;
pub use self::parts::{Leader, Runtime};
pub use self::position::{Position, Standby};
