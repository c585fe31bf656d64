//! This module defines the error that every use case returns.

use std::fmt::{self, Display};

use rota_definitions::Problem;
use rota_message::Message;

use crate::messages;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The variant is the kind of failure, which a front end turns into a status. Its message names the
/// cause and the way out.
#[derive(Debug, Clone)]
pub enum Error {
    Unauthenticated(Message),
    Forbidden(Message),
    /// The thing does not exist, or the caller may not see it.
    NotFound(Message),
    Invalid(Vec<Problem>),
    Conflict(Message),
    /// The caller's copy is out of date.
    Outdated(Message),
    /// The caller must say which version it means to replace.
    VersionRequired(Message),
    Throttled {
        wait_secs: u64,
    },
    /// An engine failed a statement that the caller sent.
    Engine(Message),
    /// The scheduler cannot store its state.
    Unavailable,
    /// The daemon starts no work. The message says why, and anyone may read it.
    NotReady(Message),
    /// The cause is in the daemon's log, and is not shown.
    Internal,
}

/// A subject is a kind of thing that a request can name.
#[derive(Debug, Clone, Copy)]
pub enum Subject {
    Tenant,
    Project,
    Task,
    Attempt,
    Backfill,
    Operation,
    Source,
    Channel,
}

impl Error {
    /// `field` is a path with dots, or empty for the request as a whole.
    pub fn invalid(field: &str, message: impl Into<Message>) -> Self {
        let path = field.split('.').filter(|part| !part.is_empty());
        Self::Invalid(vec![Problem::new(path, message)])
    }

    /// The message is the same whether the thing is absent or hidden from the caller.
    pub fn not_found(subject: Subject, name: impl Display) -> Self {
        Self::NotFound(match subject {
            Subject::Tenant => messages::tenant_not_found(name),
            Subject::Project => messages::project_not_found(name),
            Subject::Task => messages::task_not_found(name),
            Subject::Attempt => messages::attempt_not_found(name),
            Subject::Backfill => messages::backfill_not_found(name),
            Subject::Operation => messages::operation_not_found(name),
            Subject::Source => messages::source_not_found(name),
            Subject::Channel => messages::channel_not_found(name),
        })
    }

    pub fn not_ready(trouble: &Message) -> Self {
        Self::NotReady(messages::not_ready(trouble))
    }

    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Self::Internal
    }

    pub fn message(&self) -> Message {
        match self {
            Self::Unauthenticated(message)
            | Self::Forbidden(message)
            | Self::NotFound(message)
            | Self::Conflict(message)
            | Self::Outdated(message)
            | Self::VersionRequired(message)
            | Self::Engine(message)
            | Self::NotReady(message) => message.clone(),
            Self::Invalid(problems) => messages::invalid_request(&Message::join(
                problems.iter().map(Message::from),
                "\n",
                "\n",
            )),
            Self::Throttled { wait_secs } => messages::too_many_sign_ins(wait_secs.div_ceil(60)),
            Self::Unavailable => messages::state_unavailable(),
            Self::Internal => messages::internal_error(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(format_args!("a stored document cannot be read: {error}"))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
