//! Quartz cron, which DataWorks, Taier and DolphinScheduler use: seconds come first, a year may
//! come last, and Sunday is 1.

use chrono::{Days, NaiveDate};
use rota_message::Message;

use super::ScheduleError;
use super::schedule::{DayRule, LAST_WEEK, Schedule, bits};
use super::unix_cron::{WEEKDAYS, expand_weekdays};
use crate::messages::schedules as messages;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

struct Field {
    title: fn() -> Message,
    range: fn() -> Message,
    first: u32,
    last: u32,
    names: &'static [&'static str],
}

const SECOND: Field = Field {
    title: messages::cron_second_field,
    range: || Message::verbatim(0),
    first: 0,
    last: 59,
    names: &[],
};
const MINUTE: Field = Field {
    title: messages::cron_minute_field,
    range: || messages::cron_number_range(0, 59),
    ..SECOND
};
const HOUR: Field = Field {
    title: messages::cron_hour_field,
    range: || messages::cron_number_range(0, 23),
    last: 23,
    ..SECOND
};
const MONTH_DAY: Field = Field {
    title: messages::cron_month_day_field,
    range: messages::cron_quartz_month_day_range,
    first: 1,
    last: 31,
    names: &[],
};
const MONTH: Field = Field {
    title: messages::cron_month_field,
    range: || messages::cron_month_range("JAN", "DEC"),
    first: 1,
    last: 12,
    names: &MONTHS,
};
const WEEKDAY: Field = Field {
    title: messages::cron_weekday_field,
    range: messages::cron_quartz_weekday_range,
    first: 1,
    last: 7,
    names: &WEEKDAYS,
};

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

impl Field {
    fn invalid(&self, text: &str) -> ScheduleError {
        let (field, range) = ((self.title)(), (self.range)());
        ScheduleError::CronField { text: text.into(), field, range, is_quartz: true }
    }

    fn value(&self, text: &str) -> Option<u32> {
        let is_named =
            |name: &&str| [name, &name[..3]].iter().any(|n| n.eq_ignore_ascii_case(text));
        let named = self.names.iter().position(is_named).map(|index| index as u32 + 1);
        named.or(number(text)).filter(|value| (self.first..=self.last).contains(value))
    }

    /// Returns the values of one item of a list.
    fn item(&self, item: &str) -> Option<Vec<u32>> {
        let (range, step) = match item.split_once('/') {
            // Quartz ignores a step after a name, which its author cannot have meant.
            Some((range, _)) if range.contains(char::is_alphabetic) => return None,
            Some((range, step)) => (range, Some(number(step).filter(|&step| step <= self.last)?)),
            None => (item, None),
        };
        let (from, to) = match (range.split_once('-'), step) {
            (Some((from, to)), _) => (self.value(from)?, self.value(to)?),
            _ if range == "*" || (range.is_empty() && step.is_some()) => (self.first, self.last),
            (None, None | Some(0)) => return Some(vec![self.value(range)?]),
            (None, Some(_)) => (self.value(range)?, self.last),
        };
        // A range such as 22-2 wraps around.
        let count = self.last - self.first + 1;
        let to = if to < from { to + count } else { to };
        let step = Some(step.unwrap_or(1) as usize).filter(|&step| step > 0)?;
        Some((from..=to).step_by(step).map(|at| (at - self.first) % count + self.first).collect())
    }

    /// Returns a field's values in ascending order, each once.
    fn values(&self, text: &str) -> Result<Vec<u32>, ScheduleError> {
        let items: Option<Vec<_>> = text.split(',').map(|item| self.item(item)).collect();
        let mut values = items.ok_or_else(|| self.invalid(text))?.concat();
        values.sort_unstable();
        values.dedup();
        Ok(values)
    }
}

/// There must be six or seven `fields`.
pub(super) fn parse(fields: &[&str]) -> Result<Schedule, ScheduleError> {
    let &[second, minute, hour, month_day, month, weekday, ref year @ ..] = fields else {
        return Err(ScheduleError::CronFields(fields.len()));
    };
    let (seconds, minutes) = (SECOND.values(second)?, MINUTE.values(minute)?);
    let (hours, months) = (HOUR.values(hour)?, bits(MONTH.values(month)?));
    let is_open = |field| matches!(field, "*" | "?");
    let days = match (is_open(month_day), is_open(weekday)) {
        (true, true) => DayRule::every_day(),
        (false, true) => month_days(month_day).ok_or_else(|| MONTH_DAY.invalid(month_day))?,
        (true, false) => {
            if month_day == "*" {
                refuse_numbered_weekday(fields)?;
            }
            weekdays(weekday).ok_or_else(|| WEEKDAY.invalid(weekday))?
        }
        (false, false) => return Err(ScheduleError::CronBothDays),
    };
    if seconds != [0] {
        return Err(ScheduleError::CronSeconds(format!("0 {}", fields[1..].join(" "))));
    }
    if let Some(year) = year.first().filter(|year| !is_open(year)) {
        return Err(ScheduleError::CronYear { line: fields[..6].join(" "), bounds: bounds(year) });
    }
    let times = hours.iter().flat_map(|hour| minutes.iter().map(move |at| (hour * 60 + at) as u16));
    Schedule::new(DayRule { months, ..days }, times.collect())
}

