//! Every schedule form, reduced to a rule for days and a list of times of day.

use std::sync::Arc;

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike, Weekday};
use serde::{Deserialize, Serialize};

use super::ScheduleError;
use crate::stored::is_default;

const MINUTES_A_DAY: u16 = 24 * 60;

/// The resolution at which an upstream's slots are matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    Day,
    Hour,
    Minute,
}

/// When a task has slots, in wall-clock time. Forms that mean the same compare equal.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Schedule {
    days: DayRule,
    /// Minutes after local midnight, ascending and never empty.
    minutes: Arc<[u16]>,
    manual: bool,
}

/// Bit sets of months (from 1), days of the month (from 1) and weekdays (Sunday is 0).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct DayRule {
    pub months: u32,
    pub month_days: u32,
    pub weekdays: u32,
    /// One of the two day fields is enough, as in Unix cron when both are restricted.
    pub either: bool,
    /// A day that the month lacks falls on its last day.
    pub clamp: bool,
    /// These are further days of the month, as a bit set that counts back from the last day (0).
    #[serde(default, skip_serializing_if = "is_default")]
    pub days_before_last: u32,
    /// The day of the month moves to the nearest of Monday to Friday within that month.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nearest_workday: bool,
    /// This picks one of a weekday's occurrences in the month: 1 to 5, [`LAST_WEEK`], or 0 for all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub week: u32,
}

pub(super) const LAST_WEEK: u32 = 6;

pub(super) fn bits(positions: impl IntoIterator<Item = u32>) -> u32 {
    positions.into_iter().fold(0, |set, position| set | 1 << position)
}

impl DayRule {
    pub fn every_day() -> Self {
        let (months, month_days, weekdays) = (bits(1..=12), bits(1..=31), bits(0..=6));
        Self {
            months,
            month_days,
            weekdays,
            either: false,
            clamp: false,
            days_before_last: 0,
            nearest_workday: false,
            week: 0,
        }
    }

    fn includes(&self, date: NaiveDate) -> bool {
        let month_day = match self.nearest_workday {
            true => self.moves_to(date),
            false => self.has_month_day(date, date.day()),
        };
        let weekday = self.weekdays >> date.weekday().num_days_from_sunday() & 1 == 1
            && match self.week {
                0 => true,
                LAST_WEEK => date.day() + 7 > last_day(date),
                week => date.day().div_ceil(7) == week,
            };
        let day = if self.either { month_day || weekday } else { month_day && weekday };
        day && self.months >> date.month() & 1 == 1
    }

    /// Returns whether it names this day of the month that `date` is in.
    fn has_month_day(&self, date: NaiveDate, day: u32) -> bool {
        let from_here_on = self.month_days >> day;
        from_here_on & 1 == 1
            || (self.clamp && from_here_on != 0 && day == last_day(date))
            || (self.days_before_last != 0
                && self.days_before_last >> (last_day(date) - day) & 1 == 1)
    }

    /// Returns whether `date` is the workday nearest to a day that it names.
    fn moves_to(&self, date: NaiveDate) -> bool {
        let (day, last) = (date.day(), last_day(date));
        let has = |day| (1..=last).contains(&day) && self.has_month_day(date, day);
        match date.weekday() {
            Weekday::Sat | Weekday::Sun => false,
            // A weekend day at either end of the month moves two days, to stay within it.
            Weekday::Mon => has(day) || has(day - 1) || (day == 3 && has(1)),
            Weekday::Fri => has(day) || has(day + 1) || (day + 2 == last && has(last)),
            _ => has(day),
        }
    }
}

fn last_day(date: NaiveDate) -> u32 {
    date.num_days_in_month().into()
}

fn minute_of_day(time: NaiveTime) -> u16 {
    (time.num_seconds_from_midnight() / 60) as u16
}

