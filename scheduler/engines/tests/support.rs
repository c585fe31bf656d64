//! A session that is short to drive.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_trait::async_trait;
use rota_message::Message;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub use super::source::*;
use crate::{Accepted, Engine, Failure, Observer, Output, Session, SessionOptions};

/// Turns a hang into a failure. No passing test comes near it.
const HANG: Duration = Duration::from_secs(90);

pub fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_micros();
    format!("engines_{now}_{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Records what an engine reports, and reacts at the moment that a test chooses.
#[derive(Default)]
pub struct Watcher {
    pub accepted: Vec<Accepted>,
    pub notes: Vec<String>,
    pub cancel: CancellationToken,
    pub refuse: bool,
    /// Fired when the statement is accepted.
    pub on_accepted: CancellationToken,
    /// Fired by a note that contains the text.
    pub on_note: Option<(&'static str, CancellationToken)>,
}

impl Watcher {
    pub fn cancelling_at_note(text: &'static str) -> Self {
        let cancel = CancellationToken::new();
        Self { on_note: Some((text, cancel.clone())), cancel, ..Self::default() }
    }

    pub fn cancelling_when_accepted() -> Self {
        let cancel = CancellationToken::new();
        Self { on_accepted: cancel.clone(), cancel, ..Self::default() }
    }
}

#[async_trait]
impl Observer for Watcher {
    async fn accepted(&mut self, query: Accepted) -> Result<(), Message> {
        self.accepted.push(query);
        self.on_accepted.cancel();
        if self.refuse { Err(Message::verbatim("the disk is full")) } else { Ok(()) }
    }

    fn note(&mut self, line: String) {
        if let Some((text, signal)) = &self.on_note
            && line.contains(text)
        {
            signal.cancel();
        }
        self.notes.push(line);
    }
}

pub struct Script(pub Box<dyn Session>);

impl Script {
    pub fn on(engine: &dyn Engine) -> Self {
        Self(engine.session(SessionOptions { time_zone: None, label: "test".into() }))
    }

    pub fn in_zone(engine: &dyn Engine, zone: &str) -> Self {
        Self(engine.session(SessionOptions { time_zone: Some(zone.into()), label: "test".into() }))
    }

    /// As a task runs a statement: without keeping its rows.
    pub async fn step(&mut self, sql: &str) -> Result<Output, Failure> {
        self.execute(sql, None, &mut Watcher::default()).await
    }

    /// An empty table with one integer column, in a new schema.
    pub async fn new_table(&mut self) -> String {
        let schema = unique_name();
        self.run(&format!("CREATE SCHEMA IF NOT EXISTS {schema}")).await;
        self.run(&format!("CREATE TABLE {schema}.t (n bigint)")).await;
        format!("{schema}.t")
    }

    pub async fn execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        watcher: &mut Watcher,
    ) -> Result<Output, Failure> {
        let cancel = watcher.cancel.clone();
        let statement = self.0.execute(sql, keep_rows, watcher, &cancel);
        tokio::time::timeout(HANG, statement).await.unwrap_or_else(|_| panic!("hangs: {sql}"))
    }

    pub async fn watch(&mut self, sql: &str, watcher: &mut Watcher) -> Result<Output, Failure> {
        self.execute(sql, Some(10_000), watcher).await
    }

    pub async fn try_run(&mut self, sql: &str) -> Result<Output, Failure> {
        self.watch(sql, &mut Watcher::default()).await
    }

    pub async fn run(&mut self, sql: &str) -> Output {
        self.try_run(sql).await.unwrap_or_else(|failure| panic!("{sql}: {failure:?}"))
    }

    pub async fn rows(&mut self, sql: &str) -> Value {
        self.run(sql).await.rows.into()
    }

    pub async fn rejected(&mut self, sql: &str) -> String {
        match self.try_run(sql).await {
            Err(Failure::Rejected(message)) => message.to_string(),
            other => panic!("{sql}: {other:?}"),
        }
    }
}

/// Asks until the answer is yes, for what a server gives no signal of.
pub async fn until(mut ask: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !ask().await {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(HANG, wait).await.expect("it never came true");
}

pub async fn assert_step(engine: &dyn Engine, step: crate::Step, part: &str) {
    let failure = engine.test().await.unwrap_err();
    assert_eq!(failure.step, step, "{failure}");
    assert_has(&failure.message, part);
}

#[track_caller]
pub fn assert_has(text: &(impl ToString + ?Sized), part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Asserts a failure's kind and a part of its message.
macro_rules! assert_fails {
    ($result:expr, $kind:ident, $part:expr) => {
        match $result {
            Err($crate::Failure::$kind(message)) => {
                $crate::tests::support::assert_has(&message, $part)
            }
            other => panic!("expected {}, got {other:?}", stringify!($kind)),
        }
    };
}
pub(crate) use assert_fails;
