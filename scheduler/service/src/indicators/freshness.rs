//! This module works out which dates an indicator has numbers for.

use chrono::{Days, NaiveDate};
use rota_core::{DaySet, Scheduler, Task, TaskName, Time};
use rota_definitions::{Catalog, Meaning, Part, Section};
use rota_protocol::{Freshness, FreshnessState};
use rota_warehouse::Table;

const DAY: Days = Days::new(1);

/// These tasks determine how fresh an indicator is.
#[derive(Default)]
pub(super) struct Suppliers {
    /// The indicator has a date only if all of these tasks have it.
    dated: Vec<TaskName>,
    /// These tasks load the tables that an atomic indicator reads. The flag is `true` for a table
    /// without partitions.
    loaders: Vec<(TaskName, bool)>,
    is_broken: bool,
}

impl Suppliers {
    pub fn of(catalog: &Catalog, part: &Part) -> Self {
        let dated = |part: &Part| part.task.iter().chain(&part.loaders).cloned().collect();
        let Some(Meaning::Atomic(measure)) = &part.meaning else {
            let is_broken = matches!(part.meaning, Some(Meaning::Broken(_)));
            return Self { dated: dated(part), is_broken, ..Self::default() };
        };
        let model = measure.model.parse().ok().and_then(|name| catalog.library.models.get(&name));
        let tables = model.into_iter().flat_map(|model| model.tables().map(|(_, table)| table));
        let of_table = |table: &Table| {
            Vec::from_iter(
                table
                    .producers
                    .iter()
                    .map(|producer| (producer.task.clone(), table.partition().is_none())),
            )
        };
        let part = catalog.parts.get(&(Section::Models, measure.model.clone())).unwrap_or(part);
        Self { dated: dated(part), loaders: tables.flat_map(of_table).collect(), is_broken: false }
    }
}

/// Works out the freshness from the dates that all the suppliers have.
pub(super) fn freshness_of(scheduler: &Scheduler, behind: &Suppliers) -> Freshness {
    if behind.is_broken {
        return Freshness { state: FreshnessState::Broken, ..Freshness::default() };
    }
    let ids: Vec<_> = behind.dated.iter().filter_map(|name| scheduler.find(name)).collect();
    let all: Vec<_> = ids.iter().map(|&id| scheduler.coverage(id)).collect();
    let Some(held) = all
        .iter()
        .map(|coverage| coverage.held.clone())
        .reduce(|one, other| one.shared_with(&other))
    else {
        return Freshness::default();
    };
    let mut stale = DaySet::default();
    all.iter().for_each(|coverage| stale.add(&coverage.stale));
    let (mut is_behind, mut gaps) = (false, DaySet::default());
    for (task, coverage) in ids.iter().map(|&id| scheduler.task(id)).zip(&all) {
        is_behind |= latest_due(task, scheduler.now()) > coverage.held.last();
        for pair in coverage.held.ranges().windows(2) {
            let (first, last) = (pair[0].1 + DAY, pair[1].0 - DAY);
            // A weekly table is not meant to have the days between its slots.
            if task.calendar().on_bizdates(first, last).is_some() {
                gaps.insert(first, last);
            }
        }
    }
    gaps = gaps.within(held.first().unwrap_or(NaiveDate::MAX), NaiveDate::MAX);
    all.iter().for_each(|coverage| gaps.add(&coverage.failed.without(&coverage.held)));
    for (loader, is_whole) in &behind.loaders {
        let Some(coverage) = scheduler.find(loader).map(|id| scheduler.coverage(id)) else {
            continue;
        };
        stale.add(&held.shared_with(if *is_whole && coverage.has_failed {
            &held
        } else {
            &coverage.stale
        }));
        gaps.add(&held.shared_with(&coverage.failed.without(&coverage.held)));
    }
    let gaps = gaps.within(NaiveDate::MIN + DAY, held.last().unwrap_or(NaiveDate::MIN));
    let state = match () {
        () if held.is_empty() => FreshnessState::NotComputed,
        () if !stale.is_empty() => FreshnessState::Stale,
        () if is_behind => FreshnessState::Behind,
        () if !gaps.is_empty() => FreshnessState::HasGaps,
        () => FreshnessState::Fresh,
    };
    // Adopted history has no first date.
    let first = held
        .first()
        .into_iter()
        .chain(gaps.first())
        .min()
        .filter(|day| rota_core::YEARS.contains(&chrono::Datelike::year(day)));
    Freshness { state, first, latest: held.last(), stale, gaps }
}

/// Returns the latest business date whose slot is due. A slot from before the task's publication
/// has no instance, so the calendar is asked too.
fn latest_due(task: &Task, now: Time) -> Option<NaiveDate> {
    let (spec, calendar) = (task.spec(), task.calendar());
    let coming = calendar.first_at(now.timestamp() + 1);
    let after_end = spec.end.map(|end| calendar.first_from(end + DAY + DAY));
    let scheduled = calendar.previous(after_end.map_or(coming, |end| end.min(coming))).bizdate();
    let is_scheduled = !spec.schedule.is_manual() && spec.start <= Some(scheduled);
    let open = task.open_slots(..).filter(|slot| slot.time() <= now).map(|slot| slot.bizdate());
    open.chain(is_scheduled.then_some(scheduled)).max()
}
