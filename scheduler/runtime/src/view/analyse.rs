//! This module analyses each task's own SQL, without regard to other tasks.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rota_core::analysis::{
    Analysis, Context, Dates, Declared, Probes, Role, TableRead, TableWrite, Usage,
};
use rota_core::{Schedule, TaskKind, TaskName, Turn};
use rota_definitions::{Derived, Task};
use rota_warehouse::{Build, Producer, Table};

use crate::parallel::in_parallel;

/// This caches the latest plan's analyses, so that the publication after it parses nothing again.
#[derive(Default)]
pub struct PlannedAnalyses(Mutex<HashMap<TaskName, (Task, Derived)>>);

impl PlannedAnalyses {
    /// Analyses the tasks like [`analyse_all`], but reuses the cached result of an unchanged task.
    pub(crate) fn analyse(&self, tasks: &[(&Task, Context)]) -> Vec<Derived> {
        let mut planned = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut earlier = std::mem::take(&mut *planned);
        let take = |(task, context): &(&Task, Context)| {
            let (old, derived) = earlier.remove(&task.spec.name)?;
            (old.is_defined_as(task) && derived.context == *context).then_some(derived)
        };
        if let Some(known) = tasks.iter().map(take).collect() {
            return known;
        }
        let found = analyse_all(tasks);
        let keep = |((task, _), derived): (&(&Task, Context), &Derived)| {
            (task.spec.name.clone(), (Task::clone(task), derived.clone()))
        };
        *planned = tasks.iter().zip(&found).map(keep).collect();
        found
    }
}

/// Analyses the tasks in parallel. The results have no edges and no environment yet.
pub(crate) fn analyse_all(tasks: &[(&Task, Context)]) -> Vec<Derived> {
    in_parallel(tasks, |tasks| {
        let mut probes: HashMap<&Schedule, Probes> = HashMap::new();
        let each = tasks.iter().map(|(task, context)| {
            let schedule = &task.spec.schedule;
            one(task, context, probes.entry(schedule).or_insert_with(|| Probes::new(schedule)))
        });
        each.collect()
    })
}

fn one(task: &Task, context: &Context, probes: &Probes) -> Derived {
    let (spec, analysis) = (&task.spec, task.analyse(context));
    let mut derived = Derived {
        context: context.clone(),
        usage: task.build.as_ref().map_or_else(
            || analysis.usage(probes, context),
            |build| generated(task, build, context),
        ),
        doubts: analysis.doubts().collect(),
        ..Derived::default()
    };
    for check in &task.checks {
        let script = context.split(&check.script);
        let mut reads = Analysis::new(script.as_deref(), &Declared::default(), context)
            .usage(probes, context)
            .reads;
        reads.retain(|read| derived.usage.written_tables().all(|written| written != read.table));
        derived.usage.add_reads(reads);
    }
    if task.script.is_none() || spec.kind != TaskKind::Run {
        return derived;
    }
    derived.turns = analysis.turns(probes);
    if !task.states_a_mode() {
        derived.reads_itself = analysis.reads_earlier_run(probes);
        // A user who states a mode knows what the procedure does, while Rota cannot see inside it.
        derived.turns.extend(analysis.may_replace_unseen().then(Turn::default));
    }
    if !spec.idempotent {
        derived.rerun_drops = analysis.only_copy_after_success(probes.sample()).map(Into::into);
        derived.withheld_retry =
            (spec.retry.times > 0).then(|| analysis.withheld_retry(probes.sample())).flatten();
    }
    derived
}

fn generated(task: &Task, build: &Build, context: &Context) -> Usage {
    let partition = build.partition().map(|day| day.column.as_str().to_lowercase());
    let write = TableWrite {
        table: context.full_name(&build.target.name.to_string()),
        role: if partition.is_some() { Role::Writes } else { Role::Rebuilds },
        dates: partition.as_ref().map(|_| Dates::OWN),
        columns: partition.into_iter().collect(),
        ..TableWrite::default()
    };
    let mut usage = Usage { writes: vec![write], ..Usage::default() };
    let name = &task.spec.name;
    // A table without a producer gets this task as a stand-in, so that it is among the inputs.
    let stand_in = |table: &Table| match table.producers.is_empty() {
        true => vec![Producer::loader(name.clone())],
        false => table.producers.clone(),
    };
    let inputs = build
        .with_producers(stand_in)
        .inputs()
        .into_iter()
        .filter(|_| task.spec.kind.is_generated());
    usage.add_reads(inputs.map(|input| TableRead {
        table: context.full_name(&input.table.to_string()),
        matching: Some(build.matching(&input)),
        has_producer: input.producer.task != *name,
        ..TableRead::default()
    }));
    usage
}
