//! Entries of the audit log.

use rota_protocol::time;
use rota_store::{Json, rows};
use serde_json::Value;

/// Builds an entry, which must be stored in the same transaction as the change that it records.
pub fn audit_entry(
    actor: &str,
    tenant: Option<&str>,
    action: &str,
    subject: &str,
    detail: &Value,
) -> rows::AuditEntry {
    rows::AuditEntry {
        id: 0,
        at: time::now_ms(),
        actor: actor.to_owned(),
        tenant: tenant.map(str::to_owned),
        action: action.to_owned(),
        subject: subject.to_owned(),
        detail: Json::of(detail),
    }
}
