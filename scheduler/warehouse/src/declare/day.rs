//! Columns that hold a day, and the conditions on them.

use chrono::NaiveDate;
use rota_core::DaySet;
use serde::{Deserialize, Serialize};

use super::Name;
use crate::dialect::Dialect;

const DAY: chrono::Days = chrono::Days::new(1);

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

/// Only formats that sort as their days do, so that a range of them can prune.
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

    pub(crate) fn literal(self, day: NaiveDate, sql: &dyn Dialect) -> String {
        match self {
            Self::Date => sql.date(day),
            Self::Number => self.write(day),
            Self::Text { .. } => sql.text(&self.write(day)),
        }
    }

    pub(crate) fn since(self, value: &str, day: NaiveDate, sql: &dyn Dialect) -> String {
        format!("{value} >= {}", self.literal(day, sql))
    }

    pub(crate) fn after(self, value: &str, day: NaiveDate, sql: &dyn Dialect) -> String {
        match self.is_whole() {
            true => format!("{value} > {}", self.literal(day, sql)),
            false => self.since(value, day + DAY, sql),
        }
    }

    pub(crate) fn through(self, value: &str, day: NaiveDate, sql: &dyn Dialect) -> String {
        match self.is_whole() {
            true => format!("{value} <= {}", self.literal(day, sql)),
            false => format!("{value} < {}", self.literal(day + DAY, sql)),
        }
    }

    /// The conditions that keep a value within some days.
    pub(crate) fn within(self, value: &str, days: Days, sql: &dyn Dialect) -> Vec<String> {
        let literal = |day| self.literal(day, sql);
        match (days.first, days.last) {
            (Some(first), Some(last)) if self.is_whole() && first == last => {
                vec![format!("{value} = {}", literal(first))]
            }
            (Some(first), Some(last)) if self.is_whole() => {
                vec![format!("{value} BETWEEN {} AND {}", literal(first), literal(last))]
            }
            (first, last) => {
                let since = first.map(|day| self.since(value, day, sql));
                since.into_iter().chain(last.map(|day| self.through(value, day, sql))).collect()
            }
        }
    }

    /// The conditions that keep a value to these days, or if it has a time, around them.
    pub(crate) fn among(self, value: &str, days: &[NaiveDate], sql: &dyn Dialect) -> Vec<String> {
        let has_gaps = days.windows(2).any(|pair| pair[0] + DAY < pair[1]);
        if !has_gaps || !self.is_whole() {
            return self.within(value, Days::around(days), sql);
        }
        let days: Vec<String> = days.iter().map(|&day| self.literal(day, sql)).collect();
        vec![format!("{value} IN ({})", days.join(", "))]
    }

    /// The condition that keeps a value to these days.
    pub(crate) fn in_set(self, value: &str, days: &DaySet, sql: &dyn Dialect) -> String {
        let range = |&(first, last): &(NaiveDate, NaiveDate)| {
            let [first, last] =
                [first, last].map(|day| Some(day).filter(|&day| EARLIEST < day && day < LATEST));
            let conditions = self.within(value, Days { first, last }, sql);
            if conditions.is_empty() { "1 = 1".into() } else { conditions.join(" AND ") }
        };
        match &days.ranges().iter().map(range).collect::<Vec<_>>()[..] {
            [] => "1 = 0".into(),
            [only] => only.clone(),
            ranges => format!("({})", ranges.join(" OR ")),
        }
    }

    /// The value's day as text, just as it is written, for [`Self::read_written`].
    pub(crate) fn written(self, value: &str, sql: &dyn Dialect) -> String {
        let as_text = |value: &str| format!("CAST({value} AS {})", sql.text_type());
        match self {
            // Hive casts what is no date to NULL.
            Self::Date => format!("coalesce({}, {})", as_text(&sql.date_of(value)), as_text(value)),
            Self::Number => as_text(value),
            Self::Text { .. } => as_text(&self.day_of(value, sql)),
        }
    }

    /// `column` names where the value is, for the error.
    pub(crate) fn read_written(self, text: &str, column: &str) -> Result<NaiveDate, String> {
        self.read(text).filter(|&day| self.write(day) == text).ok_or_else(|| {
            format!(
                "{column} holds values such as {text:.200?}, but is declared to look like {:?}. \
                 Their rows would count on a wrong day or on none: correct them, or the column's `format`",
                self.write(SAMPLE_DAY)
            )
        })
    }

    /// The value as 20 digits that sort as instants do. `if_untimed` follows a day without a time.
    pub(crate) fn instant(self, value: &str, if_untimed: char, sql: &dyn Dialect) -> String {
        let day =
            format!("{} || '{}'", self.digits(value, sql), String::from(if_untimed).repeat(12));
        let (digits, day_length) = match self {
            Self::Date => (sql.instant_of(value), 10),
            Self::Text { separator, is_whole: false } => {
                (sql.digits_in(value), if separator.is_some() { 10 } else { 8 })
            }
            _ => return format!("({day})"),
        };
        format!(
            "CASE WHEN length(CAST({value} AS {})) > {day_length} THEN substr({digits} || '000000000000', 1, 20) ELSE {day} END",
            sql.text_type()
        )
    }

    /// The value without its time.
    pub(crate) fn day_of(self, value: &str, sql: &dyn Dialect) -> String {
        match self {
            Self::Date => sql.date_of(value),
            Self::Text { separator, is_whole: false } => {
                format!("substr({value}, 1, {})", if separator.is_some() { 10 } else { 8 })
            }
            _ => value.to_owned(),
        }
    }

    /// The value's day as yyyyMMdd text, in which any two formats can be compared.
    pub(crate) fn digits(self, value: &str, sql: &dyn Dialect) -> String {
        match self {
            Self::Date => sql.digits_of(value),
            Self::Number => format!("CAST({value} AS {})", sql.text_type()),
            Self::Text { separator: None, .. } => self.day_of(value, sql),
            Self::Text { separator: Some(gap), .. } => {
                format!("replace({}, '{gap}', '')", self.day_of(value, sql))
            }
        }
    }
}
