//! These types say whether the daemon starts new work.

use chrono::{DateTime, Utc};
use rota_message::Message;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::messages;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pause {
    /// The state has been restored from a backup, or copied.
    pub restored: bool,
    /// The clock leapt from this time.
    pub clock_before: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Dispatch {
    pub paused: bool,
    #[serde(flatten)]
    pub causes: Pause,
    /// The daemon's clock.
    pub now: DateTime<Utc>,
    /// While it is paused, how many of the instances that the caller may see are queued, running or
    /// retrying. Slots that fall due at a new time are not among them.
    pub queued: usize,
}

impl Pause {
    /// Says why dispatch is paused, and who can resume it.
    pub fn message(self) -> Message {
        let restored = self.restored.then(messages::paused_by_restore);
        let leapt = self
            .clock_before
            .map(|before| messages::paused_by_clock(before.format("%Y-%m-%d %H:%M UTC")));
        messages::dispatch_paused(&Message::join(
            restored.into_iter().chain(leapt),
            ", and ",
            "，且",
        ))
    }

    pub fn is_on(self) -> bool {
        self != Self::default()
    }
}
