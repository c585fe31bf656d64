//! The days, weeks or months that a range is cut into.

use chrono::{Days, NaiveDate};
use rota_core::{Period, Unit};
use serde::{Deserialize, Serialize};

const DAY: Days = Days::new(1);

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DateGrain {
    #[default]
    Day,
    Week,
    Month,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bucket {
    pub first: NaiveDate,
    /// The business date as of which its numbers are worked out.
    pub last: NaiveDate,
    /// Its week or month goes on after `last`.
    pub is_partial: bool,
}

impl DateGrain {
    pub(super) fn unit(self) -> Option<Unit> {
        match self {
            Self::Day => None,
            Self::Week => Some(Unit::Week),
            Self::Month => Some(Unit::Month),
        }
    }

    /// From the start of a date's bucket to that date.
    pub(super) fn period(self) -> Period {
        self.unit().map_or(Period::Days(1), Period::ToDate)
    }

    pub fn first_day(self, day: NaiveDate) -> NaiveDate {
        self.period().window(day).0.unwrap_or(day)
    }

    /// Cuts a range into buckets. The first begins where its week or month does, and the last ends
    /// at `to`.
    pub(super) fn buckets(self, from: NaiveDate, to: NaiveDate) -> Vec<Bucket> {
        let ends = |day: NaiveDate| self.first_day(day + DAY) > day;
        let lasts =
            from.iter_days().take_while(|&day| day <= to).filter(|&day| day == to || ends(day));
        lasts
            .map(|last| Bucket { first: self.first_day(last), last, is_partial: !ends(last) })
            .collect()
    }
}

/// The week or month in which the numbers end is shown as far as any indicator's go, so that one
/// which lags does not cut the others short.
pub(super) fn end_at_latest(buckets: &mut [Bucket], has_number: impl Fn(NaiveDate) -> bool) {
    for bucket in buckets.iter_mut().rev() {
        if has_number(bucket.last) {
            return;
        }
        let days = bucket.first.iter_days().take_while(|&day| day < bucket.last);
        if let Some(last) = days.filter(|&day| has_number(day)).last() {
            *bucket = Bucket { last, is_partial: true, ..*bucket };
            return;
        }
    }
}
