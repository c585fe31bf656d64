//! This module checks that each script can be split for its engine, which only the server knows.

use std::borrow::Cow;

use imbl::OrdMap;
use rota_core::SourceName;
use rota_definitions::{Check, Problem, Task};
use rota_message::Message;
use rota_protocol::{Error, Result};
use rota_runtime::{Source, in_parallel};

use super::changes::Changes;
use crate::projects::messages;

const MAX_PROBLEMS: usize = 100;

/// Leaves each changed script split for its engine, as the analysis and its attempts need it.
pub(super) fn check(changes: &mut Changes, sources: &OrdMap<SourceName, Source>) -> Result<()> {
    let split = |task: &Task| {
        let source = sources.get(task.spec.source.as_ref()?)?;
        let script = task.script.as_ref().filter(|_| changes.is_touched(task.spec.name.short()))?;
        script.read_as(source.settings.engine.syntax()).ok().map(Cow::into_owned)
    };
    let scripts = in_parallel(&changes.compiled.tasks, |tasks| tasks.iter().map(split).collect());
    for (task, script) in changes.compiled.tasks.iter_mut().zip(scripts) {
        task.script = script.or(task.script.take());
    }
    let tasks =
        changes.compiled.tasks.iter().filter(|task| changes.is_touched(task.spec.name.short()));
    let problem = |task: &Task| {
        let source = task.spec.source.as_ref()?;
        let error =
            task.script.as_ref()?.read_as(sources.get(source)?.settings.engine.syntax()).err()?;
        let path = ["tasks", task.spec.name.short(), "sql"];
        Some(Problem::new(path, messages::sql_unreadable_on_source(source, &Message::from(error))))
    };
    // On PostgreSQL, a call of a function that Rota does not know counts as a write.
    let check_problem = |(task, check): (&Task, &Check)| {
        let source = task.spec.source.as_ref()?;
        let why = match check.script.read_as(sources.get(source)?.settings.engine.syntax()) {
            Ok(script) if Check::is_one_query(&script) => return None,
            Ok(_) => Check::not_one_query(),
            Err(error) => Message::from(error),
        };
        let section = task.section.to_string();
        let path = [section.as_str(), task.spec.name.short(), "checks", &check.name, "sql"];
        Some(Problem::new(path, messages::sql_unreadable_on_source(source, &why)))
    };
    let checks = tasks.clone().flat_map(|task| task.checks.iter().map(move |check| (task, check)));
    let problems = tasks.filter_map(problem).chain(checks.filter_map(check_problem));
    let problems: Vec<_> = problems.take(MAX_PROBLEMS).collect();
    if problems.is_empty() { Ok(()) } else { Err(Error::Invalid(problems)) }
}
