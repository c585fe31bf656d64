//! What a table holds on which days, so that a run reads each partition once and then remembers it.

mod changes;
mod corrections;
mod messages;
mod queries;
mod record;
mod surveyor;
mod table_use;
mod times;
mod versions;

pub(crate) use self::changes::TableChanges;
pub(crate) use self::corrections::digests_by_day;
pub(crate) use self::queries::{QuerySender, digest, grouped};
pub(crate) use self::record::{Survey, Surveys, Times, UNDATED, time_key};
pub(crate) use self::surveyor::Surveyor;
pub(crate) use self::table_use::TableUse;
