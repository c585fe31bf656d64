//! What can go wrong while SQLite runs a statement.

use rota_message::Message;
use rusqlite::ErrorCode;

use super::messages;

#[derive(Debug)]
pub(super) enum Error {
    Sqlite(rusqlite::Error),
    Refused(Message),
    /// A commit failed in such a way that it may have taken effect.
    Commit(rusqlite::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::Refused(message)
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        match error {
            Error::Sqlite(error) => Self::verbatim(error),
            Error::Refused(message) => message,
            Error::Commit(error) => messages::embedded_commit_in_doubt(error),
        }
    }
}

impl Error {
    fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sqlite(rusqlite::Error::SqlInputError { error, .. }) => Some(error.code),
            Self::Sqlite(error) => error.sqlite_error_code(),
            Self::Refused(_) | Self::Commit(_) => None,
        }
    }

    pub fn is_denied(&self) -> bool {
        self.code() == Some(ErrorCode::AuthorizationForStatementDenied)
    }

    pub fn is_busy(&self) -> bool {
        self.code() == Some(ErrorCode::DatabaseBusy)
    }

    /// Marks an error as met while committing. Only a failing disk leaves the outcome in doubt.
    pub fn at_commit(self) -> Self {
        match (self.code(), self) {
            (Some(ErrorCode::SystemIoFailure), Self::Sqlite(error)) => Self::Commit(error),
            (_, error) => error,
        }
    }
}
