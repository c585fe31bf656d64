//! This module sends the alerts in the outbox. Each channel sends in order, and none waits for
//! another.

use std::collections::HashMap;
use std::time::Duration;

use rota_message::StoredMessage;
use rota_protocol::{Alert, Result, time};
use rota_runtime::StoredChannel;
use rota_store::{Json, rows};
use tokio::task::{Id, JoinSet};

use super::channel::destination_of;
use super::messages;
use super::send::{SendFailure, pace};
use crate::service::Service;

/// A busy scheduler commits thousands of times a second.
const LOOK_AT_MOST_EVERY: Duration = Duration::from_millis(250);
const AFTER_AN_ERROR: Duration = Duration::from_secs(5);
const LONGEST_BACKOFF_MS: i64 = 5 * 60 * 1000;
const TRIED_FOR_MS: i64 = 24 * 3600 * 1000;
const KEPT_FOR_MS: i64 = 30 * 24 * 3600 * 1000;

/// The deliveries that are being sent, and the channel of each.
#[derive(Default)]
struct Sending {
    tasks: JoinSet<()>,
    channels: HashMap<Id, String>,
}

impl Service {
    pub(crate) async fn empty_outbox(self) {
        let (mut commits, mut sending) = (self.daemon.commits(), Sending::default());
        loop {
            commits.mark_unchanged();
            let pause = self.start_due(&mut sending).await.unwrap_or(AFTER_AN_ERROR);
            tokio::select! {
                Some(ended) = sending.tasks.join_next_with_id() => {
                    sending.channels.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                }
                changed = commits.changed() => match changed {
                    Ok(()) => tokio::time::sleep(LOOK_AT_MOST_EVERY).await,
                    Err(_) => return,
                },
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Starts the deliveries that are due, and returns the time until the next one is.
    async fn start_due(&self, sending: &mut Sending) -> Result<Duration> {
        let channels = self.daemon.view().await?.alerts.channels.clone();
        let mut pause = Duration::MAX;
        if channels.is_empty() {
            return Ok(pause);
        }
        for row in self.store.next_deliveries().await? {
            let is_free = !sending.channels.values().any(|busy| *busy == row.channel);
            let Some(stored) = channels.get(&row.channel).filter(|_| is_free) else { continue };
            match u64::try_from(row.due_at.unwrap_or_default() - time::now_ms()) {
                Ok(wait_ms @ 1..) => pause = pause.min(Duration::from_millis(wait_ms)),
                _ => {
                    let deliver = self.clone().deliver(stored.clone(), row);
                    let task = sending.tasks.spawn(self.daemon.while_leading(deliver));
                    sending.channels.insert(task.id(), stored.channel.name.clone());
                }
            }
        }
        Ok(pause)
    }

    /// Sends one delivery and records the result. After a crash in between, it is sent again with
    /// the same id.
    async fn deliver(self, stored: StoredChannel, mut row: rows::Delivery) {
        let sent = match row.alert.read() {
            Ok(alert) => self.send_alert(&stored, &alert).await,
            Err(error) => Err(SendFailure::lasting(messages::alert_unreadable(&error))),
        };
        let now = time::now_ms();
        row.tries += 1;
        match sent {
            Ok(()) => (row.delivered_at, row.due_at) = (Some(now), None),
            Err(SendFailure { message, retry_after }) => {
                tracing::warn!(channel = row.channel, "an alert was not delivered: {message}");
                let backoff_ms = (500_i64 << row.tries.min(20)).min(LONGEST_BACKOFF_MS);
                let asked = retry_after.filter(|_| now < row.created_at + TRIED_FOR_MS);
                row.due_at = asked.map(|asked| now + backoff_ms.max(asked.as_millis() as i64));
                row.error = Some(Json::of(&StoredMessage(message)));
            }
        }
        // Only the record is retried, since sending again while the database fails would flood the
        // channel.
        while self.store.record_delivery(&row, now - KEPT_FOR_MS).await.is_err() {
            tokio::time::sleep(AFTER_AN_ERROR).await;
        }
        tokio::time::sleep(pace(stored.channel.kind)).await;
    }

    pub(super) async fn send_alert(
        &self,
        stored: &StoredChannel,
        alert: &Alert,
    ) -> Result<(), SendFailure> {
        let link = self.public_url.as_ref().map(|url| format!("{url}{}", alert.path));
        destination_of(stored, &self.vault)
            .map_err(SendFailure::lasting)?
            .send(alert, link.as_deref())
            .await
    }
}
