//! Carries a script's state from one statement to the next.

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::header::HeaderValue;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::handle::{Handle, QueryPosition};
use super::query::Query;
use super::query_client::QueryClient;
use super::state::SessionState;
use crate::engine::SilentObserver;
use crate::http::Client;
use crate::{Failure, Observer, Output, Session, SessionOptions};

pub(super) struct TrinoSession {
    client: Arc<Client>,
    state: SessionState,
    options: SessionOptions,
    /// Transactions in which a statement failed. Trino holds them until they are rolled back.
    abandoned: Vec<HeaderValue>,
    /// The query that another process left.
    pub inherited: Option<QueryPosition>,
}

impl TrinoSession {
    pub fn new(client: Arc<Client>, state: SessionState, options: SessionOptions) -> Self {
        Self { client, state, options, abandoned: Vec::new(), inherited: None }
    }

    fn ended(&mut self, result: Result<Output, Failure>) -> Result<Output, Failure> {
        if !matches!(result, Ok(_) | Err(Failure::Unreachable(_))) {
            self.abandoned.extend(self.state.transaction.take());
        }
        result
    }
}

#[async_trait]
impl Session for TrinoSession {
    async fn execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        let headers = self.state.headers(&self.options)?;
        let query_client = QueryClient::new(&self.client, &mut self.state, observer, cancel);
        let result = Query::new(query_client, keep_rows).run(sql, headers).await;
        self.ended(result)
    }

    async fn resume(
        &mut self,
        _sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        let position = self.inherited.take().ok_or_else(Failure::nothing_to_resume)?;
        let query_client = QueryClient::new(&self.client, &mut self.state, observer, cancel);
        let result = Query::new(query_client, keep_rows).resume(position).await;
        self.ended(result)
    }

    fn handle(&self) -> Option<String> {
        Some(Handle::write(&self.state, None))
    }

    async fn close(mut self: Box<Self>) {
        let mut open = std::mem::take(&mut self.abandoned);
        open.extend(self.state.transaction.take());
        let patience = self.client.timing.control;
        let roll_back = async {
            for transaction in open {
                self.state.transaction = Some(transaction);
                let _ = self
                    .execute("ROLLBACK", None, &mut SilentObserver, &CancellationToken::new())
                    .await;
            }
        };
        // Trino ends an idle transaction by itself, so giving up loses nothing.
        let _ = timeout(patience, roll_back).await;
    }
}
