use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;
use rota_core::{DeadlineStatus, Forecast, Key, Outlook, Time, Timings};

use crate::harness::*;

fn timings(world: &World, minutes: &[(&str, i64)], started: &[(&str, &str)]) -> Timings {
    Timings {
        usual: minutes
            .iter()
            .map(|&(task, all)| (world.id(task), TimeDelta::minutes(all)))
            .collect(),
        started: started.iter().map(|&(instance, at)| (world.key(instance), time(at))).collect(),
    }
}

fn forecast(world: &World, timings: &Timings) -> Forecast {
    world.core.clone().forecast(timings, world.core.now() + TimeDelta::days(3))
}

fn runs(start: &str, end: &str) -> Option<Outlook> {
    Some(Outlook::Succeeds { start: time(start), end: time(end) })
}

#[test]
fn a_forecast_follows_edges_priorities_and_concurrency() {
    let tasks = [
        task("a", "daily 02:00"),
        task("b", "daily 02:00").priority(2),
        task("c", "daily 02:00").priority(3),
        task("feed", "daily 01:00").external(),
        task("landed", "daily 01:00").ready(10).source("other"),
        task("d", "daily 02:00").on("a").on("c").on("feed").on("landed"),
    ];
    let mut world = World::published("03-01 00:00", &tasks);
    world.set_source("main", 2);
    let minutes = [("a", 30), ("b", 10), ("c", 40), ("d", 5), ("feed", 120), ("landed", 125)];
    let found = forecast(&world, &timings(&world, &minutes, &[]));
    let outlook = |instance| found.outlook(world.key(instance));
    assert_eq!(outlook("a 03-01 02:00"), runs("03-01 02:00", "03-01 02:30"));
    assert_eq!(outlook("c 03-01 02:00"), runs("03-01 02:10", "03-01 02:50"));
    assert_eq!(outlook("feed 03-01 01:00"), runs("03-01 03:00", "03-01 03:00"));
    // Its row comes at 03:05, and the next try finds it.
    assert_eq!(outlook("d 03-01 02:00"), runs("03-01 03:10", "03-01 03:15"));
}

/// The test drives the clock itself, and asks for a forecast at every step of the night.
#[test]
fn with_known_durations_the_forecast_equals_the_finish_times_on_the_virtual_clock() {
    for seed in 0..20 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let random_task = |number: usize| {
            let when = dice.choice(["daily 01:00", "daily 02:00", "every 6 hours"]).unwrap();
            let mode = dice.choice([SelfSuccess, SelfFinished, <_>::default()]).unwrap();
            let spec = task(&format!("t{number}"), when).mode(mode).priority(dice.u8(1..4));
            let spec = spec.source(dice.choice(["main", "other"]).unwrap());
            (0..number)
                .filter(|_| dice.u8(..5) == 0)
                .fold(spec, |spec, on| spec.on(&format!("t{on}")))
        };
        let mut world =
            World::adopted("03-01 00:30", &(0..12).map(random_task).collect::<Vec<_>>());
        world.set_source("main", dice.u32(1..4));
        world.set_source("other", dice.u32(1..4));
        // Durations that differ in their milliseconds keep two ends from coinciding.
        let took = |(id, _): (rota_core::TaskId, _)| {
            (id, TimeDelta::milliseconds(dice.i64(60_000..3_000_000)))
        };
        let usual: HashMap<_, _> = world.core.tasks().map(took).collect();

        let (mut started, mut ends) = (HashMap::<Key, Time>::new(), BTreeMap::new());
        let (mut forecasts, mut actual) = (Vec::new(), HashMap::new());
        while world.core.now() < time("03-02 00:00") {
            let now = world.core.now();
            for &key in &world.live {
                ends.insert(*started.entry(key).or_insert(now) + usual[&key.task], key);
            }
            let timings = Timings { usual: usual.clone(), started: started.clone() };
            forecasts.push(world.core.clone().forecast(&timings, time("03-02 06:00")));
            let next = ends.keys().copied().take(1).chain(world.core.next_wake()).min().unwrap();
            world.core.advance(next);
            match ends.remove(&next) {
                Some(key) => {
                    actual.insert(
                        key,
                        Outlook::Succeeds { start: started.remove(&key).unwrap(), end: next },
                    );
                    world.succeed(&world.label(key));
                }
                None => world.flush(),
            }
        }
        assert!(actual.len() >= 12, "seed {seed}");
        for (&key, &outlook) in &actual {
            assert_eq!(forecasts[0].outlook(key), Some(outlook), "seed {seed}");
            let mut later = forecasts.iter().filter_map(|forecast| forecast.outlook(key));
            assert!(
                later.all(|predicted| predicted == outlook),
                "seed {seed}: {}",
                world.label(key)
            );
        }
    }
}

#[test]
fn a_deadline_comes_at_risk_as_an_upstream_runs_long_and_at_once_when_it_fails() {
    const LOAD: &str = "load 03-01 02:00";
    let report =
        task("report", "daily 02:00").on("load").with(|spec| spec.deadline = Some(clock("08:00")));
    let mut world = World::published("03-01 00:00", &[task("load", "daily 02:00"), report]);
    world.advance("03-01 02:00");
    let key = world.key("report 03-01 02:00");
    let timings = timings(&world, &[("load", 60), ("report", 60)], &[(LOAD, "03-01 02:00")]);
    let standing =
        |world: &World| forecast(world, &timings).deadline_status(key, time("03-01 08:00"));
    let mut failed = World::published(
        "03-01 00:00",
        &[task("load", "daily 02:00"), world.core.task(key.task).spec().clone()],
    );
    failed.advance("03-01 02:00");
    failed.fail(LOAD);
    assert_eq!(standing(&failed), DeadlineStatus::AtRisk);

    // At 05:00 it is two hours overdue, so it is taken to end at 07:00, which leaves just an hour.
    for (now, expected) in [
        ("03-01 05:00", DeadlineStatus::OnTime),
        ("03-01 05:01", DeadlineStatus::AtRisk),
        ("03-01 08:00", DeadlineStatus::Missed),
    ] {
        world.advance(now);
        assert_eq!(standing(&world), expected, "{now}");
    }
}

#[test]
fn an_attempt_that_usually_outlasts_its_time_out_is_not_expected_to_succeed() {
    let tasks = [task("a", "daily 02:00").timeout(10), task("b", "daily 02:00").on("a")];
    let world = World::published("03-01 00:00", &tasks);
    let found = forecast(&world, &timings(&world, &[("a", 11)], &[]));
    assert_eq!(found.outlook(world.key("b 03-01 02:00")), Some(Outlook::Stopped));
}

#[test]
fn a_deadline_is_the_first_such_time_after_the_slot_on_the_local_clock() {
    for (zone, at, deadline, slot, due) in [
        ("Asia/Shanghai", "daily 02:00", "08:00", "03-13 18:00", "03-14 00:00"),
        ("UTC", "daily 23:00", "02:00", "03-13 23:00", "03-14 02:00"),
        // New York has no 02:30 on this day, and its 03:00 is 07:00 in UTC.
        ("America/New_York", "daily 01:00", "02:30", "03-14 06:00", "03-14 07:00"),
    ] {
        let spec = task("a", at).zone(zone).with(|spec| spec.deadline = Some(clock(deadline)));
        let world = World::published("03-13 12:00", &[spec]);
        let key = world.key(&format!("a {slot}"));
        assert_eq!(world.core.task(key.task).due(key.slot), Some(time(due)), "{zone}");
    }
}
