//! A project as it is stored.

use std::collections::BTreeMap;

use rota_core::ProjectName;
use rota_protocol::{Definition, DefinitionId, Documents, Error, Result, time};
use rota_store::{Json, Store, rows};

use super::messages;
use super::remembered::RememberedEnvironment;
use crate::service::Service;

pub(crate) fn read_definition(row: rows::Definition) -> Result<Definition> {
    Ok(Definition {
        kind: row.kind.0,
        name: row.name,
        version: row.version,
        revision: row.revision,
        origin: row.origin.0,
        author: row.author,
        created: time::from_ms(row.created_at),
        definition: row.document.as_ref().map(Json::read).transpose()?,
    })
}

pub(crate) fn no_such_definition(project: &ProjectName, (kind, name): &DefinitionId) -> Error {
    Error::NotFound(messages::definition_not_found(project, name, kind))
}

/// This holds the latest version of each of a project's definitions, removals included.
pub(crate) struct StoredProject {
    pub project: ProjectName,
    /// This is zero for a project that has never been published.
    pub revision: i32,
    pub latest: BTreeMap<DefinitionId, Definition>,
    pub environment: RememberedEnvironment,
}

impl Service {
    pub(crate) async fn stored(&self, project: &ProjectName) -> Result<StoredProject> {
        StoredProject::read(&self.store, project).await
    }
}

impl StoredProject {
    pub async fn read(store: &Store, project: &ProjectName) -> Result<Self> {
        let (row, rows) = store.project(project.as_str()).await?.unzip();
        let (revision, rows) =
            (row.as_ref().map_or(0, |row| row.revision), rows.unwrap_or_default());
        let environment =
            row.as_ref().map(RememberedEnvironment::read).transpose()?.unwrap_or_default();
        let read = |row| {
            read_definition(row)
                .map(|definition| ((definition.kind, definition.name.clone()), definition))
        };
        let latest =
            tokio::task::spawn_blocking(move || rows.into_iter().map(read).collect::<Result<_>>())
                .await??;
        Ok(Self { project: project.clone(), revision, latest, environment })
    }

    pub fn documents(&self) -> Documents {
        self.latest
            .iter()
            .filter_map(|(id, definition)| Some((id.clone(), definition.definition.clone()?)))
            .collect()
    }

    pub(crate) fn current(&self, id: &DefinitionId) -> Option<&Definition> {
        self.latest.get(id).filter(|definition| definition.definition.is_some())
    }
}
