//! This error says why an alert was not delivered.

use std::time::Duration;

use rota_message::Message;

pub(crate) struct SendFailure {
    pub message: Message,
    /// The next try must wait at least this long. It is `None` if another try would fail the same
    /// way.
    pub retry_after: Option<Duration>,
}

impl SendFailure {
    pub fn lasting(message: Message) -> Self {
        Self { message, retry_after: None }
    }

    pub(super) fn passing(message: Message) -> Self {
        Self { message, retry_after: Some(Duration::ZERO) }
    }

    /// Includes every cause of the error, since the outermost seldom says what happened.
    pub(super) fn caused_by(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = std::iter::successors(Some(error), |&error| error.source());
        Self::passing(Message::join(causes.map(Message::verbatim), ": ", ": "))
    }
}
