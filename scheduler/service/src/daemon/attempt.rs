//! Running one attempt on its engine.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate};
use rota_core::Key;
use rota_core::analysis::Leftover;
use rota_core::runner::{Ending, Report, Writes};
use rota_core::sql::{Moment, Syntax};
use rota_engines::{Engine, Session, SessionOptions};
use rota_store::Store;
use tokio_util::sync::CancellationToken;

use super::conversation::Conversation;
use super::recovery::{self, Stored};
use super::{Daemon, Live, Published, RELOAD_PAUSE, build, checking, script};
use crate::time;

#[derive(Clone)]
pub(super) struct Job {
    pub attempt_id: i64,
    pub key: Key,
    pub published: Arc<Published>,
    pub scheduled: DateTime<chrono_tz::Tz>,
    /// The business date of the task's previous slot.
    pub previous_bizdate: NaiveDate,
    pub syntax: Syntax,
    pub dialect: rota_warehouse::Engine,
    /// Where an earlier attempt stopped, if this one goes on from there.
    pub leftover: Option<Box<Leftover>>,
    /// Why it must not run: a table that it reads holds another date's rows.
    pub wrong_input: Option<String>,
    /// `None` for a task without SQL.
    pub engine: Option<Result<Arc<dyn Engine>, String>>,
}

#[derive(Clone)]
pub(super) enum End {
    /// Nothing reached the engine, so the attempt does not count.
    NotSent {
        down: Option<String>,
    },
    Ran {
        report: Report,
        error: Option<String>,
        leftover: Option<Box<Leftover>>,
    },
}

impl Job {
    pub fn moment(&self) -> Moment {
        Moment { scheduled: self.scheduled, bizdate: self.key.slot.bizdate() }
    }

    pub fn session_options(&self) -> SessionOptions {
        // All days of a built table must be cut in one zone, whichever their slots had.
        let spec = &self.published.task.spec;
        let zone = if spec.kind.is_generated() { spec.zone } else { self.scheduled.timezone() };
        SessionOptions {
            time_zone: Some(zone.name().to_owned()),
            label: format!("{} {}", self.published.task.spec.name, self.scheduled.to_rfc3339()),
        }
    }

    /// The session in which a script can go on. A generated task starts again instead.
    pub fn restore(&self, handle: Option<&str>) -> Option<Box<dyn Session>> {
        let engine = self.engine.as_ref().filter(|_| self.published.task.build.is_none())?;
        engine.as_ref().ok()?.restore(handle?, self.session_options())
    }

    pub fn log(&self, daemon: &Daemon, line: String) {
        let (key, id, at) = (self.key, self.attempt_id, time::now_ms());
        daemon.tell(move |live| live.log(key, id, at, line));
    }

    /// Returns once a request is durable, and so holds the worker up while commits fail. It must
    /// be harmless to repeat. If it says no, or the attempt is over, the worker goes no further.
    pub async fn insist(
        &self,
        daemon: &Daemon,
        request: impl FnOnce(&mut Live) -> bool + Clone + Send + 'static,
    ) {
        let (key, id) = (self.key, self.attempt_id);
        let once = move |live: &mut Live| Ok(live.is_live(key, id) && request(live));
        loop {
            match daemon.ask(once.clone()).await {
                Ok(true) => return,
                Ok(false) => std::future::pending().await,
                Err(_) => tokio::time::sleep(RELOAD_PAUSE).await,
            }
        }
    }

    pub async fn end(&self, daemon: &Daemon, end: End) {
        let (key, id) = (self.key, self.attempt_id);
        daemon.insist(move |live| live.end_attempt(key, id, end)).await;
    }
}

pub(super) async fn supervise(job: Job, daemon: Daemon, store: Store, cancel: CancellationToken) {
    see_through(job, daemon, store, cancel, Stored::default()).await;
}

/// Runs an attempt and reports its end, even if running it panics.
pub(super) async fn see_through(
    job: Job,
    daemon: Daemon,
    store: Store,
    cancel: CancellationToken,
    stored: Stored,
) {
    match daemon.spawn(run(job.clone(), daemon.clone(), cancel, stored)).await {
        Ok(Some(end)) => job.end(&daemon, end).await,
        Err(error) if error.is_cancelled() => {}
        Ok(None) | Err(_) => Box::pin(recovery::abandon(&job, &daemon, &store, false)).await,
    }
}

/// `None` if the attempt is abandoned.
async fn run(job: Job, daemon: Daemon, cancel: CancellationToken, stored: Stored) -> Option<End> {
    let engine = match &job.engine {
        Some(Ok(engine)) => engine,
        Some(Err(reason)) => return Some(End::NotSent { down: Some(reason.clone()) }),
        None => {
            let report = Report { ending: Ending::Success, writes: Writes::None };
            return Some(End::Ran { report, error: None, leftover: None });
        }
    };
    let mut conversation = Conversation::new(&job, &daemon, engine.as_ref(), &cancel, stored);
    let task = &job.published.task;
    let ending = match (&task.script, &task.build) {
        (Some(text), _) => script::run(&mut conversation, text).await,
        // What is large and rare is boxed, since every attempt would carry its size.
        (None, Some(build)) => Box::pin(build::run(&mut conversation, build)).await,
        (None, None) => checking::run(&mut conversation, &<_>::default()).await,
    };
    conversation.end(ending).await
}
