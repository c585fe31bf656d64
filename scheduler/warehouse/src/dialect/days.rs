//! The SQL that reads and compares a column of days, in any of its formats.

use chrono::NaiveDate;
use rota_core::DaySet;

use super::Dialect;
use crate::{DayFormat, Days, EARLIEST, LATEST};

const DAY: chrono::Days = chrono::Days::new(1);

impl DayFormat {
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

    /// The conditions that keep a value to these days. If it has a time, the days between them pass
    /// too.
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
