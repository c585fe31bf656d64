//! Moving a window back in time, for year-on-year and period-on-period comparisons.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Days, Months, NaiveDate};
use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::messages::{display_as_message, values as messages};
use crate::{Period, Unit};

const MAX_YEARS: u16 = 20;
const DAYS_A_MONTH: f64 = 365.2425 / 12.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    Days(u16),
    Months(u16),
}

impl Shift {
    /// Returns the date that stands for `date` in the earlier window of a period.
    ///
    /// Weeks keep their weekday, so a year is 52 of them. Periods made of months keep a month's
    /// end, so that April is compared with the whole of March.
    pub fn date(self, period: Period, date: NaiveDate) -> NaiveDate {
        let months = match self {
            Self::Days(days) => return date - Days::new(days.into()),
            Self::Months(months) => Months::new(months.into()),
        };
        match period {
            Period::ToDate(Unit::Week) | Period::Complete(Unit::Week) => {
                let weeks = (f64::from(months.as_u32()) * DAYS_A_MONTH / 7.0).round();
                date - Days::new(weeks as u64 * 7)
            }
            Period::Days(_) => date - months,
            _ if date.day() == u32::from(date.num_days_in_month()) => {
                date + Days::new(1) - months - Days::new(1)
            }
            _ => date - months,
        }
    }

    pub fn window(self, period: Period, date: NaiveDate) -> (Option<NaiveDate>, NaiveDate) {
        period.window(self.date(period, period.window(date).1))
    }

    /// Returns whether it moves a complete week, month, quarter or year onto another.
    pub fn suits(self, period: Period) -> bool {
        match (period, self) {
            (Period::Complete(Unit::Week), Self::Days(days)) => days % 7 == 0,
            (Period::Complete(_), Self::Days(_)) => false,
            (Period::Complete(Unit::Quarter), Self::Months(months)) => months % 3 == 0,
            (Period::Complete(Unit::Year), Self::Months(months)) => months % 12 == 0,
            _ => true,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShiftError(String);

impl From<&ShiftError> for Message {
    fn from(error: &ShiftError) -> Self {
        messages::shift_not_understood(&error.0, MAX_YEARS)
    }
}

display_as_message!(ShiftError);

impl std::error::Error for ShiftError {}

impl FromStr for Shift {
    type Err = ShiftError;

    fn from_str(text: &str) -> Result<Self, ShiftError> {
        let read = || {
            let word = text.trim().to_ascii_lowercase();
            let (count, unit) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
            let count: u16 = count.parse().ok().filter(|&count| count > 0)?;
            let days = |each| {
                count.checked_mul(each).filter(|&days| days <= MAX_YEARS * 366).map(Self::Days)
            };
            let months = |each| {
                count.checked_mul(each).filter(|&months| months <= MAX_YEARS * 12).map(Self::Months)
            };
            match unit.trim().trim_end_matches('s') {
                "d" | "day" => days(1),
                "w" | "week" => days(7),
                "month" => months(1),
                "q" | "quarter" => months(3),
                "y" | "year" => months(12),
                _ => None,
            }
        };
        read().ok_or_else(|| ShiftError(text.to_owned()))
    }
}

impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, unit) = match *self {
            Self::Days(days) => (days, "day"),
            Self::Months(months) if months % 12 == 0 => (months / 12, "year"),
            Self::Months(months) => (months, "month"),
        };
        write!(f, "{count} {unit}{}", if count == 1 { "" } else { "s" })
    }
}
