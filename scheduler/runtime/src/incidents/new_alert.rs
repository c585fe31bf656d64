//! These functions build new alerts.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use rota_core::{Key, Scheduler};
use rota_protocol::{Alert, AlertKind, slot_argument, time};

use crate::vault::random_hex;

pub fn new_alert(kind: AlertKind, tenant: &str, title: String) -> Alert {
    Alert {
        id: format!("alert_{}", random_hex(12)),
        kind,
        at: time::now(),
        tenant: tenant.to_owned(),
        projects: Vec::new(),
        title,
        details: Vec::new(),
        task: None,
        scheduled: None,
        bizdate: None,
        source: None,
        error: None,
        blocks: None,
        command: None,
        path: "/".into(),
    }
}

/// Builds an alert whose title is the instance, followed by `what`.
pub fn alert_about(kind: AlertKind, scheduler: &Scheduler, key: Key, what: &str) -> Alert {
    let task = scheduler.task(key.task);
    let (name, bizdate) = (&task.spec().name, key.slot.bizdate());
    let encoded = utf8_percent_encode(name.as_str(), CONTROLS);
    Alert {
        projects: vec![name.project().to_string()],
        task: Some(name.to_string()),
        scheduled: Some(time::scheduled(task, key.slot)),
        bizdate: Some(bizdate),
        path: format!("/instances/{encoded}/{}", slot_argument(task, key.slot)),
        ..new_alert(kind, name.tenant(), format!("{name} for {bizdate} {what}"))
    }
}
