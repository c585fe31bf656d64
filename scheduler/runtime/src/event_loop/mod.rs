//! The one task that owns the live state: loading it, and each turn of the loop.

mod load;
mod retention;
mod run;
mod upgrade;

pub use self::retention::Retention;
pub(crate) use self::run::start_event_loop;
