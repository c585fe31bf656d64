//! Taking up an attempt that nothing is running any more, as after a crash.

use std::time::Duration;

use rota_core::Stop;
use rota_core::runner::{Ending, Entry, Journal, Recovery};
use rota_core::sql::{Statement, StatementKind};
use rota_engines::Session;
use rota_store::{Store, rows};
use tokio_util::sync::CancellationToken;

use super::attempt::{self, End, Job};
use super::step::Ended;
use super::turns::Unsettled;
use super::{Daemon, Live, RELOAD_PAUSE};
use crate::exec::Unobserved;

const PAUSE: Duration = Duration::from_secs(3);

/// What an attempt has left in the store.
#[derive(Default)]
pub(super) struct Stored {
    pub rows: Vec<rows::Statement>,
    pub journal: Journal,
    pub session: Option<Box<dyn Session>>,
}

impl Ended {
    pub fn of(row: &rows::Statement) -> Option<Self> {
        serde_json::from_str(row.ended.as_deref()?).ok()
    }
}

impl Stored {
    async fn read(job: &Job, store: &Store) -> Self {
        let rows = loop {
            match store.statements(job.attempt_id).await {
                Ok(rows) => break rows,
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        };
        let entry = |row: &rows::Statement| Entry {
            statement: Statement {
                sql: row.sql.clone(),
                kind: row.kind.parse().unwrap_or(StatementKind::Write),
            },
            outcome: Ended::of(row).map(|ended| ended.outcome),
        };
        let session = job.restore(rows.last().and_then(|row| row.handle.as_deref()));
        let journal = Journal::restore(rows.iter().map(entry).collect(), session.is_some());
        Self { rows, journal, session }
    }
}

/// Not `async`, so that a generated task's table is held before any other attempt can start.
pub(super) fn resume(
    orphan: Job,
    daemon: Daemon,
    store: Store,
    cancel: CancellationToken,
) -> impl Future<Output = ()> {
    let table = hold_table(&orphan, &daemon);
    async move {
        let _table = table;
        // A kill, or a time-out that has passed, has reached `cancel` when this is answered.
        let (key, id) = (orphan.key, orphan.attempt_id);
        let afresh =
            move |live: &mut Live| Ok(live.attempts.get(&key).map(|row| live.job(key, row)));
        let job = loop {
            match daemon.ask(afresh).await {
                Ok(Some(job)) if job.attempt_id == id => break job,
                Ok(_) => return,
                Err(_) => tokio::time::sleep(RELOAD_PAUSE).await,
            }
        };
        let stored = Stored::read(&job, &store).await;
        let is_generated = job.published.task.build.is_some();
        match stored.journal.recovery(is_generated) {
            Recovery::NotSent => job.end(&daemon, End::NotSent { down: None }).await,
            // Without an engine it would be taken for an attempt that has sent nothing.
            Recovery::GoOn if matches!(job.engine, Some(Ok(_))) => {
                job.log(&daemon, "The daemon has restarted, and takes this attempt up".into());
                attempt::see_through(job, daemon, store, cancel, stored).await;
            }
            Recovery::GoOn | Recovery::Abandon => {
                abandon(&job, &daemon, &store, is_generated).await
            }
        }
    }
}

/// Ends an attempt from its stored journal, once its query is gone.
pub(super) async fn abandon(job: &Job, daemon: &Daemon, store: &Store, starts_over: bool) {
    let _table = hold_table(job, daemon);
    // What this worker has told the loop is then in the store.
    job.insist(daemon, |_| true).await;
    let Stored { rows, journal, .. } = Stored::read(job, store).await;
    // A statement is stored before it can take effect, so with none stored nothing has run.
    let Some(last) = rows.last() else {
        return job.end(daemon, End::NotSent { down: None }).await;
    };
    if let Some(handle) = &last.handle {
        if let (Some(commit), Some(Ok(engine))) = (journal.open_commit(), &job.engine)
            && let Some(mut session) = engine.restore(handle, job.session_options())
        {
            drop(session.resume(&commit.sql, None, &mut Unobserved, &<_>::default()).await);
        }
        end_query(job, daemon, handle).await;
    }
    let (report, number) =
        (journal.abandoned(starts_over), job.statement_number(last.position as usize).await);
    let error = match (report.ending, Ended::of(last)) {
        (Ending::Restarted, _) => Some("The daemon stopped before this attempt had ended".into()),
        (Ending::Interrupted, None) => Some(format!(
            "The daemon stopped during statement {number}, so whether that took effect is not known"
        )),
        (Ending::Interrupted, Some(Ended { error: None, .. })) => Some(format!(
            "The daemon stopped after statement {number}, and the script's session cannot be restored"
        )),
        (Ending::Interrupted, Some(Ended { error: Some(error), .. })) => Some(format!(
            "{error}\nThe daemon had stopped meanwhile, and whether that took effect is not known"
        )),
        (_, ended) => ended.and_then(|ended| ended.error),
    };
    job.end(daemon, job.ran(&journal, report, error).await).await;
}

fn hold_table(job: &Job, daemon: &Daemon) -> Option<Unsettled> {
    let task = &job.published.task;
    Some(daemon.turns.unsettle(task.spec.name.tenant(), task.build.as_ref()?.target.name.clone()))
}

/// The instance stays `running` until its old query is gone, so that a rerun cannot race it.
/// Only an operator may give up on that, and only after a cancel has been tried.
async fn end_query(job: &Job, daemon: &Daemon, handle: &str) {
    let mut last_reason = None;
    loop {
        // The source's settings may be what an administrator repairs meanwhile.
        let key = job.key;
        let source = daemon.ask(move |live| {
            let instance = live.scheduler.instance(key);
            Ok(instance.and_then(|own| {
                Some((live.engine_of(live.attempts.get(&key)?, &own.running_on?), own.stop))
            }))
        });
        let (result, stop) = match source.await {
            Ok(Some((Ok(engine), stop))) => (engine.cancel(handle).await, stop),
            Ok(Some((Err(reason), stop))) => (Err(reason), stop),
            Ok(None) => return,
            Err(error) => (Err(error.to_string()), None),
        };
        let Err(reason) = result else {
            return job.log(daemon, "The old query is gone".into());
        };
        if stop == Some(Stop::Kill) {
            return job.log(daemon, format!("The old query may still be running: {reason}"));
        }
        if last_reason.replace(reason.clone()).as_ref() != Some(&reason) {
            job.log(
                daemon,
                format!("The old query cannot be ended yet: {reason}. A kill stops waiting"),
            );
        }
        tokio::time::sleep(PAUSE).await;
    }
}
