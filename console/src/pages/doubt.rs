//! The notice for an instance that may have written something before it stopped.

use rota_core::State;
use rota_protocol::{AttemptOutcome, InstanceView};

use crate::catalog::{Catalog, Notice};

/// Returns a warning if starting the instance again may not be the same as a first run.
pub fn doubt<'a>(t: &'a Catalog, instance: &InstanceView) -> Option<&'a Notice> {
    let has_stopped = matches!(instance.state, State::Failed | State::Cancelled);
    match instance.outcome {
        Some(AttemptOutcome::Unknown) if has_stopped => Some(&t.why.unknown),
        _ => instance.retry_withheld.then_some(&t.why.withheld),
    }
}
