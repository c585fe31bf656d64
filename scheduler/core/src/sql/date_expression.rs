//! The inside of `$[..]` and `${..}`: a format, and how far to move the date first.

use chrono::{DateTime, Months, NaiveDate, NaiveTime, TimeDelta};
use chrono_tz::Tz;

use super::MAX_OFFSET_YEARS;
use super::date_format::{DateFormat, Field};
use super::error::DateError;

const SECS_A_DAY: i64 = 24 * 3600;

/// What a slot gives its parameters.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub scheduled: DateTime<Tz>,
    pub bizdate: NaiveDate,
}

impl Default for Moment {
    fn default() -> Self {
        let scheduled = DateTime::UNIX_EPOCH.with_timezone(&Tz::UTC);
        Self { scheduled, bizdate: NaiveDate::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    Slot,
    BusinessDate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shift {
    Secs(i64),
    Months(i64),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DateExpression {
    base: Base,
    shift: Shift,
    format: DateFormat,
}

impl DateExpression {
    pub(super) fn parse(base: Base, text: &str) -> Result<Self, DateError> {
        let (format, shift) = match text.trim().split_once('(') {
            Some((function, arguments)) => parse_call(function, arguments)?,
            None => parse_offset(base, text)?,
        };
        if base == Base::BusinessDate && format.has_time() {
            return Err(DateError::TimeOfBusinessDate);
        }
        let (distance, a_year) = match shift {
            Shift::Secs(secs) => (secs, 366 * SECS_A_DAY),
            Shift::Months(months) => (months, 12),
        };
        if distance.saturating_abs() > MAX_OFFSET_YEARS * a_year {
            return Err(DateError::FarOffset);
        }
        Ok(Self { base, shift, format })
    }

    pub fn write(&self, moment: Moment, out: &mut String) {
        let from = match self.base {
            Base::Slot => moment.scheduled.naive_local(),
            Base::BusinessDate => moment.bizdate.and_time(NaiveTime::MIN),
        };
        let time = match self.shift {
            Shift::Secs(secs) => from + TimeDelta::seconds(secs),
            Shift::Months(months @ 0..) => from + Months::new(months as u32),
            Shift::Months(months) => from - Months::new(-months as u32),
        };
        self.format.write(time, out);
    }
}

fn parse_call(function: &str, arguments: &str) -> Result<(DateFormat, Shift), DateError> {
    let (format, months) = arguments
        .strip_suffix(')')
        .and_then(|arguments| arguments.split_once(','))
        .filter(|_| function.trim().eq_ignore_ascii_case("add_months"))
        .ok_or(DateError::Function)?;
    Ok((DateFormat::parse(format.trim())?, Shift::Months(sum(months, 1)?)))
}

fn parse_offset(base: Base, text: &str) -> Result<(DateFormat, Shift), DateError> {
    // A `-` before a letter is a separator in the format.
    let starts_offset = |&at: &usize| text[at + 1..].trim_start().starts_with(char::is_numeric);
    let Some(at) = text.match_indices(['+', '-']).map(|(at, _)| at).find(starts_offset) else {
        return Ok((DateFormat::parse(text.trim())?, Shift::Secs(0)));
    };
    let (format, offset) = (DateFormat::parse(text[..at].trim())?, &text[at..]);
    let secs = sum(offset, SECS_A_DAY)?;
    let is_whole = secs % SECS_A_DAY == 0;
    let shift = match base {
        Base::BusinessDate if !is_whole => return Err(DateError::TimeOfBusinessDate),
        _ if format.has(Field::Day) || secs == 0 => Shift::Secs(secs),
        Base::BusinessDate if format.has(Field::Month) => Shift::Months(secs / SECS_A_DAY),
        Base::BusinessDate => Shift::Months(secs / SECS_A_DAY * 12),
        Base::Slot if format.has_time() && !is_whole => Shift::Secs(secs),
        Base::Slot => return Err(DateError::OffsetWithoutDay),
    };
    Ok((format, shift))
}

/// Adds up terms such as `-7*2` and `+1/24`, in units of which `scale` make one.
fn sum(terms: &str, scale: i64) -> Result<i64, DateError> {
    let mut rest = terms.trim();
    let mut total = 0_i64;
    loop {
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let (term, later) = unsigned.split_at(unsigned.find(['+', '-']).unwrap_or(unsigned.len()));
        total = total.checked_add(sign * product(term, scale)?).ok_or(DateError::FarOffset)?;
        if later.is_empty() {
            return Ok(total);
        }
        rest = later;
    }
}

fn product(term: &str, scale: i64) -> Result<i64, DateError> {
    let (mut above, mut below) = (scale, 1_i64);
    for factor in term.split('*') {
        for (index, digits) in factor.split('/').enumerate() {
            let side = if index == 0 { &mut above } else { &mut below };
            *side = side.checked_mul(number(digits.trim())?).ok_or(DateError::FarOffset)?;
        }
    }
    if above.checked_rem(below) == Some(0) { Ok(above / below) } else { Err(DateError::Offset) }
}

fn number(digits: &str) -> Result<i64, DateError> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        Err(DateError::Offset)
    } else if digits.len() > 1 && digits.starts_with('0') {
        Err(DateError::LeadingZero)
    } else {
        digits.parse().map_err(|_| DateError::FarOffset)
    }
}
