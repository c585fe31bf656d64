//! Changing a calendar's schedule or zone.

use chrono::NaiveDate;
use chrono_tz::Tz;

use super::era::Era;
use super::{Calendar, DAY, Schedule};
use crate::Slot;

impl Calendar {
    pub(crate) fn ends_with(&self, schedule: &Schedule, zone: Tz) -> bool {
        let latest = self.latest_era();
        (&latest.schedule, latest.zone) == (schedule, zone)
    }

    /// Returns whether the edit changes only the time of a day-grain schedule in force on `date`.
    pub(crate) fn only_moves(&self, date: NaiveDate, schedule: &Schedule, zone: Tz) -> bool {
        let era = self.era(date);
        era.zone == zone && era.schedule.differs_only_in_time(schedule)
    }

    /// Puts a schedule in force from `from`. Dates from `keep` until then stay as they are;
    /// those before `keep`, where nothing has happened, follow the new schedule too.
    pub(crate) fn edit(&mut self, schedule: &Schedule, zone: Tz, keep: NaiveDate, from: NaiveDate) {
        let keep = self.eras.get(1).map_or(keep, |second| second.from.min(keep));
        let mut eras = Self::new(schedule.clone(), zone).eras.to_vec();
        if keep < from {
            let new = eras[0].clone();
            let kept = self.on_dates(keep, from - DAY);
            let beside = |date, unix_secs| Slot { date, unix_secs };
            // With no slot among the kept dates, their midnight still parts the two sides.
            let (first, last) = kept.map_or_else(
                || (beside(keep, self.midnight(keep)), beside(from - DAY, self.midnight(keep) - 1)),
                |kept| (kept.first, kept.last),
            );
            eras[0].before = Some(first);
            let old = self.eras[self.era_index(keep)..].iter().filter(|era| era.from < from);
            eras.extend(old.map(|era| Era { from: era.from.max(keep), ..era.clone() }));
            eras.push(Era { from, after: Some(last), ..new });
        }
        self.eras = eras.into();
    }
}
