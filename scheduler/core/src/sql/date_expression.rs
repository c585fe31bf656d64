//! The inside of `$[..]` and `${..}`: a format, and how far to move the date first.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;

use super::MAX_OFFSET_YEARS;
use super::date_format::{DateFormat, Field};
use super::date_function::{DateFunction, YearWeek};
use super::param_error::DateError;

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

/// An offset, in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct DateOffset {
    /// The terms in whole days, which move the wall clock.
    wall: i64,
    /// The terms with a division, which follow real time across a change of the clocks.
    real: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DateExpression {
    base: Base,
    shift: DateOffset,
    /// The function applies after the shift.
    function: DateFunction,
    format: DateFormat,
    /// If this is set, it is written in place of the format.
    year_week: Option<YearWeek>,
}

impl DateExpression {
    pub(super) fn parse(base: Base, text: &str) -> Result<Self, DateError> {
        let expression = match text.trim().split_once('(') {
            Some((function, arguments)) => parse_call(base, function, arguments)?,
            None => parse_offset(base, text)?,
        };
        if base == Base::BusinessDate && expression.format.has_time() {
            return Err(DateError::TimeOfBusinessDate);
        }
        Ok(expression)
    }

    pub fn write(&self, moment: Moment, out: &mut String) {
        let time = self.function.apply(match self.base {
            Base::Slot => self.shift.apply(moment.scheduled),
            Base::BusinessDate => {
                moment.bizdate.and_time(NaiveTime::MIN) + TimeDelta::seconds(self.shift.total())
            }
        });
        match self.year_week {
            Some(year_week) => year_week.write(time, out),
            None => self.format.write(time, out),
        }
    }
}

impl DateOffset {
    fn total(self) -> i64 {
        self.wall.saturating_add(self.real)
    }

    /// Days come first, and hours and minutes then count from the instant that they lead to.
    fn apply(self, slot: DateTime<Tz>) -> NaiveDateTime {
        let (zone, local) = (slot.timezone(), slot.naive_local() + TimeDelta::seconds(self.wall));
        if self.real == 0 {
            return local;
        }
        // A time that the clocks repeat or skip is read with the offset from before the change.
        let instant = match zone.from_local_datetime(&local).earliest() {
            _ if self.wall == 0 => slot,
            Some(instant) => instant,
            None => {
                let before = zone.offset_from_utc_datetime(&(local - TimeDelta::days(1)));
                zone.from_utc_datetime(&(local - before.fix()))
            }
        };
        (instant + TimeDelta::seconds(self.real)).naive_local()
    }
}

fn parse_call(base: Base, name: &str, arguments: &str) -> Result<DateExpression, DateError> {
    let name = name.trim().to_ascii_lowercase();
    if name == "timestamp" {
        return Err(DateError::Timestamp);
    }
    let arguments = arguments.strip_suffix(')').ok_or(DateError::Function)?;
    let (format, count) = match arguments.split_once(',') {
        Some((format, count)) => (format, Some(sum(count, 1)?.total())),
        None => (arguments, None),
    };
    let is_year_week = name == "year_week";
    let function =
        if is_year_week { DateFunction::default() } else { DateFunction::named(&name, count)? };
    let inner = parse_offset(base, format)?;
    if inner.function != DateFunction::default() {
        return Err(DateError::OffsetWithoutDay);
    }
    let year_week = is_year_week.then(|| YearWeek::new(inner.format.has_hyphen(), count));
    Ok(DateExpression { function, year_week: year_week.transpose()?, ..inner })
}

fn parse_offset(base: Base, text: &str) -> Result<DateExpression, DateError> {
    // A `-` before a letter is a separator in the format.
    let starts_offset = |&at: &usize| text[at + 1..].trim_start().starts_with(char::is_numeric);
    let at = text.match_indices(['+', '-']).map(|(at, _)| at).find(starts_offset);
    let format = DateFormat::parse(text[..at.unwrap_or(text.len())].trim())?;
    let shift = at.map_or(Ok(DateOffset::default()), |at| sum(&text[at..], SECS_A_DAY))?;
    let secs = shift.total();
    let (days, is_whole) = (secs / SECS_A_DAY, secs % SECS_A_DAY == 0);
    let (shift, months) = match base {
        Base::BusinessDate if !is_whole => return Err(DateError::TimeOfBusinessDate),
        _ if format.has(Field::Day) || secs == 0 => (shift, 0),
        Base::BusinessDate if format.has(Field::Month) => (DateOffset::default(), days),
        Base::BusinessDate => (DateOffset::default(), days * 12),
        Base::Slot if format.has_time() && !is_whole => (shift, 0),
        Base::Slot => return Err(DateError::OffsetWithoutDay),
    };
    let is_far = |secs: &i64| secs.saturating_abs() > MAX_OFFSET_YEARS * 366 * SECS_A_DAY;
    if [shift.wall, shift.real, shift.total()].iter().any(is_far) {
        return Err(DateError::FarOffset);
    }
    Ok(DateExpression {
        base,
        shift,
        function: DateFunction::months(months)?,
        format,
        year_week: None,
    })
}

/// Adds up terms such as `-7*2` and `+1/24`, in units of which `scale` make one.
fn sum(terms: &str, scale: i64) -> Result<DateOffset, DateError> {
    let mut rest = terms.trim();
    let mut shift = DateOffset::default();
    loop {
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let (term, later) = unsigned.split_at(unsigned.find(['+', '-']).unwrap_or(unsigned.len()));
        let total = if term.contains('/') { &mut shift.real } else { &mut shift.wall };
        *total = total.checked_add(sign * product(term, scale)?).ok_or(DateError::FarOffset)?;
        if later.is_empty() {
            return Ok(shift);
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
