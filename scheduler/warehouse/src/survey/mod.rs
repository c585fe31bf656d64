//! What a table holds on which days, so that a run reads each partition once and then remembers it.

mod changes;
mod corrections;
mod look;
mod messages;
mod queries;
mod record;
mod times;
mod versions;
mod watch;

pub(crate) use self::changes::Changes;
pub(crate) use self::corrections::digests_by_day;
pub(crate) use self::look::Look;
pub(crate) use self::queries::{Ask, digest, grouped};
pub(crate) use self::record::{Survey, Surveys, Times, UNDATED, time_key};
pub(crate) use self::watch::Watch;
