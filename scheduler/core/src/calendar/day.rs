//! The slots of one local date, with clock changes resolved.

use std::cell::Cell;

use chrono::{
    DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone,
};
use chrono_tz::Tz;

use super::Grain;
use super::era::Era;
use crate::Slot;

pub(super) struct Day<'a> {
    date: NaiveDate,
    times: Times<'a>,
}

enum Times<'a> {
    /// The usual day needs no list, which matters at 1,440 slots a day.
    Regular {
        midnight: i64,
        minutes: &'a [u16],
    },
    Listed(Vec<i64>),
}

impl<'a> Day<'a> {
    pub fn new(era: &'a Era, date: NaiveDate) -> Self {
        let minutes = era.schedule.minutes_on(date);
        if minutes.is_empty() {
            return Self { date, times: Times::Listed(Vec::new()) };
        }
        let times = match steady_midnight(era.zone, date) {
            Some(midnight) if era.encloses(midnight, midnight + 24 * 3600) => {
                Times::Regular { midnight, minutes }
            }
            _ => Times::Listed(resolve(era, date, minutes)),
        };
        Self { date, times }
    }

    pub fn len(&self) -> usize {
        match &self.times {
            Times::Regular { minutes, .. } => minutes.len(),
            Times::Listed(times) => times.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<Slot> {
        let unix_secs = match &self.times {
            Times::Regular { midnight, minutes } => midnight + i64::from(*minutes.get(index)?) * 60,
            Times::Listed(times) => *times.get(index)?,
        };
        Some(Slot { unix_secs, date: self.date })
    }

    pub fn count_up_to(&self, unix_secs: i64) -> usize {
        match &self.times {
            Times::Regular { midnight, minutes } => {
                minutes.partition_point(|&minute| midnight + i64::from(minute) * 60 <= unix_secs)
            }
            Times::Listed(times) => times.partition_point(|&time| time <= unix_secs),
        }
    }

    pub fn last_up_to(&self, unix_secs: i64) -> Option<Slot> {
        self.get(self.count_up_to(unix_secs).checked_sub(1)?)
    }
}

/// Returns the start of a local date, unless the clock changes near it. Every edge asks this many
/// times of the same few dates, so the latest answers are kept.
fn steady_midnight(zone: Tz, date: NaiveDate) -> Option<i64> {
    type Answer = (Tz, NaiveDate, Option<i64>);
    const KEPT: usize = 256;
    thread_local! {
        static ANSWERS: [Cell<Option<Answer>>; KEPT] = const { [const { Cell::new(None) }; KEPT] };
    }
    let index = (date.ordinal() as usize + zone as usize * 37) % KEPT;
    let known =
        ANSWERS.with(|all| all[index].get()).filter(|answer| (answer.0, answer.1) == (zone, date));
    if let Some((.., start)) = known {
        return start;
    }
    let midnight = date.and_time(NaiveTime::MIN);
    let offset = |hours| {
        let instant = midnight + TimeDelta::hours(hours);
        i64::from(zone.offset_from_utc_datetime(&instant).fix().local_minus_utc())
    };
    // These two instants enclose the local day in every zone.
    let (before, after) = (offset(-15), offset(24 + 15));
    let start = (before == after).then(|| midnight.and_utc().timestamp() - before);
    ANSWERS.with(|all| all[index].set(Some((zone, date, start))));
    start
}

fn resolve(era: &Era, date: NaiveDate, minutes: &[u16]) -> Vec<i64> {
    let local = |minute: u16| date.and_time(NaiveTime::MIN) + TimeDelta::minutes(minute.into());
    let exists = |minute| era.zone.from_local_datetime(&local(minute)).earliest().is_some();
    // A zone that crosses the date line can skip a whole date.
    if !exists(0) && !exists(12 * 60) {
        return Vec::new();
    }
    if era.schedule.grain() == Grain::Day {
        return vec![era.clamp_slot(date, first_valid(era.zone, local(minutes[0])))];
    }
    let mut times: Vec<i64> = minutes
        .iter()
        .map(|&minute| era.zone.from_local_datetime(&local(minute)))
        .flat_map(|found| [found.earliest(), found.latest()])
        .flatten()
        .map(|time| time.timestamp())
        .filter(|&time| era.encloses(time, time))
        .collect();
    times.sort_unstable();
    times.dedup();
    times
}

/// Returns the first occurrence of a wall-clock time, or the first minute after the gap that it is
/// in.
pub(super) fn first_valid(zone: Tz, local: NaiveDateTime) -> i64 {
    (0..)
        .find_map(|late| zone.from_local_datetime(&(local + TimeDelta::minutes(late))).earliest())
        .as_ref()
        .map(DateTime::timestamp)
        .expect("every gap ends")
}
