//! This module tracks queries that users run by hand. They have no journal, so the daemon must end
//! them when it stops.

use std::sync::Arc;

use rota_protocol::Result;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct AdHocQueries {
    stop: CancellationToken,
    /// Each query holds a read lock while it runs, so that a stop can wait for all of them.
    running: Arc<RwLock<()>>,
}

impl AdHocQueries {
    /// The query's token is cancelled if the caller goes away, or the daemon stops.
    pub async fn run<F>(&self, query: impl FnOnce(CancellationToken) -> F) -> Result<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let cancel = self.stop.child_token();
        let _on_leaving = cancel.clone().drop_guard();
        let (running, query) = (self.running.clone().read_owned().await, query(cancel));
        let held = async move {
            let _running = running;
            query.await
        };
        Ok(tokio::spawn(held).await?)
    }

    pub(super) async fn end_all(&self) {
        self.stop.cancel();
        drop(self.running.write().await);
    }
}
