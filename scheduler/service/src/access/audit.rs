//! The append-only record of who changed or ran what.

use rota_protocol::{AuditEntry, Page, PageRequest, Result, Role, time};
use rota_store::rows;

use super::caller::Caller;
use crate::service::Service;

impl Service {
    /// Lists a tenant's entries, or without a tenant the whole server's, latest first.
    pub async fn audit_log(
        &self,
        caller: &Caller,
        tenant: Option<&str>,
        page: &PageRequest,
    ) -> Result<Page<AuditEntry>> {
        match tenant {
            Some(tenant) => {
                self.require_tenant(caller, tenant).await?;
                caller.require(Role::Admin, caller.role_on(tenant), tenant)?;
            }
            None => caller.require_admin("read the whole server's audit log")?,
        }
        let rows =
            self.store.audit(tenant, page.after()?.unwrap_or(i64::MAX), page.rows()?).await?;
        let view = |row: rows::AuditEntry| {
            let rows::AuditEntry { id, at, actor, tenant, action, subject, detail } = row;
            Ok(AuditEntry {
                id,
                at: time::from_ms(at),
                actor,
                tenant,
                action,
                subject,
                detail: detail.read()?,
            })
        };
        page.cut(rows.into_iter().map(view).collect::<Result<_>>()?, |entry| entry.id)
    }
}
