//! This module works out what a publication does to existing results, and to the tasks downstream.

use std::collections::BTreeSet;

use rota_core::{Scheduler, TaskId};
use rota_protocol::{ChangeKind, Reached};
use rota_runtime::{Derivation, View, outdate_changed};

use super::changes::Changes;
use crate::access::Caller;

/// `scheduler` must be a copy that has rehearsed the publication.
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
        .filter(|change| matches!(change.change, ChangeKind::Changed | ChangeKind::Affected));
    let changed = changed.filter(|change| changes.is_touched(&change.name));
    let changed: BTreeSet<TaskId> = changed
        .filter_map(|change| scheduler.find(&changes.compiled.task(&change.name)?.spec.name))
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
    outdate_changed(&mut scheduler, &changes.compiled.tasks, published);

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
