//! How an exchange can fail.

use std::time::Duration;

use reqwest::StatusCode;
use rota_message::Message;

use super::messages;
use crate::{Failure, Step, TestFailure};

/// A failed exchange. Its message holds no secret.
pub(crate) struct Problem {
    pub cause: Cause,
    pub message: Message,
}

#[derive(PartialEq)]
pub(crate) enum Cause {
    NoConnection,
    NoTls,
    LostReply,
    Status {
        status: StatusCode,
        retry_after: Option<Duration>,
        /// The server's own words, without secrets. They are empty for an HTML page.
        reason: String,
    },
    /// A reply that is not this engine's.
    Foreign,
}

impl Problem {
    pub fn is(&self, wanted: StatusCode) -> bool {
        matches!(self.cause, Cause::Status { status, .. } if status == wanted)
    }

    /// Whether the server's reason begins with this error code, or gives it in parentheses.
    pub fn has_error_code(&self, code: &str) -> bool {
        let Cause::Status { reason, .. } = &self.cause else { return false };
        reason.starts_with(code) || reason.contains(&format!("({code}"))
    }

    pub fn is_gone(&self) -> bool {
        self.is(StatusCode::NOT_FOUND) || self.is(StatusCode::GONE)
    }

    pub fn is_unsent(&self) -> bool {
        matches!(self.cause, Cause::NoConnection | Cause::NoTls)
    }

    pub fn is_transient(&self) -> bool {
        match self.cause {
            Cause::NoConnection | Cause::NoTls | Cause::LostReply => true,
            Cause::Status { status, .. } => matches!(status.as_u16(), 429 | 502..=504),
            Cause::Foreign => false,
        }
    }

    /// Says what became of a statement that starts as soon as it arrives. Its outcome is unknown
    /// after a 503, since a proxy can answer that after passing the statement on.
    pub fn into_failure(self) -> Failure {
        match self.cause {
            Cause::NoConnection | Cause::NoTls => Failure::Unreachable(self.message),
            Cause::Status { status, .. } if status == 429 => Failure::Unreachable(self.message),
            Cause::Status { status, .. } if matches!(status.as_u16(), 300..=407 | 409..=498) => {
                Failure::Rejected(self.message)
            }
            _ => Failure::Unknown(messages::statement_may_have_run(&self.message)),
        }
    }
}

impl From<Problem> for TestFailure {
    fn from(problem: Problem) -> Self {
        let step = match problem.cause {
            Cause::NoTls => Step::Tls,
            Cause::Status { status, .. } if matches!(status.as_u16(), 401 | 403) => Step::Login,
            _ => Step::Address,
        };
        Self { step, message: problem.message }
    }
}
