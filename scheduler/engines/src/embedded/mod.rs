//! SQLite in the daemon's own process, for trying Rota with no server.
//!
//! Each schema is a file, attached for the statements that name it. Two rules keep sessions from
//! deadlocking: only the holder of the source's [`turn`] writes, and only that holder waits for a
//! file lock while holding others. A reader that meets a lock lets go of everything and retries.

mod database;
mod errors;
mod exact;
mod functions;
mod sandbox;
mod schemas;
mod statement;
mod turn;
mod values;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use self::database::Database;
use self::statement::Statement;
use self::turn::{Turn, Turns};
use crate::diagnosis::test_query;
use crate::{
    Accepted, Capabilities, Credential, Engine, Failure, Observer, Output, Session, SessionOptions,
    Settings, SettingsError, TestFailure,
};

#[derive(Clone)]
pub(crate) struct Embedded {
    folder: PathBuf,
    turns: Turns,
}

impl Embedded {
    pub fn new(
        settings: &Settings,
        credential: Option<Credential>,
        folder: &Path,
    ) -> Result<Self, SettingsError> {
        let Settings { engine: _, url, user, catalog, schema, ca_pem } = settings;
        let unusable = [
            ("url", url.is_some(), "runs inside Rota and has no URL"),
            ("user", user.is_some(), "has no users"),
            ("catalog", catalog.is_some(), "has no catalogs"),
            ("schema", schema.is_some(), "has no default schema, so tables are named schema.table"),
            ("ca_pem", ca_pem.is_some(), "makes no TLS connection"),
            ("credential", credential.is_some(), "needs no password or token"),
        ];
        if let Some((field, _, why)) = unusable.into_iter().find(|(_, given, _)| *given) {
            let message = format!("the embedded engine {why}; leave this setting out");
            return Err(SettingsError::new(field, message));
        }
        // SQLite would read a relative path that starts with `file:` as a URI.
        let folder = std::path::absolute(folder).map_err(|error| {
            SettingsError::new("engine", format!("the source has no usable folder: {error}"))
        })?;
        Ok(Self { turns: Turns::of(&folder), folder })
    }
}

#[async_trait]
impl Engine for Embedded {
    fn session(&self, _options: SessionOptions) -> Box<dyn Session> {
        Box::new(EmbeddedSession { source: self.clone(), held: Held::default() })
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::EMBEDDED
    }

    async fn test(&self) -> Result<(), TestFailure> {
        test_query(self.session(SessionOptions::default())).await
    }

    async fn probe(&self) -> Result<(), String> {
        Ok(())
    }

    async fn cancel(&self, _handle: &str) -> Result<(), String> {
        // A query ends with the process that ran it.
        Ok(())
    }
}

struct EmbeddedSession {
    source: Embedded,
    held: Held,
}

/// What a session holds between statements. It moves to a blocking thread for each one.
#[derive(Default)]
struct Held {
    // Declared first, so that dropping rolls back before the next writer gets its turn.
    database: Option<Database>,
    turn: Option<Turn>,
}

impl EmbeddedSession {
    async fn try_execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        if cancel.is_cancelled() {
            return Err(Failure::NEVER_STARTED);
        }
        let sql = sql.to_owned();
        let statement = spawn_blocking(|| Statement::read(sql))
            .await
            .map_err(|error| Failure::Rejected(format!("cannot read the statement: {error}")))??;
        if statement.needs_turn() && self.held.turn.is_none() {
            let turn = cancel.run_until_cancelled(self.source.turns.wait(observer)).await;
            self.held.turn = Some(turn.ok_or(Failure::NEVER_STARTED)?);
        }
        observer.accepted(Accepted::default()).await.map_err(Failure::not_recorded)?;

        // A blocking thread outlives a dropped future, and would hold up the daemon's exit.
        let cancel = cancel.child_token();
        let _stop_when_dropped = cancel.clone().drop_guard();
        let folder = self.source.folder.clone();
        self.on_blocking_thread(move |held| {
            let database = match &mut held.database {
                Some(database) => database,
                unopened => unopened.insert(Database::open(folder)?),
            };
            let output = database.run(&statement, keep_rows, held.turn.is_some(), &cancel)?;
            if !database.in_transaction() {
                held.turn = None;
            }
            Ok(output)
        })
        .await?
    }

    async fn roll_back(&mut self) {
        // If the thread fails, the connection is dropped with it, which rolls back too.
        let _ = self
            .on_blocking_thread(|held| {
                held.database.take_if(|database| database.roll_back().is_err());
                held.turn = None;
            })
            .await;
    }

    async fn on_blocking_thread<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Held) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let mut held = std::mem::take(&mut self.held);
        let (result, held) = spawn_blocking(move || (work(&mut held), held))
            .await
            .map_err(|error| Failure::Unknown(format!("the embedded engine stopped: {error}")))?;
        self.held = held;
        Ok(result)
    }
}

#[async_trait]
impl Session for EmbeddedSession {
    async fn execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        let result = self.try_execute(sql, keep_rows, observer, cancel).await;
        if result.is_err() {
            // As on Trino, a failure ends the whole transaction.
            self.roll_back().await;
        }
        result
    }

    async fn close(mut self: Box<Self>) {
        let _ = self.on_blocking_thread(|held| *held = Held::default()).await;
    }
}
