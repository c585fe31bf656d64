//! This module groups tasks by time zone, since a business date begins at a different time in each.

use chrono::{Days, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use rota_core::{Scheduler, TaskId};

use super::background::MANY_TASKS;

/// The store's ids of tasks, by zone.
pub(crate) type Zones = Vec<(Tz, Vec<i32>)>;

/// Returns when the slots of a business date begin, in Unix seconds. A clock change can skip
/// midnight.
pub(crate) fn day_opening(zone: Tz, bizdate: NaiveDate) -> i64 {
    let midnight = (bizdate + Days::new(1)).and_time(NaiveTime::MIN);
    let times = (0..=24).map(|hours| midnight + TimeDelta::hours(hours));
    let first = times.filter_map(|time| zone.from_local_datetime(&time).earliest()).next();
    first.map_or(midnight.and_utc().timestamp(), |time| time.timestamp())
}

pub(crate) fn are_many(zones: &Zones) -> bool {
    zones.iter().map(|of_zone| of_zone.1.len()).sum::<usize>() > MANY_TASKS
}

/// Groups tasks by zone. The zone with the most tasks comes first.
pub(crate) fn by_zone(scheduler: &Scheduler, tasks: &[TaskId]) -> Zones {
    let mut zones = Zones::new();
    for &id in tasks {
        let zone = scheduler.summary(id).calendar.latest_zone();
        match zones.iter_mut().find(|of_zone| of_zone.0 == zone) {
            Some((_, tasks)) => tasks.push(id.0 as i32),
            None => zones.push((zone, vec![id.0 as i32])),
        }
    }
    zones.sort_by_key(|(zone, tasks)| (std::cmp::Reverse(tasks.len()), zone.name()));
    zones
}
