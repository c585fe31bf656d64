//! Five-field Unix cron.
//!
//! The `cron` crate only expands the fields. Its own meaning differs from Unix: it numbers
//! weekdays from 1, ANDs the two day fields, and drops a run in a clock gap.

use cron::TimeUnitSpec;

use super::ScheduleError;
use super::schedule::{DayRule, Schedule, bits};
use crate::messages::schedules as messages;

pub(super) const WEEKDAYS: [&str; 7] =
    ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

pub(super) fn parse(fields: [&str; 5]) -> Result<Schedule, ScheduleError> {
    let [minute, hour, month_day, month, weekday] = fields;
    let invalid = |text: &str, field, range| ScheduleError::CronField {
        text: text.into(),
        field,
        range,
        is_quartz: false,
    };
    let minutes = expand(1, minute).ok_or_else(|| {
        invalid(minute, messages::cron_minute_field(), messages::cron_number_range(0, 59))
    })?;
    let hours = expand(2, hour).ok_or_else(|| {
        invalid(hour, messages::cron_hour_field(), messages::cron_number_range(0, 23))
    })?;
    let month_days = expand(3, month_day).ok_or_else(|| {
        invalid(month_day, messages::cron_month_day_field(), messages::cron_number_range(1, 31))
    })?;
    let months = expand(4, month).ok_or_else(|| {
        invalid(month, messages::cron_month_field(), messages::cron_month_range("jan", "dec"))
    })?;
    let weekdays = expand_weekdays(weekday).ok_or_else(|| {
        invalid(weekday, messages::cron_weekday_field(), messages::cron_weekday_range())
    })?;
    let days = DayRule {
        months: bits(months),
        month_days: bits(month_days),
        weekdays: bits(weekdays),
        either: !month_day.starts_with('*') && !weekday.starts_with('*'),
        ..DayRule::every_day()
    };
    let times = hours.iter().flat_map(|hour| minutes.iter().map(move |at| (hour * 60 + at) as u16));
    Schedule::new(days, times.collect())
}

/// Returns the values of one field, by its position among the `cron` crate's six.
fn expand(position: usize, field: &str) -> Option<Vec<u32>> {
    // Quartz's `?` would count as a restricted field, and so be ORed with the other.
    if field.contains('?') {
        return None;
    }
    let mut fields = ["*"; 6];
    fields[position] = field;
    let parsed: cron::Schedule = fields.join(" ").parse().ok()?;
    Some(match position {
        1 => parsed.minutes().iter().collect(),
        2 => parsed.hours().iter().collect(),
        3 => parsed.days_of_month().iter().collect(),
        _ => parsed.months().iter().collect(),
    })
}

/// The `cron` crate numbers weekdays from 1, so this has it read the field as minutes, which count
/// from 0.
pub(super) fn expand_weekdays(field: &str) -> Option<Vec<u32>> {
    let mut numeric = field.to_ascii_lowercase().replace("sunday", "sun").replace("-sun", "-7");
    for (number, name) in WEEKDAYS.iter().enumerate() {
        let number = number.to_string();
        numeric = numeric.replace(name, &number).replace(&name[..3], &number);
    }
    let mut numbers = numeric.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    if numbers.any(|number| !matches!(number.parse::<u32>(), Ok(0..=7))) {
        return None;
    }
    Some(expand(1, &numeric)?.into_iter().filter(|&day| day <= 7).map(|day| day % 7).collect())
}
