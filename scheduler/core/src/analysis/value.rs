//! A value in a script that may change with the slot, and what it is for one slot.

use std::cmp::Ordering;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use crate::sql::{Moment, Part};
use crate::{Period, Unit};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    Text(Vec<Part>),
    Call(Box<Term>, Function),
}

/// The functions through which scripts pass their dates.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Function {
    AddSecs(i64),
    AddMonths(i64),
    StartOfDay,
    StartOf(Unit),
    EndOfMonth,
    /// The format is in chrono's spelling.
    Format(String),
    Remove(String),
    FirstChars(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Value {
    pub text: String,
    /// Its first instant, if it reads as a month, a date or a time.
    pub time: Option<NaiveDateTime>,
    digits: usize,
}

impl Term {
    pub fn is_dated(&self) -> bool {
        match self {
            Self::Text(parts) => parts.iter().any(|part| matches!(part, Part::Date(_))),
            Self::Call(argument, _) => argument.is_dated(),
        }
    }

    pub fn then(self, function: Function) -> Self {
        Self::Call(Box::new(self), function)
    }

    /// Returns `None` if a date function is given something that is not a date.
    pub fn at(&self, moment: Moment) -> Option<Value> {
        let (argument, function) = match self {
            Self::Text(parts) => return Some(Value::new(render(parts, moment))),
            Self::Call(argument, function) => (argument.at(moment)?, function),
        };
        let on_day = |date: NaiveDate| date.and_time(NaiveTime::MIN);
        let time = match function {
            Function::Remove(text) => return Some(Value::new(argument.text.replace(text, ""))),
            Function::FirstChars(count) => {
                return Some(Value::new(argument.text.chars().take(*count).collect()));
            }
            Function::Format(format) => {
                return Some(Value::new(argument.time?.format(format).to_string()));
            }
            Function::AddSecs(secs) => {
                argument.time?.checked_add_signed(TimeDelta::try_seconds(*secs)?)?
            }
            Function::AddMonths(count) => {
                let months = Months::new(count.unsigned_abs().try_into().ok()?);
                match count.signum() {
                    -1 => argument.time?.checked_sub_months(months)?,
                    _ => argument.time?.checked_add_months(months)?,
                }
            }
            Function::StartOfDay => on_day(argument.time?.date()),
            Function::StartOf(unit) => {
                on_day(Period::ToDate(*unit).window(argument.time?.date()).0?)
            }
            Function::EndOfMonth => on_day(end_of_month(argument.time?.date())),
        };
        let is_midnight = time.time() == NaiveTime::MIN;
        Some(Value::new(if is_midnight { time.date().to_string() } else { time.to_string() }))
    }
}

pub(super) fn render(parts: &[Part], moment: Moment) -> String {
    let mut text = String::new();
    for part in parts {
        match part {
            Part::Text(plain) => text.push_str(plain),
            Part::Date(date) => date.write(moment, &mut text),
        }
    }
    text
}

fn end_of_month(date: NaiveDate) -> NaiveDate {
    date + Days::new(u64::from(date.num_days_in_month()) - u64::from(date.day()))
}

impl Value {
    fn new(text: String) -> Self {
        let digits: Vec<u32> = text.chars().filter_map(|c| c.to_digit(10)).take(15).collect();
        Self { time: read_time(&text, &digits), digits: digits.len(), text }
    }

    /// Returns the last date of the month, day or hour that it names.
    pub fn last_date(&self) -> Option<NaiveDate> {
        let date = self.time?.date();
        Some(if self.digits == 6 { end_of_month(date) } else { date })
    }

    pub fn has_time_of_day(&self) -> bool {
        self.digits > 8
    }

    /// Returns whether no engine could take the two for equal, whatever the column's type or
    /// collation.
    pub fn differs(&self, other: &Self) -> bool {
        let number = |value: &Self| value.text.trim().parse::<f64>().ok();
        let is_truth = |value: &Self| matches!(value.text.as_str(), "t" | "f" | "true" | "false");
        self.text.trim().to_lowercase() != other.text.trim().to_lowercase()
            && (self.time.is_none() || self.time != other.time)
            && (number(self).is_none() || number(self) != number(other))
            && !is_truth(self)
            && !is_truth(other)
    }

    /// Only dates of one spelling are in the same order as text and as dates.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        if self.text == other.text {
            return Some(Ordering::Equal);
        }
        let is_alike = |(a, b): (char, char)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        let is_spelt_alike = self.text.chars().zip(other.text.chars()).all(is_alike);
        Some(self.time?.cmp(&other.time?)).filter(|order| order.is_ne() && is_spelt_alike)
    }
}

/// Reads the year, the month and so on down, with any separators between.
fn read_time(text: &str, digits: &[u32]) -> Option<NaiveDateTime> {
    let begins_with_year = text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let has_words = text.contains(|c: char| c.is_ascii_alphabetic() && c != 'T');
    if !begins_with_year || has_words || !matches!(digits.len(), 6 | 8 | 10 | 12 | 14) {
        return None;
    }
    let pair = |at: usize| Some(digits.get(at)? * 10 + digits.get(at + 1)?);
    let year = pair(0)? * 100 + pair(2)?;
    if !(1900..=2300).contains(&year) && year != 9999 {
        return None;
    }
    let [hour, minute, second] = [8, 10, 12].map(|at| pair(at).unwrap_or(0));
    NaiveDate::from_ymd_opt(year as i32, pair(4)?, pair(6).unwrap_or(1))?
        .and_hms_opt(hour, minute, second)
}
