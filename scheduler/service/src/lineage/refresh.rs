//! Bringing what is derived up to date when no definition has changed, and storing it.

use std::collections::HashMap;

use rota_core::{Publication, SourceName, TaskName};
use rota_definitions::Task;
use rota_store::{Store, rows};
use rota_warehouse::{Build, Producer, TableName};
use serde_json::Value;

use super::index::{Tables, Writer};
use super::{Derivation, Environment, Outcome};
use crate::daemon::{Live, Published, View, json};
use crate::{Error, Kind, Result};

impl View {
    pub(crate) fn current_tasks(&self) -> impl Iterator<Item = &Task> {
        let current = self.scheduler.tasks().filter(|(_, task)| !task.is_retired());
        current.map(|(id, _)| &self.published(id).task)
    }

    /// The tasks that write a table, for its readers in an environment.
    pub(crate) fn loaders(
        &self,
        tenant: &str,
        environment: Option<&str>,
        source: Option<&SourceName>,
        table: &TableName,
    ) -> Vec<Producer> {
        let writers =
            self.writers(tenant, source, &self.context(source).full_name(&table.to_string()));
        let producer = |writer: &Writer| Producer::loader(writer.task.spec.name.clone());
        writers.iter().filter(|writer| writer.is_awaited_in(environment)).map(producer).collect()
    }

    /// A task's build, in which each table has the loaders that the task waits for.
    pub(crate) fn with_loaders(&self, task: &Task, build: &Build) -> Build {
        let derived = self.current(&task.spec.name).and_then(|own| own.task.derived.as_deref());
        let environment = derived.and_then(|own| own.environment.as_deref());
        let is_awaited = |own: &Producer| {
            task.derives_edges()
                && own.task != task.spec.name
                && derived
                    .is_some_and(|it| it.left_out.iter().all(|left| left.edge.upstream != own.task))
        };
        build.with_producers(|table| {
            if !table.producers.is_empty() {
                return table.producers.clone();
            }
            let found = self.loaders(
                task.spec.name.tenant(),
                environment,
                task.spec.source.as_ref(),
                &table.name,
            );
            found.into_iter().filter(is_awaited).collect()
        })
    }

    /// For a view in which the source has just got its new default catalog or schema.
    pub(crate) fn rederive(&self, source: &SourceName) -> Result<(Publication, Outcome)> {
        let tasks: Vec<&Task> =
            self.current_tasks().filter(|task| task.source_of_tables() == Some(source)).collect();
        let mut derivation = Derivation::new(self, &tasks, &[], Environment::Unchanged);
        derivation.link().map_err(|problem| Error::Invalid(vec![problem]))?;
        let publication = derivation.rehearse(&[], Vec::new(), false).publication;
        Ok((publication, derivation.finish()))
    }
}

impl Live {
    /// For a scheduler that has taken the publication. `versioned` are new, or have a new version.
    pub(crate) fn store_tasks(&mut self, versioned: Vec<(Task, i32)>, mut outcome: Outcome) {
        self.view.tables = outcome.index;
        // New tasks come in the order in which the scheduler has just numbered them.
        for (mut task, version) in versioned {
            let Some(id) = self.scheduler.find(&task.spec.name) else { continue };
            let old = self.tasks.get(id.0 as usize).and_then(|old| old.task.derived.clone());
            task.derived = outcome.derived.remove(&task.spec.name).or(old);
            self.store_task(task, version);
        }
        for (name, derived) in outcome.derived {
            let Some(old) = self.current(&name) else { continue };
            let (task, version) =
                (Task { derived: Some(derived), ..old.task.clone() }, old.version);
            self.store_task(task, version);
        }
    }

    fn store_task(&mut self, task: Task, version: i32) {
        let Some(id) = self.scheduler.find(&task.spec.name) else { return };
        let (name, compiled) = (task.spec.name.to_string(), json(&task));
        self.batch.tasks.push(rows::Task { id: id.0 as i32, name, version, compiled });
        self.pin_attempts(id);
        let published = Published::new(task, version);
        match self.tasks.get_mut(id.0 as usize) {
            Some(old) => *old = published,
            None => self.tasks.push_back(published),
        }
    }

    /// Analyses the tasks that were stored in the format `m001_initial`, before any of them starts.
    pub(crate) async fn analyse_stored_tasks(&mut self, store: &Store) -> Result<()> {
        let mut tasks: Vec<Task> =
            self.current_tasks().filter(|task| task.derived.is_none()).cloned().collect();
        if tasks.is_empty() {
            return Ok(());
        }
        for project in tasks.chunk_by_mut(|a, b| a.spec.name.project() == b.spec.name.project()) {
            note_stated_modes(project, store).await?;
        }
        let view = self.view.clone();
        let analyse = move || {
            let edited: Vec<&Task> = tasks.iter().collect();
            let derivation = Derivation::new(&view, &edited, &[], Environment::Unchanged);
            let (publication, outcome) =
                (derivation.publication(&[], Vec::new(), false), derivation.finish());
            let with_version = |task: Task| {
                let version = view.current(&task.spec.name).map_or(0, |old| old.version);
                (task, version)
            };
            (publication, outcome, tasks.into_iter().map(with_version).collect())
        };
        let (publication, outcome, tasks) = tokio::task::spawn_blocking(analyse).await?;
        self.scheduler
            .publish(&publication)
            .map_err(|refusals| Error::internal(format_args!("{refusals:?}")))?;
        self.store_tasks(tasks, outcome);
        Ok(())
    }
}

/// That format did not tell `cross_cycle: none` from no `cross_cycle`, but the definitions do.
async fn note_stated_modes(tasks: &mut [Task], store: &Store) -> Result<()> {
    let rows = store.project(tasks[0].spec.name.project().as_str()).await?.map(|found| found.1);
    let (mut default, mut own) = (None, HashMap::new());
    for row in rows.into_iter().flatten() {
        let document: Value = serde_json::from_str(row.document.as_deref().unwrap_or("null"))?;
        match row.kind.parse() {
            Ok(Kind::Settings) => default = document["defaults"].get("cross_cycle").cloned(),
            Ok(Kind::Tasks) => {
                own.extend(document.get("cross_cycle").map(|mode| (row.name, mode.clone())))
            }
            _ => {}
        }
    }
    let is_stated = |name: &TaskName| {
        own.get(name.short()).or(default.as_ref()).is_some_and(|mode| !mode.is_null())
    };
    for task in tasks.iter_mut().filter(|task| task.build.is_none()) {
        task.hints.states_no_cross_cycle =
            is_stated(&task.spec.name) && task.spec.cross_cycle == <_>::default();
    }
    Ok(())
}
