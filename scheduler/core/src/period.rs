//! Windows of business dates, such as `7d` and `mtd`.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Days, NaiveDate, Weekday};
use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::messages::{display_as_message, values as messages};

const MAX_DAYS: u16 = 3660;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Period {
    Days(u16),
    /// The window runs from the start of the unit to the date.
    ToDate(Unit),
    /// The window is the latest unit that is complete on the date.
    Complete(Unit),
    /// The window holds everything up to the date.
    AllTime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Unit {
    #[strum(serialize = "w")]
    Week,
    #[strum(serialize = "m")]
    Month,
    #[strum(serialize = "q")]
    Quarter,
    #[strum(serialize = "y")]
    Year,
}

impl Unit {
    fn first_day(self, date: NaiveDate) -> NaiveDate {
        let month0 = match self {
            Self::Week => return date.week(Weekday::Mon).first_day(),
            Self::Month => date.month0(),
            Self::Quarter => date.month0() / 3 * 3,
            Self::Year => 0,
        };
        NaiveDate::from_ymd_opt(date.year(), month0 + 1, 1).expect("every month has a first day")
    }
}

impl Period {
    /// Returns the first and last business date, both included. `td` has no first.
    pub fn window(self, bizdate: NaiveDate) -> (Option<NaiveDate>, NaiveDate) {
        let day = Days::new(1);
        match self {
            Self::Days(days) => (Some(bizdate + day - Days::new(days.into())), bizdate),
            Self::ToDate(unit) => (Some(unit.first_day(bizdate)), bizdate),
            Self::Complete(unit) => {
                let last = unit.first_day(bizdate + day) - day;
                (Some(unit.first_day(last)), last)
            }
            Self::AllTime => (None, bizdate),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PeriodError(String);

impl From<&PeriodError> for Message {
    fn from(error: &PeriodError) -> Self {
        messages::period_not_understood(&error.0, MAX_DAYS)
    }
}

display_as_message!(PeriodError);

impl std::error::Error for PeriodError {}

impl FromStr for Period {
    type Err = PeriodError;

    fn from_str(text: &str) -> Result<Self, PeriodError> {
        let word = text.trim().to_ascii_lowercase();
        let period = if word == "td" {
            Some(Self::AllTime)
        } else if let Some(unit) = word.strip_suffix("td") {
            unit.parse().ok().map(Self::ToDate)
        } else if let Some(unit) = word.strip_prefix('c') {
            unit.parse().ok().map(Self::Complete)
        } else {
            let days = word.strip_suffix('d').and_then(|days| days.parse().ok());
            days.filter(|days| (1..=MAX_DAYS).contains(days)).map(Self::Days)
        };
        period.ok_or_else(|| PeriodError(text.to_owned()))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Days(days) => write!(f, "{days}d"),
            Self::ToDate(unit) => write!(f, "{unit}td"),
            Self::Complete(unit) => write!(f, "c{unit}"),
            Self::AllTime => f.write_str("td"),
        }
    }
}

impl TryFrom<String> for Period {
    type Error = PeriodError;

    fn try_from(text: String) -> Result<Self, PeriodError> {
        text.parse()
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        period.to_string()
    }
}
