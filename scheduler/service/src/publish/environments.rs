//! Keeps an environment from reaching production by accident.

use std::collections::HashMap;

use rota_core::analysis::may_be_same;
use rota_core::{ProjectName, SourceName, TaskName};
use rota_definitions::{Derived, Environment, Problem, Task};
use rota_store::rows;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Changes;
use crate::daemon::View;
use crate::lineage::{Derivation, Tables};
use crate::{Caller, Error, Result};

const MAX_PROBLEMS: usize = 100;

/// What a project was last applied with.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Remembered {
    /// It is new, or its files have not been applied since environments were remembered.
    #[default]
    Nothing,
    Applied(Option<Environment>),
}

/// The environment that a project is about to be remembered with.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct EnvironmentChange {
    /// Null for none.
    pub to: Option<String>,
    /// It was published with another one, or with none. Otherwise nothing was remembered.
    pub replaces: bool,
}

impl Remembered {
    pub fn read(row: &rows::Project) -> Result<Self> {
        let stored = row.environment.as_deref().map(serde_json::from_str).transpose()?;
        Ok(stored.map_or(Self::Nothing, Self::Applied))
    }

    pub fn stored(&self) -> Option<String> {
        if let Self::Applied(environment) = self {
            Some(crate::daemon::json(environment))
        } else {
            None
        }
    }

    pub fn environment(&self) -> Option<&Environment> {
        if let Self::Applied(environment) = self { environment.as_ref() } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        self.environment().map(|environment| environment.name.as_str())
    }

    /// Refuses to go from one environment to another unless that `is_meant`.
    pub(super) fn change_to(
        &self,
        new: &Self,
        project: &ProjectName,
        is_meant: bool,
    ) -> Result<Option<EnvironmentChange>> {
        let replaces = *self != Self::Nothing && self.name() != new.name();
        if replaces && !is_meant {
            let [old, new] = [self, new].map(|it| {
                it.name()
                    .map_or("no environment".into(), |name| format!("the environment `{name}`"))
            });
            let as_before =
                self.name().map_or("leave out --env".into(), |name| format!("add --env {name}"));
            return Err(Error::Conflict(format!(
                "{project} was published with {old}, and this would replace it with {new}. To apply it as before, {as_before}. \
                 To try an environment beside it, give that its own `project`. If the change is meant, add --change-env"
            )));
        }
        Ok((self != new).then(|| EnvironmentChange { to: new.name().map(String::from), replaces }))
    }
}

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
        let own = derivation.analysed(&task.spec.name)?;
        let is_dropped = |(there, table): &&(String, String)| {
            let schema = table.rsplit_once('.').map_or("", |(schema, _)| schema);
            task.spec.source.as_ref().is_some_and(|source| place(source) == *there)
                && own.1.usage.dropped_schemas.iter().any(|dropped| may_be_same(dropped, schema))
        };
        let in_schemas = (!own.1.usage.dropped_schemas.is_empty()).then(|| owners.keys().filter(is_dropped).min());
        let mut tables = written(own).into_iter().chain(in_schemas.flatten().cloned());
        let (table, owner) = tables.find_map(|table| Some((table.1.clone(), *owners.get(&table)?)))?;
        let owner = if caller.sees(owner) { owner.to_string() } else { format!("a task of {original}") };
        let message = format!(
            "in the environment `{environment}` this would write {table} on {}, as {owner} does. \
             Under that environment, map the source with `sources`, or set the `params` that name the schema",
            task.spec.source.as_ref()?
        );
        Some(Problem::new(["tasks", task.spec.name.short()], message))
    });
    let problems: Vec<Problem> = shared.take(MAX_PROBLEMS).collect();
    if problems.is_empty() { Ok(()) } else { Err(changes.refused(problems)) }
}
