//! Single definitions and their versions.

mod document;

use chrono::{DateTime, Utc};
use rota_core::{ProjectName, check_name};
use rota_definitions::Bundle;
use rota_store::rows;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub(crate) use self::document::{Documents, Id, bundle_of, diff, documents_of};
pub use self::document::{Kind, Origin};
use crate::caller::not_found;
use crate::publish::Edit;
use crate::{Caller, Error, Page, PageRequest, Plan, PublishOptions, Result, Role, Service, time};

/// One version of a definition.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub version: i32,
    /// The project's revision that brought it.
    pub revision: i32,
    pub origin: Origin,
    pub author: String,
    pub created: DateTime<Utc>,
    /// Null for a version that removed it.
    #[schema(value_type = Option<Object>)]
    pub definition: Option<Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    pub from: i32,
    pub to: i32,
    /// In unified form. Empty if the two are the same.
    pub diff: String,
}

/// Names one definition.
#[derive(Debug, Clone)]
pub struct Address {
    pub project: ProjectName,
    pub kind: Kind,
    pub name: String,
}

impl Address {
    pub fn settings(project: ProjectName) -> Self {
        let (kind, name) = Kind::settings_id();
        Self { project, kind, name }
    }

    pub(crate) fn id(&self) -> Result<Id> {
        check_name(&self.name).map_err(|error| Error::invalid("name", error))?;
        Ok((self.kind, self.name.clone()))
    }
}

impl Definition {
    pub(crate) fn read(row: rows::Definition) -> Result<Self> {
        Ok(Self {
            kind: row.kind.parse().map_err(Error::internal)?,
            name: row.name,
            version: row.version,
            revision: row.revision,
            origin: row.origin.parse().map_err(Error::internal)?,
            author: row.author,
            created: time::from_ms(row.created_at),
            definition: row.document.as_deref().map(serde_json::from_str).transpose()?,
        })
    }
}

pub(crate) fn no_such(project: &ProjectName, (kind, name): &Id) -> Error {
    Error::NotFound(format!("{project} has no {name} among its {kind}"))
}

impl Service {
    /// A project's current definitions, and its revision.
    pub async fn export(&self, caller: &Caller, project: &ProjectName) -> Result<(Bundle, i32)> {
        self.require_project(caller, project).await?;
        let stored = self.stored(project).await?;
        let environment = stored.environment.environment().cloned();
        Ok((Bundle { environment, ..bundle_of(stored.documents()) }, stored.revision))
    }

    async fn require_project(&self, caller: &Caller, project: &ProjectName) -> Result<()> {
        caller.require_on_project(Role::Viewer, project)?;
        self.store
            .has_project(project.as_str())
            .await?
            .then_some(())
            .ok_or_else(|| not_found("project", project))
    }

    pub async fn definitions(
        &self,
        caller: &Caller,
        project: &ProjectName,
        kind: Kind,
        page: &PageRequest,
    ) -> Result<Page<Definition>> {
        self.require_project(caller, project).await?;
        let after: String = page.after()?.unwrap_or_default();
        let rows =
            self.store.definitions(project.as_str(), kind.into(), &after, page.rows()?).await?;
        page.cut(rows.into_iter().map(Definition::read).collect::<Result<_>>()?, |own| {
            own.name.clone()
        })
    }

    /// The current version.
    pub async fn definition(&self, caller: &Caller, address: &Address) -> Result<Definition> {
        let latest = self.read_versions(caller, address, i32::MAX, 1).await?.pop();
        latest
            .filter(|own| own.definition.is_some())
            .ok_or(no_such(&address.project, &address.id()?))
    }

    /// Latest first. They outlast the definition's removal.
    pub async fn versions(
        &self,
        caller: &Caller,
        address: &Address,
        page: &PageRequest,
    ) -> Result<Page<Definition>> {
        let after: Option<i32> = page.after()?;
        let versions = self
            .read_versions(
                caller,
                address,
                after.unwrap_or(i32::MAX).saturating_sub(1),
                page.rows()?,
            )
            .await?;
        if versions.is_empty() && after.is_none() {
            return Err(no_such(&address.project, &address.id()?));
        }
        page.cut(versions, |own| own.version)
    }

    pub async fn version(
        &self,
        caller: &Caller,
        address: &Address,
        version: i32,
    ) -> Result<Definition> {
        let found = self
            .read_versions(caller, address, version, 1)
            .await?
            .pop()
            .filter(|own| own.version == version);
        found.ok_or_else(|| {
            Error::NotFound(format!(
                "{}/{} has no version {version}",
                address.project, address.name
            ))
        })
    }

    async fn read_versions(
        &self,
        caller: &Caller,
        address: &Address,
        newest: i32,
        limit: u64,
    ) -> Result<Vec<Definition>> {
        self.require_project(caller, &address.project).await?;
        let (kind, name) = address.id()?;
        let rows = self
            .store
            .versions(address.project.as_str(), kind.into(), &name, newest, limit)
            .await?;
        rows.into_iter().map(Definition::read).collect()
    }

    /// `to` defaults to the latest version, and `from` to the one before `to`. Version 0 is empty.
    pub async fn diff(
        &self,
        caller: &Caller,
        address: &Address,
        from: Option<i32>,
        to: Option<i32>,
    ) -> Result<Diff> {
        let new = match to {
            Some(to) => self.version(caller, address, to).await?,
            None => self
                .read_versions(caller, address, i32::MAX, 1)
                .await?
                .pop()
                .ok_or(no_such(&address.project, &address.id()?))?,
        };
        let (from, to) = (from.unwrap_or(new.version - 1), new.version);
        let old =
            if from == 0 { None } else { self.version(caller, address, from).await?.definition };
        let diff = tokio::task::spawn_blocking(move || diff(old.as_ref(), new.definition.as_ref()))
            .await?;
        Ok(Diff { from, to, diff })
    }

    /// Adds or replaces one definition, creating its project if need be.
    pub async fn put_definition(
        &self,
        caller: &Caller,
        address: Address,
        document: Value,
        options: PublishOptions,
    ) -> Result<Plan> {
        let edit = Edit::One { id: address.id()?, document: Some(document) };
        self.edit(caller, address.project, edit, Origin::Api, options).await
    }

    /// Its instances that have run stay as history.
    pub async fn remove_definition(
        &self,
        caller: &Caller,
        address: Address,
        options: PublishOptions,
    ) -> Result<Plan> {
        let edit = Edit::One { id: address.id()?, document: None };
        self.edit(caller, address.project, edit, Origin::Api, options).await
    }

    /// Publishes an old version's text as a new version.
    pub async fn roll_back(
        &self,
        caller: &Caller,
        address: Address,
        version: i32,
        options: PublishOptions,
    ) -> Result<Plan> {
        caller.require_on_project(Role::Developer, &address.project)?;
        let document = self.version(caller, &address, version).await?.definition;
        let document = document.ok_or_else(|| {
            Error::invalid(
                "version",
                "is the one that removed the definition; choose an earlier one",
            )
        })?;
        self.put_definition(caller, address, document, options).await
    }
}
