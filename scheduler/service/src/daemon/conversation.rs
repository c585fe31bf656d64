//! An attempt's statements, each recorded before it can take effect.

use rota_core::runner::{self, Ending, Journal, Outcome};
use rota_core::sql::Statement;
use rota_engines::{Engine, Failure, Output, Session};
use rota_store::rows;
use tokio_util::sync::CancellationToken;

use super::attempt::{End, Job};
use super::recovery::Stored;
use super::step::{Ended, Progress, Step};
use super::{Daemon, json};

pub(super) struct Conversation<'a> {
    pub job: &'a Job,
    pub daemon: &'a Daemon,
    pub cancel: &'a CancellationToken,
    session: Box<dyn Session>,
    journal: Journal,
    /// What an earlier worker stored.
    stored: Vec<rows::Statement>,
    /// The latest success, which may not be durable yet.
    previous: Option<Progress>,
    error: Option<String>,
    /// Why the first statement could not be sent.
    down: Option<String>,
    /// A query of the attempt may still be running, or the script cannot go on from its journal.
    is_abandoned: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(
        job: &'a Job,
        daemon: &'a Daemon,
        engine: &dyn Engine,
        cancel: &'a CancellationToken,
        Stored { rows, journal, session }: Stored,
    ) -> Self {
        Self {
            job,
            daemon,
            cancel,
            session: session.unwrap_or_else(|| engine.session(job.session_options())),
            journal,
            stored: rows,
            previous: None,
            error: None,
            down: None,
            is_abandoned: false,
        }
    }

    pub fn count(&self) -> usize {
        self.journal.position()
    }

    /// Whether the engine has refused its latest statement.
    pub fn was_rejected(&self) -> bool {
        !self.is_abandoned && self.journal.outcomes().last() == Some(Outcome::Rejected)
    }

    /// Adds a line to the error of its latest statement.
    pub fn explain(&mut self, line: String) {
        self.error = self.error.take().map(|error| format!("{error}\n{line}"));
    }

    /// After a `None`, the attempt must end.
    ///
    /// After a restart the caller sends the same statements again, and those that have run are
    /// answered from the journal. So what it sends must depend only on the job and the answers.
    pub async fn send(
        &mut self,
        statement: Statement,
        title: String,
        keep_rows: Option<usize>,
    ) -> Option<Output> {
        let (job, position) = (self.job, self.count());
        let (own, reattaches) = match self.journal.step(&statement) {
            runner::Step::Send => (Progress::of(job, position, &statement), false),
            runner::Step::Reattach => {
                (Progress { row: self.stored[position].clone(), is_resumable: true }, true)
            }
            runner::Step::Replay => {
                self.journal.record(statement, Outcome::Done);
                let output = Ended::of(&self.stored[position]).and_then(|ended| ended.output);
                self.is_abandoned = output.is_none();
                return output;
            }
            runner::Step::Abandon => {
                self.is_abandoned = true;
                return None;
            }
        };
        let mut step = Step {
            job,
            daemon: self.daemon,
            cancel: self.cancel,
            statement: &statement,
            keep_rows,
            title,
            own,
            previous: self.previous.take(),
            is_adrift: false,
        };
        let session = self.session.as_mut();
        let found = if reattaches { step.reattach(session).await } else { None };
        let was_found = found.is_some();
        let result = match found {
            Some(result) => result,
            None => step.send(session).await,
        };
        let (outcome, failure) = match result {
            Ok(output) => {
                self.succeeded(step.own, &output, keep_rows.is_some());
                self.journal.record(statement, Outcome::Done);
                return Some(output);
            }
            Err(Failure::Unreachable(reason)) if position == 0 => {
                self.down = Some(reason);
                return None;
            }
            Err(Failure::Unreachable(message) | Failure::Rejected(message)) => {
                (Outcome::Rejected, Some(message))
            }
            Err(Failure::Unknown(message)) => (Outcome::Lost, Some(message)),
            Err(Failure::Cancelled { may_have_written }) => {
                (Outcome::Cancelled { may_have_written }, None)
            }
        };
        let outcome = if was_found { outcome.after_reattaching() } else { outcome };
        self.error = failure.map(|message| format!("{} failed: {message}", step.title));
        self.is_abandoned = step.is_adrift || outcome == Outcome::Interrupted;
        step.own.row.ended =
            Some(json(&Ended { outcome, output: None, error: self.error.clone() }));
        step.own.is_resumable = false;
        step.save().await;
        self.journal.record(statement, outcome);
        None
    }

    /// Nothing waits for this commit. If it fails, the next statement's start makes up for it.
    fn succeeded(&mut self, mut own: Progress, output: &Output, keeps_rows: bool) {
        let is_replayed = self.job.published.task.build.is_none();
        let output = is_replayed.then(|| match keeps_rows {
            true => output.clone(),
            false => Output { columns: Vec::new(), column_types: Vec::new(), ..output.clone() },
        });
        own.row.ended = Some(json(&Ended { outcome: Outcome::Done, output, error: None }));
        let session = self.session.handle();
        own.is_resumable = is_replayed && session.is_some();
        own.row.handle = session.or(own.row.handle);
        self.previous = Some(own.clone());
        let key = self.job.key;
        self.daemon.tell(move |live| {
            if live.is_live(key, own.row.attempt_id) {
                own.save(live);
            }
        });
    }

    /// `ending` overrides a success, and comes with its error. `None` if the attempt is abandoned.
    pub async fn end(mut self, ending: Option<(Ending, Option<String>)>) -> Option<End> {
        if self.down.is_none() && (self.is_abandoned || !self.journal.has_caught_up()) {
            return None;
        }
        self.session.close().await;
        if self.down.is_some() {
            return Some(End::NotSent { down: self.down });
        }
        let mut report = self.journal.report();
        if let Some(ending) = ending.filter(|_| report.ending == Ending::Success) {
            (report.ending, self.error) = ending;
        }
        Some(Box::pin(self.job.ran(&self.journal, report, self.error)).await)
    }
}
