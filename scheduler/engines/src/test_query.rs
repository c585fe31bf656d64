//! The query with which every engine ends the test of a source.

use std::time::Duration;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::engine::SilentObserver;
use crate::{Session, Step, TestFailure, messages};

const QUERY_PATIENCE: Duration = Duration::from_secs(60);

/// The session is closed in any case, which ends a query that is still waiting.
pub(crate) async fn test_query(mut session: Box<dyn Session>) -> Result<(), TestFailure> {
    let never = CancellationToken::new();
    let result =
        timeout(QUERY_PATIENCE, session.execute("SELECT 1", Some(1), &mut SilentObserver, &never))
            .await;
    session.close().await;
    let message = match result {
        Ok(Ok(output)) if output.row_count == 1 => return Ok(()),
        Ok(Ok(_)) => messages::source_test_no_row(),
        Ok(Err(failure)) => failure.into(),
        Err(_) => messages::source_test_query_too_slow(QUERY_PATIENCE.as_secs()),
    };
    Err(TestFailure { step: Step::Query, message })
}