impl Schedule {
    pub(super) fn new(days: DayRule, minutes: Vec<u16>) -> Result<Self, ScheduleError> {
        // Weekdays and leap years repeat every 28 years.
        let cycle = NaiveDate::default().iter_days().take(28 * 366);
        if minutes.is_empty() || !cycle.into_iter().any(|date| days.includes(date)) {
            return Err(ScheduleError::NoSlots);
        }
        Ok(Self { days, minutes: minutes.into(), manual: false })
    }

    pub fn daily(at: NaiveTime) -> Self {
        Self { days: DayRule::every_day(), minutes: [minute_of_day(at)].into(), manual: false }
    }

    /// A manual schedule has no slots by itself. A backfill treats it as daily at midnight.
    pub fn manual() -> Self {
        Self { manual: true, ..Self::daily(NaiveTime::MIN) }
    }

    pub fn weekly(days: &[Weekday], at: NaiveTime) -> Result<Self, ScheduleError> {
        let weekdays = bits(days.iter().map(Weekday::num_days_from_sunday));
        Self::new(DayRule { weekdays, ..DayRule::every_day() }, vec![minute_of_day(at)])
    }

    /// A day that the month lacks runs on its last day, so `last` is 31.
    pub fn monthly(days: &[u32], at: NaiveTime) -> Result<Self, ScheduleError> {
        if let Some(&day) = days.iter().find(|day| !(1..=31).contains(*day)) {
            return Err(ScheduleError::MonthDay(day));
        }
        let month_days = bits(days.iter().copied());
        let clamp = days.iter().any(|&day| day > 28);
        Self::new(DayRule { month_days, clamp, ..DayRule::every_day() }, vec![minute_of_day(at)])
    }

    /// Counts from `offset_minutes` after local midnight. `between` may span midnight.
    pub fn interval(
        every_minutes: u32,
        offset_minutes: u32,
        between: Option<(NaiveTime, NaiveTime)>,
    ) -> Result<Self, ScheduleError> {
        if !(1..=MINUTES_A_DAY.into()).contains(&every_minutes) {
            return Err(ScheduleError::Interval);
        }
        if offset_minutes >= every_minutes.min(60) {
            return Err(ScheduleError::Offset(every_minutes.min(60) - 1));
        }
        let (from, to) = between
            .map_or((0, MINUTES_A_DAY), |(from, to)| (minute_of_day(from), minute_of_day(to)));
        let minutes = (offset_minutes as u16..MINUTES_A_DAY)
            .step_by(every_minutes as usize)
            .filter(|&at| if from <= to { from <= at && at <= to } else { from <= at || at <= to });
        Self::new(DayRule::every_day(), minutes.collect())
    }

    /// Returns a date on which `other` has a slot and this has none.
    pub fn first_date_lacking(&self, other: &Self, from: NaiveDate) -> Option<NaiveDate> {
        let days =
            if self.days == other.days || self.days == DayRule::every_day() { 0 } else { 28 * 366 };
        from.iter_days()
            .take(days)
            .find(|&date| other.days.includes(date) && !self.days.includes(date))
    }

    pub fn is_manual(&self) -> bool {
        self.manual
    }

    pub(crate) fn most_slots_a_day(&self) -> usize {
        self.minutes.len()
    }

    pub fn grain(&self) -> Grain {
        if self.minutes.len() == 1 {
            Grain::Day
        } else if self.minutes.windows(2).all(|pair| pair[0] / 60 != pair[1] / 60) {
            Grain::Hour
        } else {
            Grain::Minute
        }
    }

    /// Returns the times of day on a local date, as minutes after midnight.
    pub(super) fn minutes_on(&self, date: NaiveDate) -> &[u16] {
        if self.days.includes(date) { &self.minutes } else { &[] }
    }

    pub(super) fn has_one_slot_on_the_days_of(&self, other: &Self) -> bool {
        self.days == other.days && self.minutes.len() == 1 && other.minutes.len() == 1
    }

    /// Returns whether both are of day grain and on the same days.
    pub(super) fn differs_only_in_time(&self, other: &Self) -> bool {
        (self.days, self.manual) == (other.days, other.manual)
            && [self.grain(), other.grain()] == [Grain::Day; 2]
    }
}
