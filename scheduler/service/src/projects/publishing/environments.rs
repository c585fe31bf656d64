//! Keeps an environment from reaching production by accident.

use std::collections::HashMap;

use rota_core::analysis::may_be_same;
use rota_core::{SourceName, TaskName};
use rota_definitions::{Derived, Environment, Problem, Task};
use rota_message::Message;
use rota_protocol::Result;
use rota_runtime::{Derivation, Tables, View};

use super::changes::Changes;
use crate::access::Caller;
use crate::projects::messages;

const MAX_PROBLEMS: usize = 100;

/// An environment under another name may write none of the tables that its original writes.
pub(super) fn check_tables(
    caller: &Caller,
    changes: &Changes,
    derivation: &Derivation,
    view: &View,
) -> Result<()> {
    let Some(Environment { name: environment, original: Some(original) }) =
        changes.environment.environment()
    else {
        return Ok(());
    };
    // Two sources that lead to one server have the same tables.
    let place = |source: &SourceName| {
        let settings = view.sources.get(source).filter(|_| source.tenant() == original.tenant());
        settings.and_then(|found| found.settings.place()).unwrap_or_else(|| source.to_string())
    };
    let written = |(task, derived): (&Task, &Derived)| -> Vec<(String, String)> {
        let scratch =
            derived.turns.iter().map(|turn| &*turn.table).filter(|table| !table.is_empty());
        let tables = derived.usage.written_tables().chain(scratch);
        task.spec
            .source
            .iter()
            .flat_map(|source| tables.clone().map(move |table| (source, table)))
            .map(|(source, table)| (place(source), table.to_owned()))
            .collect()
    };
    let mut owners: HashMap<(String, String), &TaskName> = HashMap::new();
    let prefix = format!("{original}/");
    for (name, _) in view.scheduler.names_from(&prefix).filter(|_| *original != changes.project) {
        owners.extend(view.analysed(name).into_iter().flat_map(written).map(|table| (table, name)));
    }
    let shared = changes.compiled.tasks.iter().filter_map(|task| {
        let analysed = derivation.analysed(&task.spec.name)?;
        let is_dropped = |(there, table): &&(String, String)| {
            let schema = table.rsplit_once('.').map_or("", |(schema, _)| schema);
            task.spec.source.as_ref().is_some_and(|source| place(source) == *there)
                && analysed
                    .1
                    .usage
                    .dropped_schemas
                    .iter()
                    .any(|dropped| may_be_same(dropped, schema))
        };
        let in_schemas = (!analysed.1.usage.dropped_schemas.is_empty())
            .then(|| owners.keys().filter(is_dropped).min());
        let mut tables = written(analysed).into_iter().chain(in_schemas.flatten().cloned());
        let (table, owner) =
            tables.find_map(|table| Some((table.1.clone(), *owners.get(&table)?)))?;
        let owner = if caller.sees(owner) {
            Message::verbatim(owner)
        } else {
            messages::task_of_project(original)
        };
        let message = messages::environment_writes_original(
            environment,
            &table,
            task.spec.source.as_ref()?,
            &owner,
        );
        Some(Problem::new(["tasks", task.spec.name.short()], message))
    });
    let problems: Vec<Problem> = shared.take(MAX_PROBLEMS).collect();
    if problems.is_empty() { Ok(()) } else { Err(changes.refused(problems)) }
}
