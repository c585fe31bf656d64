//! A script's session on the server, opened by its first statement.

use std::sync::Arc;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::handle::{Handle, Stage};
use super::query::{End, Query};
use super::rpc::{Error, Stream};
use super::server::{OpenSession, Server};
use crate::engine::{SilentObserver, announce};
use crate::log::ServerLog;
use crate::{Failure, Observer, Output, Session};

pub(super) struct HiveSession {
    server: Arc<Server>,
    time_zone: Option<String>,
    open: Option<OpenSession>,
    is_lost: bool,
    /// Where another process left its statement.
    inherited: Stage,
}

impl HiveSession {
    pub fn new(server: Arc<Server>, time_zone: Option<String>) -> Self {
        Self { server, time_zone, open: None, is_lost: false, inherited: Stage::Idle }
    }

    pub fn restore(server: Arc<Server>, Handle { session, stage }: Handle) -> Self {
        Self { open: Some(session), inherited: stage, ..Self::new(server, None) }
    }

    /// A cancel does not interrupt this, since it would leave an unknown session on the server.
    async fn open(&mut self, observer: &mut dyn Observer) -> Result<OpenSession, Failure> {
        if self.is_lost {
            return Err(Failure::session_lost());
        }
        if let Some(open) = &self.open {
            return Ok(open.clone());
        }
        match self.server.open(self.time_zone.as_deref(), observer).await {
            Ok(open) => Ok(self.open.insert(open).clone()),
            Err(Error::Http(problem)) if problem.is_transient() => {
                Err(Failure::Unreachable(problem.message))
            }
            Err(error) => Err(Failure::Rejected(error.into_message())),
        }
    }

    /// The protocol leaves out what is inside an array, map or struct, and calls `timestamp_ntz`
    /// `timestamp`. Spark can tell without running the query.
    async fn describe(
        &self,
        open: &OpenSession,
        sql: &str,
        output: &mut Output,
        cancel: &CancellationToken,
    ) {
        let types = &mut output.column_types;
        if !types.iter().any(|name| name.is_empty() || name == "timestamp") {
            return;
        }
        let (rpc, sql) = (&self.server.rpc, &format!("DESCRIBE QUERY {sql}"));
        let log = ServerLog::default();
        let query = Query { rpc, session: open, sql, observer: &mut SilentObserver, cancel, log };
        if let Ok(described) = query.run(Some(types.len())).await
            && described.rows.len() == types.len()
        {
            for (name, row) in types.iter_mut().zip(&described.rows) {
                let full = row.get(1).and_then(|name| name.as_str());
                // `void` is the type of a bare NULL.
                *name = full.filter(|name| *name != "void").unwrap_or_default().into();
            }
        }
    }

    async fn ended(
        &mut self,
        open: &OpenSession,
        sql: &str,
        result: Result<Output, End>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        match result {
            Ok(mut output) => {
                if open.is_spark {
                    self.describe(open, sql, &mut output, cancel).await;
                }
                Ok(output)
            }
            Err(End::Finished(failure)) => Err(failure),
            Err(End::MayBeRunning(failure)) => {
                self.is_lost = true;
                match self.server.rpc.close_session(&open.id).await {
                    Ok(()) => self.open = None,
                    Err(error) => observer.left_running(error.into_message()),
                }
                Err(failure)
            }
        }
    }
}

#[async_trait]
impl Session for HiveSession {
    async fn execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        if cancel.is_cancelled() {
            return Err(Failure::NEVER_STARTED);
        }
        let open = self.open(observer).await?;
        announce(Handle::write(&open, Stage::Sending), observer, cancel).await?;
        let (rpc, log) = (&self.server.rpc, ServerLog::default());
        let result = Query { rpc, session: &open, sql, observer, cancel, log }.run(keep_rows).await;
        self.ended(&open, sql, result, observer, cancel).await
    }

    async fn resume(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        let open = self.open.clone().ok_or_else(Failure::nothing_to_resume)?;
        let result = match std::mem::replace(&mut self.inherited, Stage::Idle) {
            Stage::Idle | Stage::Sending => return Err(Failure::nothing_to_resume()),
            Stage::Ended(result) => result.map_err(End::Finished),
            Stage::Running(operation) => {
                let (rpc, log) = (&self.server.rpc, ServerLog::default());
                let query = Query { rpc, session: &open, sql, observer, cancel, log };
                query.follow(operation, Stream::RowsFromStart, keep_rows).await
            }
        };
        self.ended(&open, sql, result, observer, cancel).await
    }

    fn handle(&self) -> Option<String> {
        let open = self.open.as_ref().filter(|_| !self.is_lost)?;
        Some(Handle::write(open, Stage::Idle))
    }

    async fn close(self: Box<Self>) {
        if let Some(open) = &self.open {
            let _ = self.server.rpc.close_session(&open.id).await;
        }
    }
}
