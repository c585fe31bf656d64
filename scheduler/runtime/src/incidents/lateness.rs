//! Telling of deadlines that are in trouble.

use rota_protocol::{Alert, Result};
use rota_store::IncidentMember;

use super::raise::QUIET;
use crate::state::{Daemon, LiveState};
use crate::vault::sha256_hex;

/// Deadlines of one tenant that are in trouble for one cause.
pub struct Lateness {
    pub cause: String,
    pub members: Vec<IncidentMember>,
    pub alert: Alert,
}

impl Lateness {
    fn tell(mut self, live: &mut LiveState) {
        // The forecast is from a moment ago.
        let scheduler = &live.view.scheduler;
        self.members.retain(|member| {
            scheduler.task(member.task).open_slots(member.span.range()).next().is_some()
        });
        let (since, writes) = (scheduler.now() - QUIET, &mut live.batch.alerts);
        // A channel of another project has not heard of the cause yet.
        let cause = format!("{} {}", self.cause, sha256_hex(self.alert.projects.join(" ")));
        if !self.members.is_empty() && !live.view.alerts.join(&cause, since, &self.members, writes)
        {
            live.view.alerts.open(cause, &self.alert, &self.members, writes);
        }
    }
}

impl Daemon {
    /// Each opens an incident with its alert, or joins one that has just been told.
    pub async fn tell_lateness(&self, found: Vec<Lateness>) -> Result<()> {
        self.ask(|live| {
            found.into_iter().for_each(|lateness| lateness.tell(live));
            Ok(())
        })
        .await
    }
}
