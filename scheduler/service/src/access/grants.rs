//! This module grants and revokes roles.

use rota_core::check_name;
use rota_message::Message;
use rota_protocol::{Error, Grant, Page, PageRequest, Result, Role};
use rota_runtime::audit_entry;
use rota_store::{AccessChange, Named, rows};
use serde_json::json;

use super::caller::Caller;
use super::messages;
use crate::service::Service;

pub(super) fn grant_of(row: rows::Grant) -> Grant {
    Grant { user: row.user_name, scope: row.scope, role: row.role.0 }
}

impl Service {
    /// Replaces the user's role on a tenant, or on one project, which need not exist yet.
    pub async fn grant(
        &self,
        caller: &Caller,
        tenant: &str,
        project: Option<&str>,
        user: &str,
        role: Role,
    ) -> Result<Grant> {
        let scope = self.require_admin_of(caller, tenant, project).await?;
        self.store.user(user).await?.ok_or_else(|| no_such_user(user))?;
        let grant = Grant { user: user.to_owned(), scope: scope.clone(), role };
        let row = rows::Grant {
            user_name: user.to_owned(),
            scope,
            tenant: tenant.to_owned(),
            role: Named(role),
        };
        let entry = audit_entry(&caller.name, Some(tenant), "grant", user, &json!(grant));
        self.store.change_access(AccessChange::Grant(row), vec![entry]).await?;
        Ok(grant)
    }

    pub async fn revoke(
        &self,
        caller: &Caller,
        tenant: &str,
        project: Option<&str>,
        user: &str,
    ) -> Result<()> {
        let scope = self.require_admin_of(caller, tenant, project).await?;
        let entry = audit_entry(
            &caller.name,
            Some(tenant),
            "grant.revoke",
            user,
            &json!({ "scope": scope }),
        );
        let missing = Error::NotFound(messages::grant_not_found(user, &scope));
        let change = AccessChange::Revoke { user: user.to_owned(), scope };
        self.store.change_access(change, vec![entry]).await?.then_some(()).ok_or(missing)
    }

    /// Lists the grants in a tenant that the caller could change.
    pub async fn grants(
        &self,
        caller: &Caller,
        tenant: &str,
        page: &PageRequest,
    ) -> Result<Page<Grant>> {
        self.require_tenant(caller, tenant).await?;
        caller.require(Role::Admin, caller.role_within(tenant), tenant)?;
        let rows = self
            .store
            .grants_in(tenant)
            .await?
            .into_iter()
            .filter(|row| caller.has(Role::Admin, &row.scope));
        page.pick(rows.map(grant_of), |grant| (grant.scope.clone(), grant.user.clone()))
    }

    async fn require_admin_of(
        &self,
        caller: &Caller,
        tenant: &str,
        project: Option<&str>,
    ) -> Result<String> {
        self.require_tenant(caller, tenant).await?;
        project
            .map(check_name)
            .transpose()
            .map_err(|error| Error::invalid("project", Message::from(error)))?;
        let scope =
            project.map_or_else(|| tenant.to_owned(), |project| format!("{tenant}/{project}"));
        caller.require(Role::Admin, caller.role_on(&scope), &scope)?;
        Ok(scope)
    }
}

pub(super) fn no_such_user(name: &str) -> Error {
    Error::NotFound(messages::user_not_found(name))
}
