//! What is saved of a session and its statement, so that another process can go on or end them.

use serde::{Deserialize, Serialize};

use super::rpc::Operation;
use super::server::OpenSession;
use crate::{Failure, Output};

/// This is a stored format.
#[derive(Serialize, Deserialize)]
pub(super) struct Handle {
    pub session: OpenSession,
    pub stage: Stage,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Idle,
    /// The statement may have arrived, and the protocol has no call that would find it.
    Sending,
    Running(Operation),
    /// The server forgets an operation once it is closed. The rows are left out.
    Ended(Result<Output, Failure>),
}

impl Handle {
    pub fn write(session: &OpenSession, stage: Stage) -> String {
        crate::engine::handle(&Self { session: session.clone(), stage })
    }

    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}
