//! Every way to write a schedule.

use chrono::{NaiveTime, Weekday};
use rota_core::Schedule;
use serde_json::Value;

use crate::read::{Field, Keys, Object, parse_secs};

const DETAILS: &[&str] = &["at", "days", "minute", "between"];
const KEYS: Keys = Keys::only(&[&["every", "cron"], DETAILS]);
const FORMS: &str = "`manual`, `{every: day, at: \"02:00\"}` or `{cron: \"0 2 * * *\"}`";
const MINUTES_A_DAY: u32 = 24 * 60;

#[derive(Clone, Copy)]
enum Every {
    Day,
    Week,
    Month,
    Minutes(u32),
}

pub(super) fn read(field: &Field) -> Option<Schedule> {
    if !field.value.is_object() {
        return read_word(field);
    }
    let object = field.object(&KEYS)?;
    match (object.get("every"), object.get("cron")) {
        (Some(_), Some(cron)) => cron.refuse("a schedule has `every` or `cron`: remove one"),
        (None, Some(cron)) => {
            allow_only(&object, &[], "`cron`");
            read_cron(&cron)
        }
        (_, None) if object.is_misspelt("cron") => None,
        (_, None) => {
            let wanted = "day, week, month, hour, or whole minutes up to a day, such as `6 hours` \
                          or `15 minutes`";
            read_details(object.require("every", "day")?.parse(wanted, parse_every)?, &object)
        }
    }
}

/// `manual`, or the value of `every` or `cron` standing alone.
fn read_word(field: &Field) -> Option<Schedule> {
    let Value::String(text) = field.value else { return field.expected(FORMS) };
    if text.eq_ignore_ascii_case("@once") {
        return field
            .refuse("for a task that runs only when asked, write `manual`, and backfill it");
    }
    if text.starts_with('@') || text.contains(['*', '?']) {
        return read_cron(field);
    }
    field.parse(FORMS, |text| match parse_every(text) {
        Some(Every::Day) => Some(Schedule::daily(NaiveTime::MIN)),
        Some(Every::Minutes(minutes)) => Schedule::interval(minutes, 0, None).ok(),
        _ => text.eq_ignore_ascii_case("manual").then(Schedule::manual),
    })
}

fn read_cron(field: &Field) -> Option<Schedule> {
    field.check(Schedule::cron(&field.short_text()?))
}

fn parse_every(text: &str) -> Option<Every> {
    let word = text.to_ascii_lowercase();
    match word.strip_prefix("1 ").unwrap_or(&word) {
        "day" | "daily" => Some(Every::Day),
        "week" | "weekly" => Some(Every::Week),
        "month" | "monthly" => Some(Every::Month),
        "hour" | "hourly" => Some(Every::Minutes(60)),
        "minute" => Some(Every::Minutes(1)),
        _ => match parse_secs(text).filter(|secs| secs % 60 == 0)? / 60 {
            MINUTES_A_DAY => Some(Every::Day),
            minutes @ 1..MINUTES_A_DAY => Some(Every::Minutes(minutes)),
            _ => None,
        },
    }
}

fn read_details(every: Every, object: &Object) -> Option<Schedule> {
    let at = || object.get("at").map_or(Some(NaiveTime::MIN), |at| at.time_of_day());
    let schedule = match every {
        Every::Day => {
            allow_only(object, &["at"], "`every: day`");
            Ok(Schedule::daily(at()?))
        }
        Every::Week => {
            allow_only(object, &["at", "days"], "`every: week`");
            let (days, at) = (read_days(object, "[mon, thu]", read_weekday), at());
            Schedule::weekly(&days?, at?)
        }
        Every::Month => {
            allow_only(object, &["at", "days"], "`every: month`");
            let (days, at) = (read_days(object, "[1, last]", read_month_day), at());
            Schedule::monthly(&days?, at?)
        }
        Every::Minutes(minutes) => {
            allow_only(object, &["minute", "between"], "an interval");
            let last = minutes.min(60) - 1;
            let offset = object.get("minute").map_or(Some(0), |minute| minute.number(0..=last));
            let between = match object.get("between") {
                Some(between) => Some(read_between(&between)?),
                None => None,
            };
            Schedule::interval(minutes, offset?, between)
        }
    };
    object.field.check(schedule)
}

fn allow_only(object: &Object, allowed: &[&str], form: &str) {
    for key in DETAILS.iter().filter(|key| !allowed.contains(key)) {
        let Some(field) = object.get(key) else { continue };
        let takes = if allowed.is_empty() { "no other key".into() } else { allowed.join(" and ") };
        field.report(format_args!(
            "`{key}` does not go with {form}, which takes {takes}: remove it"
        ));
    }
}

fn read_days<T>(object: &Object, example: &str, day: fn(&Field) -> Option<T>) -> Option<Vec<T>> {
    let field = object.require("days", example)?;
    let days = field.list(day)?;
    if days.is_empty() {
        return field.refuse(format_args!("this names no day: list some, as in `{example}`"));
    }
    Some(days)
}

fn read_weekday(field: &Field) -> Option<Weekday> {
    field.parse("a weekday, mon to sun, or a list such as [mon, thu]", |text| text.parse().ok())
}

fn read_month_day(field: &Field) -> Option<u32> {
    field.parse("a day from 1 to 31, `last`, or a list such as [1, last]", |text| {
        let day = if text.eq_ignore_ascii_case("last") { 31 } else { text.parse().ok()? };
        (1..=31).contains(&day).then_some(day)
    })
}

fn read_between(field: &Field) -> Option<(NaiveTime, NaiveTime)> {
    if field.value.as_array().is_none_or(|ends| ends.len() != 2) {
        return field.refuse("this takes two times, as in [\"08:00\", \"20:00\"]");
    }
    let ends = field.list(Field::time_of_day)?;
    Some((*ends.first()?, *ends.last()?))
}
