//! Tenants, and the projects in them.

use rota_core::check_name;
use rota_message::Message;
use rota_protocol::{
    Error, NewTenant, Page, PageRequest, ProjectSummary, Result, Role, Subject, Tenant, time,
};
use rota_runtime::audit_entry;
use rota_store::{AccessChange, rows};
use serde_json::json;

use super::caller::Caller;
use super::messages;
use crate::service::Service;

impl Service {
    /// Adds a tenant, and returns whether it is new. Adding one that exists changes nothing.
    pub async fn add_tenant(
        &self,
        caller: &Caller,
        NewTenant { name }: NewTenant,
    ) -> Result<(Tenant, bool)> {
        caller.require_admin("add tenants")?;
        check_name(&name).map_err(|error| Error::invalid("name", Message::from(error)))?;
        let row = rows::Tenant { name: name.clone(), created_at: time::now_ms() };
        let entry = audit_entry(&caller.name, Some(&name), "tenant.add", &name, &json!({}));
        let is_new = self.store.change_access(AccessChange::AddTenant(row), vec![entry]).await?;
        Ok((Tenant { name }, is_new))
    }

    pub async fn tenants(&self, caller: &Caller, page: &PageRequest) -> Result<Page<Tenant>> {
        let visible = self
            .store
            .tenants()
            .await?
            .into_iter()
            .filter(|row| caller.role_within(&row.name).is_some());
        page.pick(visible.map(|row| Tenant { name: row.name }), |tenant| tenant.name.clone())
    }

    pub async fn projects(
        &self,
        caller: &Caller,
        tenant: &str,
        page: &PageRequest,
    ) -> Result<Page<ProjectSummary>> {
        self.require_tenant(caller, tenant).await?;
        let visible = self
            .store
            .projects(tenant)
            .await?
            .into_iter()
            .filter(|row| caller.has(Role::Viewer, &row.name));
        let projects = visible.map(|row| ProjectSummary { name: row.name, revision: row.revision });
        page.pick(projects, |project| project.name.clone())
    }

    /// Fails unless the tenant exists, and the caller has a role on it or on one of its projects.
    pub(crate) async fn require_tenant(&self, caller: &Caller, tenant: &str) -> Result<()> {
        check_name(tenant).map_err(|error| Error::invalid("tenant", Message::from(error)))?;
        if caller.role_within(tenant).is_some() && self.store.has_tenant(tenant).await? {
            Ok(())
        } else if caller.is_admin {
            Err(Error::NotFound(messages::tenant_not_added(tenant)))
        } else {
            Err(Error::not_found(Subject::Tenant, tenant))
        }
    }
}
