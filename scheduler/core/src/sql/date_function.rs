//! `add_months`, and DolphinScheduler's other date functions.

use chrono::{Datelike, Months, NaiveDateTime, TimeDelta};

use super::MAX_OFFSET_YEARS;
use super::param_error::DateError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Anchor {
    MonthFirst,
    MonthLast,
    Monday,
    Sunday,
}

/// A function moves a date by months, then to the anchor, and then by days. The time of day stays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct DateFunction {
    months: i64,
    anchor: Option<Anchor>,
    days: i64,
}

impl DateFunction {
    pub fn months(months: i64) -> Result<Self, DateError> {
        Self { months, ..Self::default() }.within_reach()
    }

    /// `name` is in lower case, and `count` is the second argument.
    pub fn named(name: &str, count: Option<i64>) -> Result<Self, DateError> {
        let n = count.unwrap_or(0);
        let (months, anchor, days) = match (name, count) {
            ("add_months", Some(_)) => (n, None, 0),
            ("this_day", None) => (0, None, 0),
            ("last_day", None) => (0, None, -1),
            ("month_first_day", _) => (n, Some(Anchor::MonthFirst), 0),
            ("month_last_day", _) => (n, Some(Anchor::MonthLast), 0),
            ("week_first_day", _) => (0, Some(Anchor::Monday), n.saturating_mul(7)),
            ("week_last_day", _) => (0, Some(Anchor::Sunday), n.saturating_mul(7)),
            // These four count days, where the four above count months and weeks.
            ("month_begin", _) => (0, Some(Anchor::MonthFirst), n),
            ("month_end", _) => (0, Some(Anchor::MonthLast), n),
            ("week_begin", _) => (0, Some(Anchor::Monday), n),
            ("week_end", _) => (0, Some(Anchor::Sunday), n),
            _ => return Err(DateError::Function),
        };
        Self { months, anchor, days }.within_reach()
    }

    fn within_reach(self) -> Result<Self, DateError> {
        let is_near = self.months.saturating_abs() <= MAX_OFFSET_YEARS * 12
            && self.days.saturating_abs() <= MAX_OFFSET_YEARS * 366;
        if is_near { Ok(self) } else { Err(DateError::FarOffset) }
    }

    pub fn apply(self, time: NaiveDateTime) -> NaiveDateTime {
        let months = Months::new(self.months.unsigned_abs() as u32);
        let time = if self.months < 0 { time - months } else { time + months };
        let weekday = i64::from(time.weekday().num_days_from_monday());
        let to_anchor = match self.anchor {
            None => 0,
            Some(Anchor::MonthFirst) => 1 - i64::from(time.day()),
            Some(Anchor::MonthLast) => i64::from(time.num_days_in_month()) - i64::from(time.day()),
            Some(Anchor::Monday) => -weekday,
            Some(Anchor::Sunday) => 6 - weekday,
        };
        time + TimeDelta::days(to_anchor + self.days)
    }
}

/// DolphinScheduler's `year_week`, as in `2022-34`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct YearWeek {
    /// Monday is 1.
    first_weekday: i64,
    separator: &'static str,
}

impl YearWeek {
    pub fn new(has_hyphen: bool, first_weekday: Option<i64>) -> Result<Self, DateError> {
        let first_weekday = Some(first_weekday.unwrap_or(1)).filter(|day| (1..=7).contains(day));
        let separator = if has_hyphen { "-" } else { "" };
        Ok(Self { first_weekday: first_weekday.ok_or(DateError::FirstWeekday)?, separator })
    }

    /// A week is numbered in the year that has its fourth day. The year that is written is the
    /// date's own, as in DolphinScheduler, so that a migrated task finds its old partitions.
    pub fn write(self, time: NaiveDateTime, out: &mut String) {
        let weekday = i64::from(time.weekday().number_from_monday());
        let fourth_day = time + TimeDelta::days(3 - (weekday - self.first_weekday).rem_euclid(7));
        let (year, week) = (time.year().rem_euclid(10_000), fourth_day.ordinal0() / 7 + 1);
        out.push_str(&format!("{year:04}{}{week:02}", self.separator));
    }
}
