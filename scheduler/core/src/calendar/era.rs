//! A run of dates in which one schedule and one zone are in force.

use chrono::NaiveDate;
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::Schedule;
use crate::Slot;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Era {
    pub from: NaiveDate,
    pub schedule: Schedule,
    pub zone: Tz,
    /// These are the nearest slots of the neighbouring eras. After a change of zone, dates overlap
    /// in real time, and these keep the slots in order.
    pub after: Option<Slot>,
    pub before: Option<Slot>,
}

impl Era {
    pub fn encloses(&self, from_secs: i64, to_secs: i64) -> bool {
        self.after.is_none_or(|after| after.unix_secs < from_secs)
            && self.before.is_none_or(|before| to_secs < before.unix_secs)
    }

    /// Moves a day's only slot inside the era, a minute apart for each date.
    pub fn clamp_slot(&self, date: NaiveDate, unix_secs: i64) -> i64 {
        let beside = |bound: Slot| bound.unix_secs + (date - bound.date).num_days() * 60;
        let unix_secs = self.after.map_or(unix_secs, |after| unix_secs.max(beside(after)));
        self.before.map_or(unix_secs, |before| unix_secs.min(beside(before)))
    }
}
