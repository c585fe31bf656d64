//! The indicator catalog and the explorer.

mod answer;
mod columns;
mod entries;
mod explore;
mod freshness;
mod lineage;
mod reading;
mod wording;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rota_core::{ProjectName, SourceName, TaskName};
use rota_definitions::Catalog;
pub use rota_definitions::{Meaning, Measure};
pub use rota_warehouse::{Agg, Comparison, Fragment};
use rota_warehouse::{Producer, TableName};
use tokio::sync::Semaphore;

pub use self::answer::{Explored, ExploredSeries};
pub use self::entries::{IndicatorDetail, IndicatorEntry, IndicatorKind, IndicatorSearch};
pub use self::explore::{Exploration, ExploreChoices, ExploreRequest};
pub use self::freshness::{Freshness, FreshnessState};
pub use self::lineage::{Lineage, LineageNode};
pub use self::wording::define;
use crate::caller::not_found;
use crate::definitions::bundle_of;
use crate::{Caller, Kind, Result, Role, Service};

/// Of each source. They take none of the places of its scheduled work.
const QUERIES_AT_ONCE: usize = 2;

#[derive(Default)]
pub(crate) struct Shelf {
    catalogs: Mutex<HashMap<ProjectName, Compiled>>,
    places: Mutex<HashMap<SourceName, Arc<Semaphore>>>,
}

/// A catalog, with all that it was compiled from.
#[derive(Clone)]
struct Compiled {
    catalog: Arc<Catalog>,
    revision: i32,
    environment: Option<String>,
    /// Each table without a `produced_by`, and the tasks that were writing it.
    loaders: Arc<Vec<Loaded>>,
}

/// A table, its source, and the tasks that write it.
type Loaded = (Option<SourceName>, TableName, Vec<TaskName>);

fn tasks_of(loaders: Vec<Producer>) -> Vec<TaskName> {
    loaders.into_iter().map(|loader| loader.task).collect()
}

impl Shelf {
    fn places(&self, source: &SourceName) -> Arc<Semaphore> {
        let mut all = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(source.clone())
            .or_insert_with(|| Arc::new(Semaphore::new(QUERIES_AT_ONCE)))
            .clone()
    }
}

impl Service {
    async fn catalog_at(&self, project: &ProjectName, revision: i32) -> Result<Arc<Catalog>> {
        let all = || self.shelf.catalogs.lock().unwrap_or_else(PoisonError::into_inner);
        let view = self.daemon.view().await?;
        let known = all().get(project).cloned();
        if let Some(known) = known.filter(|known| known.revision == revision) {
            let loaders = |source: &Option<_>, table| {
                tasks_of(view.loaders(
                    project.tenant(),
                    known.environment.as_deref(),
                    source.as_ref(),
                    table,
                ))
            };
            if known.loaders.iter().all(|(source, table, tasks)| loaders(source, table) == *tasks) {
                return Ok(known.catalog);
            }
        }
        let stored = self.stored(project).await?;
        let compile = move || {
            let (environment, asked) =
                (stored.environment.name(), std::cell::RefCell::new(Vec::new()));
            let catalog =
                rota_definitions::catalog(&bundle_of(stored.documents()), &|source, table| {
                    let tasks =
                        tasks_of(view.loaders(stored.project.tenant(), environment, source, table));
                    asked.borrow_mut().push((source.cloned(), table.clone(), tasks.clone()));
                    tasks
                });
            let (environment, loaders) = (environment.map(String::from), Arc::new(asked.take()));
            Compiled { catalog: Arc::new(catalog), revision: stored.revision, environment, loaders }
        };
        let compiled = tokio::task::spawn_blocking(compile).await?;
        all().insert(project.clone(), compiled.clone());
        Ok(compiled.catalog)
    }

    async fn indicator_catalog(
        &self,
        caller: &Caller,
        project: &ProjectName,
    ) -> Result<Arc<Catalog>> {
        caller.require_on_project(Role::Viewer, project)?;
        let projects = self.store.projects(project.tenant()).await?;
        let row = projects.iter().find(|row| row.name == project.as_str());
        self.catalog_at(project, row.ok_or_else(|| not_found("project", project))?.revision).await
    }

    /// Those of the caller's projects that have indicators, by name.
    async fn indicator_catalogs(
        &self,
        caller: &Caller,
    ) -> Result<Vec<(ProjectName, Arc<Catalog>)>> {
        let mut found = Vec::new();
        let mut projects = self.store.projects_with(&Kind::Indicators.to_string()).await?;
        projects.retain(|row| caller.has(Role::Viewer, &row.name));
        for row in projects {
            let project: ProjectName = row.name.parse().map_err(crate::Error::internal)?;
            let catalog = self.catalog_at(&project, row.revision).await?;
            found.extend((!catalog.library.indicators.is_empty()).then_some((project, catalog)));
        }
        Ok(found)
    }

    /// The caller's projects that have indicators.
    pub async fn projects_with_indicators(&self, caller: &Caller) -> Result<Vec<ProjectName>> {
        Ok(self.indicator_catalogs(caller).await?.into_iter().map(|own| own.0).collect())
    }
}
