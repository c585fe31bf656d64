//! The business dates that a condition picks, found by trying it on a few telling slots.

use std::ops::Bound::{Excluded, Included, Unbounded};

use chrono::{Days, NaiveDate, NaiveTime};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::rows::{Range, end};
use super::value::Term;
use crate::slot::slot_date;
use crate::sql::Moment;
use crate::{Calendar, Period, Schedule, Slot, Unit};

/// These dates cover the ends of weeks, months, quarters and years, a leap day, and days in
/// between.
const BIZDATES: [(i32, u32, u32); 8] = [
    (2024, 2, 29),
    (2024, 3, 1),
    (2024, 3, 31),
    (2024, 4, 1),
    (2024, 8, 15),
    (2024, 12, 31),
    (2025, 1, 1),
    (2025, 11, 18),
];
/// Months differ in length by this much, and the probes may miss the longest.
pub(super) const SLACK_DAYS: i32 = 3;

/// Probes are sample slots of a schedule. What a date expression does to these, it does to every
/// slot.
pub struct Probes(pub(super) Vec<Probe>);

pub(super) struct Probe {
    pub slot: Slot,
    pub now: Moment,
    pub previous: Moment,
    /// This is the last slot before the probe's own date.
    pub previous_date: Moment,
}

impl Probes {
    pub fn new(schedule: &Schedule) -> Self {
        let calendar = Calendar::new(schedule.clone(), Tz::UTC);
        let dates = BIZDATES.iter().filter_map(|&(y, m, d)| NaiveDate::from_ymd_opt(y, m, d));
        let of_date = |date| {
            let first = calendar.first_from(slot_date(date));
            let last = calendar.last_through(first.date);
            [first, calendar.next(first).min(last), last]
        };
        let mut slots: Vec<Slot> = dates.flat_map(of_date).collect();
        slots.sort_unstable();
        slots.dedup();
        let probe = |slot: Slot| Probe {
            slot,
            now: calendar.moment(slot),
            previous: calendar.moment(calendar.previous(slot)),
            previous_date: calendar.moment(calendar.last_through(slot.date - Days::new(1))),
        };
        Self(slots.into_iter().map(probe).collect())
    }

    /// Returns one probe, for a question whose answer is the same for all of them.
    pub fn sample(&self) -> Moment {
        self.0[self.0.len() - 1].now
    }
}

/// These are offsets in days from a slot's business date, both included. This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dates {
    /// It is `None` if the dates reach back without limit.
    pub first: Option<i32>,
    pub last: i32,
    /// Dates whose number varies, as a month's does, may match this period exactly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<Period>,
}

impl Dates {
    pub const OWN: Self = Self { first: Some(0), last: 0, period: None };

    pub(super) fn with(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last), period: None }
    }

    /// Returns `None` unless the range is one of dates that move with the slot.
    pub(super) fn of(range: &Range<Term>, probes: &Probes) -> Option<Self> {
        let (low, high) = range.bounds();
        let [has_first, has_last] = [low, high].map(|bound| end(bound).is_some_and(Term::is_dated));
        if !has_first && !has_last {
            return None;
        }
        let window = |probe: &Probe| {
            let (range, bizdate) = (range.at(probe.now)?, probe.now.bizdate);
            let first = match range.bounds().0 {
                _ if !has_first => None,
                Excluded(value) if !value.has_time_of_day() => value.last_date()?.succ_opt(),
                bound => Some(end(bound)?.time?.date()),
            };
            let last = match range.bounds().1 {
                _ if !has_last => first.unwrap_or(bizdate).max(bizdate),
                Excluded(value) if value.time?.time() == NaiveTime::MIN => {
                    value.time?.date().pred_opt()?
                }
                Included(value) | Excluded(value) => value.last_date()?,
                Unbounded => bizdate,
            };
            Some((bizdate, first, last))
        };
        let windows: Vec<_> = probes.0.iter().map(window).collect::<Option<_>>()?;
        let offsets = windows.iter().map(|&(bizdate, first, last)| {
            let offset = |date: NaiveDate| (date - bizdate).num_days() as i32;
            Self { first: first.map(offset), last: offset(last), period: None }
        });
        let (one, all) = (offsets.clone().next()?, offsets.reduce(Self::with)?);
        // Offsets that differ by a day at most only vary with the slot's time of day.
        let spread = (one.first.unwrap_or(0) - all.first.unwrap_or(0)).max(all.last - one.last);
        let is_fixed = windows.iter().all(|&(bizdate, first, last)| {
            let is_near = |date: NaiveDate, offset: i32| {
                ((date - bizdate).num_days() - i64::from(offset)).abs() <= 1
            };
            first.zip(all.first).is_none_or(|(date, offset)| is_near(date, offset))
                && is_near(last, all.last)
        });
        if is_fixed && spread <= 1 {
            return Some(all);
        }
        let units = [Unit::Week, Unit::Month, Unit::Quarter, Unit::Year];
        let mut periods =
            units.into_iter().flat_map(|unit| [Period::ToDate(unit), Period::Complete(unit)]);
        let period = periods.find(|period| {
            windows
                .iter()
                .all(|&(bizdate, first, last)| period.window(bizdate) == (first, last.min(bizdate)))
        });
        let first = all.first.map(|first| first - SLACK_DAYS);
        Some(Self {
            first,
            last: if all.last < 0 { (all.last + SLACK_DAYS).min(0) } else { all.last },
            period,
        })
    }
}
