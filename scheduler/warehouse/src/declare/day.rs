//! Ranges of days, and the formats in which a column holds a day.

use chrono::NaiveDate;
use rota_core::DaySet;
use rota_message::Message;
use serde::{Deserialize, Serialize};

use super::{Name, messages};

/// These two stand for the open ends of a set of days.
pub(crate) const EARLIEST: NaiveDate = NaiveDate::from_ymd_opt(1900, 1, 1).unwrap();
pub(crate) const LATEST: NaiveDate = NaiveDate::from_ymd_opt(2199, 12, 31).unwrap();
const SAMPLE_DAY: NaiveDate = NaiveDate::from_ymd_opt(2027, 1, 31).unwrap();

/// A range of days with both ends included, either of which may be open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Days {
    pub first: Option<NaiveDate>,
    pub last: Option<NaiveDate>,
}

impl Days {
    pub fn one(day: NaiveDate) -> Self {
        Self::between(day, day)
    }

    pub fn between(first: NaiveDate, last: NaiveDate) -> Self {
        Self { first: Some(first), last: Some(last) }
    }

    /// The least range that holds all of these.
    pub(crate) fn hull(all: &[Self]) -> Self {
        let lasts: Option<Vec<NaiveDate>> = all.iter().map(|days| days.last).collect();
        Self {
            first: all.iter().map(|days| days.first).min().flatten(),
            last: lasts.and_then(|lasts| lasts.into_iter().max()),
        }
    }

    pub(crate) fn around(days: &[NaiveDate]) -> Self {
        Self { first: days.iter().min().copied(), last: days.iter().max().copied() }
    }

    pub(crate) fn set(self) -> DaySet {
        DaySet::between(self.first.unwrap_or(EARLIEST), self.last.unwrap_or(LATEST))
    }

    pub(crate) fn only(self) -> Option<NaiveDate> {
        self.first.filter(|_| self.first == self.last)
    }
}

impl From<(Option<NaiveDate>, NaiveDate)> for Days {
    fn from((first, last): (Option<NaiveDate>, NaiveDate)) -> Self {
        Self { first, last: Some(last) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DayColumn {
    pub column: Name,
    pub format: DayFormat,
}

/// How a column spells a day. Each format sorts as its days do, so a range of them prunes
/// partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DayFormat {
    /// A date or a timestamp.
    Date,
    /// An integer such as 20270104.
    Number,
    /// Year, month and day. Unless `is_whole`, a time may follow.
    Text { separator: Option<char>, is_whole: bool },
}

impl DayFormat {
    pub const COMPACT: Self = Self::Text { separator: None, is_whole: true };
    pub const ISO: Self = Self::Text { separator: Some('-'), is_whole: true };

    /// Reads a pattern such as `yyyyMMdd` or `yyyy-MM-dd HH:mm:ss`.
    pub fn parse(pattern: &str) -> Option<Self> {
        let pattern = pattern.trim().to_ascii_lowercase();
        [None, Some('-'), Some('/'), Some('.'), Some('_')].into_iter().find_map(|separator| {
            let gap = separator.map(String::from).unwrap_or_default();
            let rest = pattern.strip_prefix(&format!("yyyy{gap}mm{gap}dd"))?;
            Some(Self::Text { separator, is_whole: rest.is_empty() })
        })
    }

    /// The same format, for values that may go on with a time.
    pub fn with_time(self) -> Self {
        match self {
            Self::Text { separator, .. } => Self::Text { separator, is_whole: false },
            other => other,
        }
    }

    /// Whether each day has one value.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Number | Self::Text { is_whole: true, .. })
    }

    fn pattern(self) -> String {
        match self {
            Self::Date => "%Y-%m-%d".into(),
            Self::Text { separator: Some(gap), .. } => format!("%Y{gap}%m{gap}%d"),
            _ => "%Y%m%d".into(),
        }
    }

    pub fn write(self, day: NaiveDate) -> String {
        day.format(&self.pattern()).to_string()
    }

    /// The day of a value as an engine gives it.
    pub fn read(self, value: &str) -> Option<NaiveDate> {
        let (day, rest) = NaiveDate::parse_and_remainder(value, &self.pattern()).ok()?;
        (value.starts_with(&self.write(day)) && (rest.is_empty() || !self.is_whole()))
            .then_some(day)
    }

    /// Reads a day that must be spelled exactly in this format. `column` is named in the error.
    pub(crate) fn read_written(self, text: &str, column: &Message) -> Result<NaiveDate, Message> {
        self.read(text)
            .filter(|&day| self.write(day) == text)
            .ok_or_else(|| messages::day_values_misformatted(column, text, &self.write(SAMPLE_DAY)))
    }
}
