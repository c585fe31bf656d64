//! Whether a query that Trino reports as failed can have taken effect.
//!
//! FAILED does not mean "wrote nothing", and the error's type does not tell. A write is in doubt if
//! it was ended from outside, which can happen at any moment, or if it failed while committing.

use rota_message::Message;

use super::messages;
use super::page::QueryError;
use crate::Failure;
use crate::redactor::{MAX_ERROR_CHARS, Redactor};

/// Names from Trino's `StandardErrorCode` that come from a person, a watchdog or a lost node.
const ENDED_FROM_OUTSIDE: [&str; 18] = [
    "ABANDONED_QUERY",
    "ABANDONED_TASK",
    "ADMINISTRATIVELY_KILLED",
    "ADMINISTRATIVELY_PREEMPTED",
    "CLUSTER_OUT_OF_MEMORY",
    "EXCEEDED_CPU_LIMIT",
    "EXCEEDED_GLOBAL_MEMORY_LIMIT",
    "EXCEEDED_SCAN_LIMIT",
    "EXCEEDED_TIME_LIMIT",
    "PAGE_TRANSPORT_ERROR",
    "PAGE_TRANSPORT_TIMEOUT",
    "REMOTE_HOST_GONE",
    "REMOTE_TASK_ERROR",
    "REMOTE_TASK_FAILED",
    "REMOTE_TASK_MISMATCH",
    "SERVER_SHUTTING_DOWN",
    "TOO_MANY_REQUESTS_FAILED",
    "USER_CANCELED",
];

/// Stack frames under which a connector publishes a write. The name of the error can be anything
/// there, even NOT_FOUND.
const COMMIT_FRAMES: [&str; 5] =
    [".commit", ".asyncCommit", ".TableFinishOperator.", ".executeDelete(", ".executeUpdate("];

/// `was_finishing` says that an earlier page showed the query committing.
pub(super) fn classify(error: &QueryError, was_finishing: bool, redactor: &Redactor) -> Failure {
    let message = redactor.quote_message(&describe(error), MAX_ERROR_CHARS);
    let name = error.error_name.as_str();
    if name == "SERVER_STARTING_UP" {
        Failure::Unreachable(message)
    } else if was_finishing || ENDED_FROM_OUTSIDE.contains(&name) || failed_in_commit(error) {
        Failure::Unknown(message)
    } else {
        Failure::Rejected(message)
    }
}

fn failed_in_commit(error: &QueryError) -> bool {
    let mut frames = std::iter::successors(error.failure_info.as_ref(), |e| e.cause.as_deref())
        .flat_map(|exception| &exception.stack)
        .peekable();
    // Without a stack, nothing shows at which stage a metastore or a file system failed.
    let unplaced = frames.peek().is_none() && error.error_type == "EXTERNAL";
    unplaced
        || error.error_name.ends_with("_COMMIT_ERROR")
        || frames.any(|frame| COMMIT_FRAMES.iter().any(|part| frame.contains(part)))
}

fn describe(error: &QueryError) -> Message {
    let words = error.message.as_deref();
    let mut detail = words.map_or_else(messages::trino_error_without_message, Message::verbatim);
    // Most of Trino's errors that have a location already begin with it.
    if let Some(at) = &error.error_location
        && !words.is_some_and(|words| words.starts_with("line "))
    {
        detail = crate::messages::engine_error_at(at.line_number, at.column_number, &detail);
    }
    Message::join([Message::verbatim(&error.error_name), detail], ": ", ": ")
}
