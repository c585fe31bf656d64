//! Single definitions and their versions.

use rota_core::ProjectName;
use rota_definitions::Bundle;
use rota_protocol::{
    Address, Definition, Diff, Error, Kind, Origin, Page, PageRequest, Plan, PublishOptions,
    Result, Role, Subject, bundle_of, diff,
};
use serde_json::Value;

use super::messages;
use super::publishing::Edit;
use super::stored::{no_such_definition, read_definition};
use crate::access::Caller;
use crate::service::Service;

impl Service {
    /// Returns a project's current definitions, and its revision.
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
            .ok_or_else(|| Error::not_found(Subject::Project, project))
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
        let rows = self.store.definitions(project.as_str(), kind, &after, page.rows()?).await?;
        page.cut(rows.into_iter().map(read_definition).collect::<Result<_>>()?, |definition| {
            definition.name.clone()
        })
    }

    /// Returns a definition's current version.
    pub async fn definition(&self, caller: &Caller, address: &Address) -> Result<Definition> {
        let latest = self.read_versions(caller, address, i32::MAX, 1).await?.pop();
        latest
            .filter(|definition| definition.definition.is_some())
            .ok_or(no_such_definition(&address.project, &address.id()?))
    }

    /// Lists a definition's versions, latest first. They are kept after the definition is removed.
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
            return Err(no_such_definition(&address.project, &address.id()?));
        }
        page.cut(versions, |definition| definition.version)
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
            .filter(|definition| definition.version == version);
        found.ok_or_else(|| {
            Error::NotFound(messages::version_not_found(&address.project, &address.name, version))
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
        let rows =
            self.store.versions(address.project.as_str(), kind, &name, newest, limit).await?;
        rows.into_iter().map(read_definition).collect()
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
                .ok_or(no_such_definition(&address.project, &address.id()?))?,
        };
        let (from, to) = (from.unwrap_or(new.version - 1), new.version);
        let old =
            if from == 0 { None } else { self.version(caller, address, from).await?.definition };
        let compare = move || diff(old.as_ref(), new.definition.as_ref());
        Ok(Diff { from, to, diff: tokio::task::spawn_blocking(compare).await? })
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

    /// Removes a definition. Its instances that have run stay as history.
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
        let document =
            document.ok_or_else(|| Error::invalid("version", messages::version_is_removal()))?;
        self.put_definition(caller, address, document, options).await
    }
}
