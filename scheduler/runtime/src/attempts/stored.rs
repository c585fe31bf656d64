//! This module reads an attempt's statements and journal back from the store.

use std::time::Duration;

use rota_core::runner::{Entry, Journal};
use rota_core::sql::Statement;
use rota_engines::Session;
use rota_store::{Store, rows};

use crate::state::Job;

pub(super) const PAUSE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct StoredAttempt {
    pub rows: Vec<rows::Statement>,
    pub journal: Journal,
    pub session: Option<Box<dyn Session>>,
}

impl StoredAttempt {
    pub(super) async fn read(job: &Job, store: &Store) -> Self {
        let rows = loop {
            match store.statements(job.attempt_id).await {
                Ok(rows) => break rows,
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        };
        let entry = |row: &rows::Statement| Entry {
            statement: Statement { sql: row.sql.clone(), kind: row.kind.0 },
            outcome: row.end().map(|ended| ended.outcome),
        };
        let session = job.restore(rows.last().and_then(|row| row.handle.as_deref()));
        let journal = Journal::restore(rows.iter().map(entry).collect(), session.is_some());
        Self { rows, journal, session }
    }
}