fn month_days(field: &str) -> Option<DayRule> {
    let field = field.to_ascii_uppercase();
    let (field, nearest_workday) =
        field.strip_suffix('W').map_or((&*field, false), |day| (day, true));
    let mut rule = DayRule { month_days: 0, nearest_workday, ..DayRule::every_day() };
    for item in field.split(',') {
        match item.strip_prefix('L') {
            Some("") => rule.days_before_last |= 1,
            Some(offset) => {
                let offset = number(offset.strip_prefix('-')?).filter(|&days| days <= 30)?;
                rule.days_before_last |= 1 << offset;
            }
            None => rule.month_days |= bits(MONTH_DAY.item(item)?),
        }
    }
    if nearest_workday {
        return (rule.month_days.count_ones() + rule.days_before_last.count_ones() == 1)
            .then_some(rule);
    }
    // `L` is then the same schedule as `days: last`, and so compares equal to it.
    if rule.days_before_last == 1 && rule.month_days & bits([29, 30]) == 0 {
        let month_days = rule.month_days | bits([31]);
        return Some(DayRule { month_days, clamp: true, days_before_last: 0, ..rule });
    }
    Some(rule)
}

/// Parts `6#3` or `6L` into the day and what follows it.
fn split_week(field: &str) -> (&str, &str) {
    let last = || field.strip_suffix(['L', 'l']).map(str::len);
    field.split_at(field.find('#').or_else(last).unwrap_or(field.len()))
}

fn weekdays(field: &str) -> Option<DayRule> {
    let (days, week) = match split_week(field) {
        (days, "") => (WEEKDAY.values(days).ok()?, 0),
        // By itself, `L` is the last day of the week.
        ("", "L" | "l") => (vec![7], 0),
        (day, "L" | "l") => (vec![WEEKDAY.value(day)?], LAST_WEEK),
        (day, week) => {
            (vec![WEEKDAY.value(day)?], number(&week[1..]).filter(|week| (1..=5).contains(week))?)
        }
    };
    Some(DayRule { weekdays: bits(days.iter().map(|day| day - 1)), week, ..DayRule::every_day() })
}

/// Without its `?` and its seconds, nothing shows that a line is Quartz's. Unix and Spring give
/// each weekday a number that is one less, so the refusal spells out both readings.
fn refuse_numbered_weekday(fields: &[&str]) -> Result<(), ScheduleError> {
    let (days, week) = split_week(fields[5]);
    if !days.contains(|c: char| c.is_ascii_digit()) {
        return Ok(());
    }
    let line = |days: Vec<u32>| {
        let names: Vec<&str> = days.iter().map(|&day| &WEEKDAYS[day as usize][..3]).collect();
        let weekday = (names.join(",") + week).to_ascii_uppercase();
        let mut fields = fields.to_vec();
        (fields[3], fields[5]) = ("?", &weekday);
        fields.join(" ")
    };
    let quartz = WEEKDAY.values(days).ok().map(|days| days.iter().map(|day| day - 1).collect());
    let readings = [
        quartz.map(|days| messages::cron_line_in_quartz_numbering(&line(days))),
        expand_weekdays(days).map(|days| messages::cron_line_in_unix_numbering(&line(days))),
    ];
    let advice: Vec<Message> = readings.into_iter().flatten().collect();
    match advice.is_empty() {
        true => Err(WEEKDAY.invalid(fields[5])),
        false => Err(ScheduleError::CronWeekday(Message::join(advice, ", or ", "；"))),
    }
}

/// Refuses five fields that have Quartz's marks, if the seconds are all that they lack.
pub(super) fn lacks_seconds(fields: [&str; 5]) -> Option<ScheduleError> {
    let [minute, hour, month_day, month, weekday] = fields;
    let has_marks = month_day.contains(['?', 'L', 'l', 'W', 'w'])
        || weekday == "?"
        || !split_week(weekday).1.is_empty();
    if !has_marks {
        return None;
    }
    let unmarked = if month_day == "?" { "*" } else { month_day };
    match parse(&["0", minute, hour, unmarked, month, weekday]) {
        Ok(_) => Some(ScheduleError::CronMarks(format!("0 {}", fields.join(" ")))),
        Err(error) => matches!(error, ScheduleError::CronWeekday(_)).then_some(error),
    }
}

/// Returns the `start` and `end` that keep a task to a year, or to a range of years.
fn bounds(years: &str) -> Message {
    let (from, to) = years.split_once('-').unwrap_or((years, years));
    let year = |text| number(text).filter(|year| (1970..=2199).contains(year));
    match year(from).zip(year(to)).filter(|(from, to)| from <= to) {
        Some((from, to)) => {
            // Both are business dates, which are a day before their slots.
            let bizdate = |year: u32, month, day| {
                let date =
                    NaiveDate::from_ymd_opt(year as i32, month, day).expect("it is in range");
                (date - Days::new(1)).max(NaiveDate::default())
            };
            messages::cron_year_bounds(bizdate(from, 1, 1), bizdate(to, 12, 31))
        }
        None => messages::cron_year_bounds_for_each_run(),
    }
}
