//! How long Rota waits for an engine.

use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// How long one request may take. An engine answers a poll within seconds, however slow the
    /// query.
    pub request: Duration,
    /// How long a busy or restarting coordinator may turn a statement away.
    pub submit: Duration,
    /// How long a running query may be out of reach, or take to confirm a cancel. It is Trino's
    /// default `query.client.timeout`, after which it drops a query that nobody polls.
    pub lost_contact: Duration,
    /// How long a probe, a cancel or the closing of a session may take.
    pub control: Duration,
    pub first_retry: Duration,
    /// A query shorter than this logs no progress.
    pub quiet: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            request: Duration::from_secs(60),
            submit: Duration::from_secs(3),
            lost_contact: Duration::from_secs(5 * 60),
            control: Duration::from_secs(10),
            first_retry: Duration::from_millis(50),
            quiet: Duration::from_secs(5),
        }
    }
}
