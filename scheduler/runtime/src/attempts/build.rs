//! Drives a generated task's steps on its engine.

use std::time::Duration;

use async_trait::async_trait;
use chrono::Days;
use rota_core::runner::Ending;
use rota_core::sql::{self, StatementKind};
use rota_core::{DaySet, TaskName};
use rota_message::Message;
use rota_warehouse::{Answer, Build, Driver, Halt, Job, ProducerRecord, Record, Statement, Turn};

use super::conversation::Conversation;
use super::outside::answer_of;
use super::prober::Prober;
use super::{checking, messages};
use crate::state::{HeldLocks, LiveState};

/// A step reads days and examples, never a table's content.
const MAX_ROWS: usize = 100_000;
const PATIENCE_FOR_BLAME: Duration = Duration::from_secs(60);

struct BuildDriver<'a, 'b> {
    conversation: &'a mut Conversation<'b>,
    build: &'a Build,
    turn: HeldLocks,
    /// These are the days of other slots that this attempt has begun to write.
    restated: DaySet,
}

/// Runs the build. Returns an ending only if the statements' outcomes do not determine it.
pub(super) async fn run(
    conversation: &mut Conversation<'_>,
    build: &Build,
) -> Option<(Ending, Option<Message>)> {
    let (attempt_job, daemon) = (conversation.job, conversation.daemon);
    let task = &attempt_job.published.task;
    let build = &daemon.view_once_loaded().await.with_loaders(task, build);
    let job = Job {
        task: &task.spec.name,
        build,
        engine: attempt_job.dialect,
        bizdate: attempt_job.key.slot.bizdate(),
        previous_bizdate: attempt_job.previous_bizdate,
        zone: task.spec.zone.name(),
    };
    let mut attempt = BuildDriver {
        conversation,
        build,
        turn: HeldLocks::default(),
        restated: DaySet::default(),
    };
    match rota_warehouse::run(job, &mut attempt).await {
        Ok(()) => checking::run(attempt.conversation, &attempt.restated).await,
        Err(Halt::Refused(why)) => Some((Ending::Failed, Some(why))),
        Err(Halt::Stopped) => {
            attempt.turn = HeldLocks::default();
            find_cause(attempt.conversation, job).await;
            Some((Ending::Cancelled, None))
        }
    }
}

/// Finds the declaration behind an engine's error, since the user did not write the failed SQL.
async fn find_cause(conversation: &mut Conversation<'_>, job: Job<'_>) {
    let attempt_job = conversation.job;
    let Some(engine) = attempt_job.engine.as_ref().ok().filter(|_| conversation.was_rejected())
    else {
        return;
    };
    let mut prober = Prober::new(
        engine.session(attempt_job.session_options()),
        PATIENCE_FOR_BLAME,
        conversation.cancel,
    );
    if let Some(cause) = rota_warehouse::probe::find_cause(job, &mut prober).await {
        conversation.explain(messages::failure_cause(&cause));
    }
    prober.close().await;
}

#[async_trait]
impl Driver for BuildDriver<'_, '_> {
    async fn send(
        &mut self,
        Statement { sql, kind, step, .. }: Statement,
    ) -> Result<Option<Answer>, Halt> {
        // A step that writes has several statements.
        let verb = sql
            .lines()
            .find(|line| !line.starts_with("--"))
            .and_then(|line| line.split(' ').next());
        let title = match verb.filter(|_| kind != StatementKind::Read) {
            Some(verb) => messages::step_with_verb(&step, verb),
            None => messages::step_title(&step),
        };
        let keep_rows = (kind == StatementKind::Read).then_some(MAX_ROWS);
        let output = self.conversation.send(sql::Statement { sql, kind }, title, keep_rows).await;
        output.map(|output| Some(answer_of(output))).ok_or(Halt::Stopped)
    }

    async fn take(&mut self, turn: Turn) -> Result<(), Halt> {
        self.turn = HeldLocks::default();
        let Conversation { job, daemon, cancel, .. } = *self.conversation;
        let taken = daemon.table_locks.take(job.published.task.spec.name.tenant(), turn);
        self.turn = cancel.run_until_cancelled(taken).await.ok_or(Halt::Stopped)?;
        Ok(())
    }

    async fn record(&mut self, records: Vec<Record>) -> Result<(), Halt> {
        if records.is_empty() {
            return Ok(());
        }
        for record in &records {
            if let Record::Writing { days, .. } = record {
                let job = self.conversation.job;
                let own_days =
                    DaySet::between(job.previous_bizdate + Days::new(1), job.key.slot.bizdate());
                self.restated.add(&days.without(&own_days));
            }
        }
        let Conversation { job, daemon, .. } = *self.conversation;
        let (key, target) = (job.key, self.build.target.name.clone());
        let save = move |live: &mut LiveState| {
            records.into_iter().for_each(|record| live.record_build(key, &target, record));
            true
        };
        job.save(daemon, save).await;
        Ok(())
    }

    async fn producer_record(&mut self, task: &TaskName) -> Result<ProducerRecord, Halt> {
        let (job, daemon) = (self.conversation.job, self.conversation.daemon);
        let restating = (*task == job.published.task.spec.name).then_some(self.build.restates);
        Ok(daemon.view_once_loaded().await.producer_record(task, restating))
    }

    fn note(&mut self, line: Message) {
        self.conversation.job.log(self.conversation.daemon, line.to_string());
    }
}
