//! This module caches each project's compiled catalog, and limits the explorer's queries on each
//! source.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rota_core::{ProjectName, SourceName, TaskName};
use rota_definitions::Catalog;
use rota_warehouse::TableName;
use tokio::sync::Semaphore;

/// The explorer runs this many queries at once on each source, apart from its scheduled work.
const QUERIES_AT_ONCE: usize = 2;

#[derive(Default)]
pub(crate) struct CatalogCache {
    pub(crate) catalogs: Mutex<HashMap<ProjectName, CompiledCatalog>>,
    places: Mutex<HashMap<SourceName, Arc<Semaphore>>>,
}

/// A catalog, with all that it was compiled from.
#[derive(Clone)]
pub(crate) struct CompiledCatalog {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) revision: i32,
    pub(crate) environment: Option<String>,
    /// This lists each table without a `produced_by`, and the tasks that wrote it at the time.
    pub(crate) loaders: Arc<Vec<Loaded>>,
}

/// A table, its source, and the tasks that write it.
type Loaded = (Option<SourceName>, TableName, Vec<TaskName>);

impl CatalogCache {
    pub(crate) fn places(&self, source: &SourceName) -> Arc<Semaphore> {
        let mut all = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(source.clone())
            .or_insert_with(|| Arc::new(Semaphore::new(QUERIES_AT_ONCE)))
            .clone()
    }
}
