//! This module resumes an attempt that has lost its worker, as after a crash.

use rota_core::runner::Recovery;
use rota_store::Store;
use tokio_util::sync::CancellationToken;

use super::abandon::{abandon, hold_table};
use super::stored::StoredAttempt;
use super::worker::see_through;
use crate::state::{AttemptEnd, Daemon, Job, LiveState, RELOAD_PAUSE};

/// This function is not `async`, so that it locks a generated task's table before any other attempt
/// can start.
pub(crate) fn resume(
    orphan: Job,
    daemon: Daemon,
    store: Store,
    cancel: CancellationToken,
) -> impl Future<Output = ()> {
    let table = hold_table(&orphan, &daemon);
    async move {
        let _table = table;
        // By the time the loop answers, any kill or elapsed time-out has reached `cancel`.
        let (key, id) = (orphan.key, orphan.attempt_id);
        let afresh =
            move |live: &mut LiveState| Ok(live.attempts.get(&key).map(|row| live.job(key, row)));
        let job = loop {
            match daemon.ask(afresh).await {
                Ok(Some(job)) if job.attempt_id == id => break job,
                Ok(_) => return,
                Err(_) => tokio::time::sleep(RELOAD_PAUSE).await,
            }
        };
        let stored = StoredAttempt::read(&job, &store).await;
        let is_generated = job.starts_over();
        match stored.journal.recovery(is_generated) {
            Recovery::NotSent => job.end(&daemon, AttemptEnd::NotSent { down: None }).await,
            // Without an engine, the attempt would be mistaken for one that has sent nothing.
            Recovery::GoOn if job.engine.is_ok() => {
                job.log(&daemon, "The daemon has restarted, and takes this attempt up".into());
                see_through(job, daemon, store, cancel, stored).await;
            }
            Recovery::GoOn | Recovery::Abandon => {
                abandon(&job, &daemon, &store, is_generated).await
            }
        }
    }
}
