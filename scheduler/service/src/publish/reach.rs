//! What a publication does to results that are already there, and to the tasks downstream.

use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::Vector;
use rota_core::{Scheduler, TaskId, TaskKind};

use super::{ChangeKind, Changes, Reached};
use crate::Caller;
use crate::daemon::{Published, View};
use crate::lineage::Derivation;

/// For a scheduler that has taken the publication, while `before` has not.
pub(super) fn outdate(
    scheduler: &mut Scheduler,
    changes: &Changes,
    before: &Vector<Arc<Published>>,
) {
    for task in changes.compiled.tasks.iter().filter(|task| task.spec.kind.is_generated()) {
        let Some(id) = scheduler.find(&task.spec.name) else { continue };
        let Some(old) = before.get(id.0 as usize) else { continue };
        // A timestamp's day depends on the zone.
        let is_in_same_zone = old.task.spec.zone == task.spec.zone;
        let is_on_same_source = old.task.spec.source == task.spec.source;
        // Two sources may lead to one warehouse, and a zipper's history must not be forgotten.
        let keeps_table = is_on_same_source || task.spec.kind == TaskKind::History;
        match old.task.build.as_ref().zip(task.build.as_ref()) {
            Some((old, new)) if old.target.name == new.target.name && keeps_table => {
                if !old.means_the_same(new) || !is_in_same_zone || !is_on_same_source {
                    scheduler.outdate(id);
                }
            }
            _ => {
                scheduler.outdate(id);
                scheduler.table_replaced(id);
            }
        }
    }
}

/// For a copy of the scheduler that has rehearsed the publication.
pub(super) fn find(
    caller: &Caller,
    changes: &Changes,
    derivation: &Derivation,
    mut scheduler: Scheduler,
    view: &View,
) -> Vec<Reached> {
    let published = &view.tasks;
    let changed = changes
        .listed
        .iter()
        .filter(|own| matches!(own.change, ChangeKind::Changed | ChangeKind::Affected));
    let changed = changed.filter(|own| changes.is_touched(&own.name));
    let changed: BTreeSet<TaskId> = changed
        .filter_map(|own| scheduler.find(&changes.compiled.task(&own.name)?.spec.name))
        .collect();
    let readers = derivation.readers_of_changes(
        changes
            .compiled
            .tasks
            .iter()
            .map(|task| &task.spec.name)
            .filter(|name| changes.is_touched(name.short()))
            .chain(&changes.removed_tasks),
    );
    let readers: BTreeSet<TaskId> =
        readers.into_iter().filter_map(|name| view.scheduler.find(name)).collect();
    if changed.is_empty() && readers.is_empty() {
        return Vec::new();
    }
    let before = scheduler.clone();
    outdate(&mut scheduler, changes, published);

    let below = |from: &BTreeSet<TaskId>| {
        let (mut pending, mut found) = (Vec::from_iter(from.iter().copied()), BTreeSet::new());
        while let Some(id) = pending.pop() {
            pending.extend(scheduler.task(id).dependants().filter(|&reader| found.insert(reader)));
        }
        found
    };
    let downstream = &(&below(&changed) | &below(&readers)) | &readers;
    // Staleness begins at a generated task, and passes along edges.
    let generated = changes.compiled.tasks.iter().filter(|task| task.spec.kind.is_generated());
    let mut candidates: BTreeSet<TaskId> =
        generated.filter_map(|task| scheduler.find(&task.spec.name)).collect();
    candidates.extend(below(&candidates).iter().chain(&downstream));

    let reached = candidates.into_iter().filter_map(|id| {
        let task = scheduler.task(id);
        let stale = task.stale_count().saturating_sub(before.task(id).stale_count());
        let is_shown = (id.0 as usize) < published.len() && caller.sees(&task.spec().name);
        (is_shown && (stale > 0 || downstream.contains(&id)))
            .then(|| Reached { task: task.spec().name.to_string(), stale })
    });
    let mut reached: Vec<Reached> = reached.collect();
    reached.sort_unstable_by(|a, b| a.task.cmp(&b.task));
    reached
}
