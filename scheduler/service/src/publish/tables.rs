//! What only the server knows about tables: who else declares or builds them, and what they hold.

use std::collections::HashMap;

use rota_core::{SourceName, TaskKind};
use rota_definitions::{Declaration, Problem, Task};
use rota_warehouse::{Build, Content, Name, TableName};

use super::{Changes, Installation};
use crate::{Caller, Result, Role};

const MAX_PROBLEMS: usize = 100;

pub(super) fn check(caller: &Caller, changes: &Changes, now: &Installation) -> Result<()> {
    let mut problems = declared_otherwise(caller, changes, now)?;
    problems.extend(owned_otherwise(caller, changes, now));
    for task in
        changes.compiled.tasks.iter().filter(|task| changes.is_touched(task.spec.name.short()))
    {
        let Some(id) = now.view.scheduler.find(&task.spec.name) else { continue };
        let has_data = !now.view.scheduler.task(id).built().is_empty()
            && !now.view.scheduler.task(id).is_retired();
        let builds = now.view.tasks[id.0 as usize].task.build.as_ref().zip(task.build.as_ref());
        if let Some(loss) = builds.filter(|_| has_data).and_then(|(old, new)| loss(old, new)) {
            let key = if task.spec.kind == TaskKind::History { "name" } else { "into" };
            let message = format!(
                "{loss}. Keep it as it was, or build a new table: set `{key}` to another name, and backfill"
            );
            problems.push(Problem::new(["tasks", task.spec.name.short()], message));
        }
    }
    problems.truncate(MAX_PROBLEMS);
    if problems.is_empty() { Ok(()) } else { Err(changes.refused(problems)) }
}

fn place(now: &Installation, source: &SourceName, table: &TableName) -> (SourceName, TableName) {
    let settings = now.view.sources.get(source).map(|source| &source.settings);
    let full = settings.map(|own| table.in_full(own.catalog.as_deref(), own.schema.as_deref()));
    (source.clone(), full.unwrap_or_else(|| table.clone()))
}

fn declared_otherwise(
    caller: &Caller,
    changes: &Changes,
    now: &Installation,
) -> Result<Vec<Problem>> {
    let mut own = HashMap::new();
    for declared in &changes.compiled.tables {
        own.extend(
            declared
                .sources
                .iter()
                .map(|source| (place(now, source, &declared.table.name), declared)),
        );
    }
    let mut problems = Vec::new();
    for project in
        now.neighbours.iter().filter(|row| !own.is_empty() && row.name != changes.project.as_str())
    {
        for theirs in serde_json::from_str::<Vec<Declaration>>(&project.tables)? {
            let mut places =
                theirs.sources.iter().map(|source| place(now, source, &theirs.table.name));
            let Some(ours) = places.find_map(|place| own.get(&place)) else { continue };
            let Some(what) = ours.table.conflict(&theirs.table) else { continue };
            let whose = if caller.has(Role::Viewer, &project.name) {
                project.name.as_str()
            } else {
                "another project"
            };
            let message = format!(
                "{whose} declares {} with another {what}, and a table has one declaration: make the two agree. \
                 To change both, first remove one of them",
                ours.table.name
            );
            problems.push(Problem::new(["tables", &ours.key], message));
        }
    }
    Ok(problems)
}

fn owned_otherwise(caller: &Caller, changes: &Changes, now: &Installation) -> Vec<Problem> {
    if !changes.compiled.tasks.iter().any(|task| task.spec.kind.is_generated()) {
        return Vec::new();
    }
    let target = |task: &Task| {
        let build = task.build.as_ref().filter(|_| task.spec.kind.is_generated())?;
        Some(place(now, task.spec.source.as_ref()?, &build.target.name))
    };
    let live = now
        .view
        .scheduler
        .tasks()
        .filter(|(_, task)| !task.is_retired() && !task.spec().name.is_in(&changes.project));
    let others = live.map(|(id, _)| &now.view.tasks[id.0 as usize].task);
    let mut owners: HashMap<_, _> =
        others.filter_map(|task| Some((target(task)?, &task.spec.name))).collect();
    let mut problems = Vec::new();
    for (task, place) in
        changes.compiled.tasks.iter().filter_map(|task| Some((task, target(task)?)))
    {
        let table = place.1.clone();
        if let Some(owner) = owners.insert(place, &task.spec.name) {
            let owner =
                if caller.sees(owner) { owner.as_str() } else { "a task of another project" };
            let message = format!(
                "{owner} already builds {table}, and a table has one owner: choose another with `into` or `results`"
            );
            problems.push(Problem::new(["tasks", task.spec.name.short(), "into"], message));
        }
    }
    problems
}

/// The stored data that a new definition of the same table has no place for.
fn loss(old: &Build, new: &Build) -> Option<String> {
    let table = &new.target.name;
    let is_kept = |name: &Name| new.target.columns.iter().any(|column| column.name == *name);
    let dropped = old.target.columns.iter().find(|own| !own.name.is_own() && !is_kept(&own.name));
    match (&old.content, &new.content, dropped) {
        _ if old.target.name != *table => None,
        (_, _, Some(column)) => {
            Some(format!("{table} would lose its column `{}` and the data in it", column.label))
        }
        (Content::History(old), Content::History(new), _) if old.key != new.key => {
            Some(format!("the history in {table} was kept by another key"))
        }
        _ => (old.partition() != new.partition())
            .then(|| format!("{table} is partitioned in another way")),
    }
}
