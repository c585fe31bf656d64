//! Which step of reaching a source failed.

use std::fmt;

use rota_message::Message;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::messages;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    /// Nothing answers at the URL, or something that is not this engine.
    Address,
    Tls,
    Login,
    /// The login was taken, but no query runs: the database may be missing, for one.
    Query,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFailure {
    pub step: Step,
    pub message: Message,
}

impl From<Step> for Message {
    fn from(step: Step) -> Self {
        match step {
            Step::Address => messages::source_test_step_address(),
            Step::Tls => messages::source_test_step_tls(),
            Step::Login => messages::source_test_step_login(),
            Step::Query => messages::source_test_step_query(),
        }
    }
}

impl From<TestFailure> for Message {
    fn from(TestFailure { step, message }: TestFailure) -> Self {
        messages::source_test_step_failed(&step.into(), &message)
    }
}

impl fmt::Display for TestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for TestFailure {}
