//! The limits that Hologres sets on one call of its API.

use std::time::Duration;

pub(crate) const MAX_SQL_CHARS: usize = 16_384;
pub(crate) const MAX_ROWS: usize = 1000;
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(30);
