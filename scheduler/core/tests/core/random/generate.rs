//! Random tasks, and random edits of them.

use chrono::{NaiveDate, TimeDelta, Weekday};
use chrono_tz::Tz;
use fastrand::Rng;
use rota_core::{CrossCycle, TaskKind, Time};

use super::slots::{Form, TICK};
use crate::harness::*;

pub const SOURCES: [&str; 2] = ["main", "other"];

const ZONES: [Tz; 7] = [
    Tz::UTC,
    Tz::America__New_York,
    Tz::America__Santiago,
    Tz::Europe__Berlin,
    Tz::Asia__Kolkata,
    Tz::Asia__Shanghai,
    Tz::Pacific__Auckland,
];

/// Each is shortly before a month's end, or a clock change in the zone.
const BEGINNINGS: [(&str, Tz); 7] = [
    ("02-26", Tz::Asia__Shanghai),
    ("03-12", Tz::America__New_York),
    ("03-26", Tz::Europe__Berlin),
    ("04-02", Tz::America__Santiago),
    ("09-03", Tz::America__Santiago),
    ("10-29", Tz::Europe__Berlin),
    ("11-05", Tz::America__New_York),
];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

pub fn near(rng: &mut Rng, date: NaiveDate) -> NaiveDate {
    date + TimeDelta::days(rng.i64(-4..=2))
}

pub fn beginning(rng: &mut Rng) -> (Time, Tz) {
    let (day, zone) = pick(rng, &BEGINNINGS);
    (time(&format!("{day} 00:00")) + TimeDelta::minutes(rng.i64(0..288) * 5), zone)
}

/// Most times are in the small hours, where clocks change.
fn time_of_day(rng: &mut Rng) -> u32 {
    let hours = pick(rng, &[4, 24]);
    rng.u32(..hours * 60 / TICK) * TICK
}

fn form(rng: &mut Rng) -> Form {
    let (at, offset) = (time_of_day(rng), rng.u32(..4) * TICK);
    let weekdays = [Weekday::Mon, Weekday::Sat, Weekday::Sun];
    match rng.u32(..14) {
        0 => Form::Manual,
        1 | 2 => Form::Weekly(vec![pick(rng, &weekdays), Weekday::Thu], at),
        3 => Form::Monthly(pick(rng, &[vec![1], vec![31], vec![5, 14, 29]]), at),
        4 | 5 => Form::Interval { every: pick(rng, &[240, 360, 720]), offset, until: 1439 },
        6 => Form::Interval { every: 60, offset, until: pick(rng, &[240, 240, 1439]) },
        7 => Form::Interval { every: 30, offset: offset % 30, until: 150 },
        _ => Form::Daily(at),
    }
}

/// Edges lead to earlier tasks, unless they look back.
fn connect(rng: &mut Rng, mut spec: TaskSpec, index: usize, count: usize) -> TaskSpec {
    spec.edges.clear();
    let rules =
        ["", "", "", "", "last", "past", "window=3d", "window=wtd", "window=cw", "window=td"];
    for _ in 0..rng.usize(..=2) {
        let rule = pick(rng, &rules);
        if one_in(rng, 6) {
            spec = spec.on(&format!("t{} {rule} back={}", rng.usize(..count), rng.u32(1..=2)));
        } else if index > 0 {
            spec = spec.on(&format!("t{} {rule}", rng.usize(..index)));
        }
    }
    let modes = [SelfSuccess, SelfFinished, DownstreamSuccess, DownstreamFinished];
    spec.mode(if rng.bool() { CrossCycle::None } else { pick(rng, &modes) })
}

fn set_running(rng: &mut Rng, mut spec: TaskSpec) -> TaskSpec {
    spec.kind = TaskKind::Run;
    spec.idempotent = rng.bool();
    spec.timeout_secs = one_in(rng, 4).then_some(1800);
    let spec = spec.source(pick(rng, &SOURCES)).priority(rng.u8(1..=3));
    let spec = spec.retry(rng.u16(..=2), pick(rng, &[0, 10, 300]));
    match rng.u32(..12) {
        0 => spec.without_sql(),
        1 => spec.external(),
        2 => spec.ready(45),
        _ => spec,
    }
}

fn set_bounds(rng: &mut Rng, mut spec: TaskSpec, today: NaiveDate, rarity: u32) -> TaskSpec {
    spec.start = one_in(rng, rarity).then(|| near(rng, today));
    spec.end = one_in(rng, rarity).then(|| near(rng, today) + TimeDelta::days(3));
    spec
}

pub fn project(rng: &mut Rng, now: Time, home: Tz) -> Vec<(TaskSpec, Form)> {
    let count = rng.usize(3..=6);
    let generate = |index| {
        let form = form(rng);
        let zone = if one_in(rng, 3) { pick(rng, &ZONES) } else { home };
        let spec = TaskSpec::new(name(&format!("t{index}")), zone, form.schedule());
        let spec = connect(rng, spec, index, count);
        let spec = set_running(rng, spec);
        (set_bounds(rng, spec, now.date_naive(), 8), form)
    };
    (0..count).map(generate).collect()
}

pub fn edit(
    rng: &mut Rng,
    (mut spec, mut current): (TaskSpec, Form),
    (index, count): (usize, usize),
    now: Time,
) -> (TaskSpec, Form) {
    for _ in 0..rng.u32(1..=2) {
        match rng.u32(..7) {
            0 | 1 => current = current.moved_to(time_of_day(rng)).unwrap_or_else(|| form(rng)),
            2 => current = form(rng),
            3 => spec.zone = pick(rng, &ZONES),
            4 => spec = connect(rng, spec, index, count),
            5 => spec = set_running(rng, spec),
            _ => spec = set_bounds(rng, spec, now.date_naive(), 2),
        }
    }
    (TaskSpec { schedule: current.schedule(), ..spec }, current)
}
