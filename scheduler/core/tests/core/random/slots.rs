//! Schedules written out slot by slot, by reading a wall clock through each day.

use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, Timelike, Weekday};
use chrono_tz::Tz;
use rota_core::{Grain, Schedule};

/// Generated times, zones and clock changes are all multiples of this many minutes.
pub const TICK: u32 = 15;

/// Times are minutes after midnight.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Manual,
    Daily(u32),
    Weekly(Vec<Weekday>, u32),
    Monthly(Vec<u32>, u32),
    Interval { every: u32, offset: u32, until: u32 },
}

impl Form {
    pub fn schedule(&self) -> Schedule {
        let clock = |minute: u32| NaiveTime::from_hms_opt(minute / 60, minute % 60, 0).unwrap();
        match self {
            Self::Manual => Schedule::manual(),
            Self::Daily(at) => Schedule::daily(clock(*at)),
            Self::Weekly(days, at) => Schedule::weekly(days, clock(*at)).unwrap(),
            Self::Monthly(days, at) => Schedule::monthly(days, clock(*at)).unwrap(),
            Self::Interval { every, offset, until } => {
                Schedule::interval(*every, *offset, Some((clock(0), clock(*until)))).unwrap()
            }
        }
    }

    pub fn grain(&self) -> Grain {
        match self {
            Self::Interval { every: ..60, .. } => Grain::Minute,
            Self::Interval { .. } => Grain::Hour,
            _ => Grain::Day,
        }
    }

    /// Returns the same days at another time, or `None` for a finer grain.
    pub fn moved_to(&self, at: u32) -> Option<Self> {
        match self.clone() {
            Self::Daily(_) => Some(Self::Daily(at)),
            Self::Weekly(days, _) => Some(Self::Weekly(days, at)),
            Self::Monthly(days, _) => Some(Self::Monthly(days, at)),
            Self::Manual | Self::Interval { .. } => None,
        }
    }

    fn times_on(&self, date: NaiveDate, clock: &[Reading]) -> Vec<Reading> {
        let once = |at: u32| {
            clock.iter().copied().filter(|reading| reading.minute >= at).take(1).collect()
        };
        let is_day = |&day: &u32| day.min(date.num_days_in_month().into()) == date.day();
        match self {
            Self::Manual => once(0),
            Self::Daily(at) => once(*at),
            Self::Weekly(days, at) if days.contains(&date.weekday()) => once(*at),
            Self::Monthly(days, at) if days.iter().any(is_day) => once(*at),
            Self::Interval { every, offset, until } => {
                let is_due = |reading: &Reading| {
                    reading.minute % every == *offset && reading.minute <= *until
                };
                clock.iter().copied().filter(is_due).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
struct Reading {
    secs: i64,
    minute: u32,
}

/// Returns what a zone's clock shows at each tick of a local date.
fn readings(zone: Tz, date: NaiveDate) -> Vec<Reading> {
    let noon = date.and_hms_opt(12, 0, 0).unwrap().and_local_timezone(zone).unwrap();
    let tick = |count: i64| noon + TimeDelta::minutes(count * i64::from(TICK));
    let minute = |count| tick(count).time().num_seconds_from_midnight() / 60;
    // Asking the zone is slow, and most days have nothing to tell.
    if (minute(-52), minute(52)) == (23 * 60, 60) {
        let midnight = noon.timestamp() - 12 * 3600;
        let reading = |minute| Reading { secs: midnight + i64::from(minute) * 60, minute };
        return (0..24 * 60).step_by(TICK as usize).map(reading).collect();
    }
    let ticks = (-56..56).filter(|&count| tick(count).date_naive() == date);
    ticks.map(|count| Reading { secs: tick(count).timestamp(), minute: minute(count) }).collect()
}

#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub secs: i64,
    pub date: NaiveDate,
    pub grain: Grain,
    pub manual: bool,
    /// When its clock hour and its date began.
    pub hour: i64,
    pub midnight: i64,
}

impl Slot {
    pub fn bizdate(&self) -> NaiveDate {
        self.date.pred_opt().unwrap()
    }
}

#[derive(Clone)]
pub struct Day {
    pub date: NaiveDate,
    pub form: Form,
    pub zone: Tz,
    pub midnight: i64,
    pub slots: Vec<Slot>,
}

impl Day {
    pub fn new(date: NaiveDate, form: &Form, zone: Tz) -> Self {
        let clock = readings(zone, date);
        let midnight = clock[0].secs;
        let slot = |Reading { secs, minute }| {
            let hour = secs - i64::from(minute % 60) * 60;
            Slot { secs, date, grain: form.grain(), manual: *form == Form::Manual, hour, midnight }
        };
        let slots = form.times_on(date, &clock).into_iter().map(slot).collect();
        Self { date, form: form.clone(), zone, midnight, slots }
    }

    /// Keeps slots on their own side of a slot of another date, which a new zone can overtake.
    pub fn keep_clear_of(&mut self, (secs, date): (i64, NaiveDate)) {
        let days = (self.date - date).num_days();
        self.slots.retain_mut(|slot| {
            if slot.grain == Grain::Day {
                let limit = secs + days * 60;
                slot.secs = if days > 0 { slot.secs.max(limit) } else { slot.secs.min(limit) };
            }
            (slot.secs - secs).signum() == days.signum()
        });
    }
}
