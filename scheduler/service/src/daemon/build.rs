//! Drives a generated task's steps on its engine.

use std::time::Duration;

use async_trait::async_trait;
use chrono::Days;
use rota_core::runner::Ending;
use rota_core::sql::{self, StatementKind};
use rota_core::{DaySet, TaskName};
use rota_warehouse::{Answer, Build, Driver, Halt, Job, Record, Standing, Statement, Turn};

use super::conversation::Conversation;
use super::turns::Held;
use super::{Daemon, Live, RELOAD_PAUSE, View};
use crate::lineage::Tables;
use crate::probe::Prober;

/// A step reads days and examples, never a table's content.
const MAX_ROWS: usize = 100_000;
const PATIENCE_FOR_BLAME: Duration = Duration::from_secs(60);

struct Attempt<'a, 'b> {
    conversation: &'a mut Conversation<'b>,
    build: &'a Build,
    turn: Held,
    /// The other slots' days that it has begun to write.
    restated: DaySet,
}

/// Returns an ending that the statements' outcomes do not tell.
pub(super) async fn run(
    conversation: &mut Conversation<'_>,
    build: &Build,
) -> Option<(Ending, Option<String>)> {
    let (own, daemon) = (conversation.job, conversation.daemon);
    let (published, task) = (own.published.clone(), &own.published.task);
    let find = move |live: &mut Live| {
        Ok(published.task.build.as_ref().map(|own| live.with_loaders(&published.task, own)))
    };
    let build = &persist(daemon, find).await.unwrap_or_else(|| build.clone());
    let job = Job {
        task: &task.spec.name,
        build,
        engine: own.dialect,
        bizdate: own.key.slot.bizdate(),
        previous_bizdate: own.previous_bizdate,
        zone: task.spec.zone.name(),
    };
    let mut attempt =
        Attempt { conversation, build, turn: Held::default(), restated: DaySet::default() };
    match rota_warehouse::run(job, &mut attempt).await {
        Ok(()) => super::checking::run(attempt.conversation, &attempt.restated).await,
        Err(Halt::Refused(why)) => Some((Ending::Failed, Some(why))),
        Err(Halt::Stopped) => {
            attempt.turn = Held::default();
            blame(attempt.conversation, job).await;
            Some((Ending::Cancelled, None))
        }
    }
}

/// An engine's error is about SQL that nobody wrote, so this finds the declaration behind it.
async fn blame(conversation: &mut Conversation<'_>, job: Job<'_>) {
    let own = conversation.job;
    let Some(Ok(engine)) = own.engine.as_ref().filter(|_| conversation.was_rejected()) else {
        return;
    };
    let mut prober =
        Prober::new(engine.session(own.session_options()), PATIENCE_FOR_BLAME, conversation.cancel);
    if let Some(cause) = rota_warehouse::probe::blame(job, &mut prober).await {
        conversation.explain(format!("The cause: {cause}"));
    }
    prober.close().await;
}

/// Asks the loop until it answers, which it does not while it reloads.
async fn persist<T: Send + 'static>(
    daemon: &Daemon,
    request: impl FnOnce(&mut Live) -> crate::Result<T> + Clone + Send + 'static,
) -> T {
    loop {
        match daemon.ask(request.clone()).await {
            Ok(answer) => return answer,
            Err(_) => tokio::time::sleep(RELOAD_PAUSE).await,
        }
    }
}

#[async_trait]
impl Driver for Attempt<'_, '_> {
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
            Some(verb) => format!("The step \"{step}\" ({verb})"),
            None => format!("The step \"{step}\""),
        };
        let keep_rows = (kind == StatementKind::Read).then_some(MAX_ROWS);
        let output = self.conversation.send(sql::Statement { sql, kind }, title, keep_rows).await;
        output.map(|output| Some(answer(output))).ok_or(Halt::Stopped)
    }

    async fn take(&mut self, turn: Turn) -> Result<(), Halt> {
        self.turn = Held::default();
        let Conversation { job, daemon, cancel, .. } = *self.conversation;
        let taken = daemon.turns.take(job.published.task.spec.name.tenant(), turn);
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
                let own =
                    DaySet::between(job.previous_bizdate + Days::new(1), job.key.slot.bizdate());
                self.restated.add(&days.without(&own));
            }
        }
        let Conversation { job, daemon, .. } = *self.conversation;
        let (key, target) = (job.key, self.build.target.name.clone());
        let save = move |live: &mut Live| {
            records.into_iter().for_each(|record| live.record_build(key, &target, record));
            true
        };
        job.insist(daemon, save).await;
        Ok(())
    }

    async fn standing(&mut self, task: &TaskName) -> Result<Standing, Halt> {
        let (job, daemon) = (self.conversation.job, self.conversation.daemon);
        let (task, is_own) = (task.clone(), *task == job.published.task.spec.name);
        let restating = is_own.then_some(self.build.restates);
        Ok(persist(daemon, move |live| Ok(live.standing(&task, restating))).await)
    }

    fn note(&mut self, line: String) {
        self.conversation.job.log(self.conversation.daemon, line);
    }
}

pub(crate) fn answer(output: rota_engines::Output) -> Answer {
    Answer { columns: output.columns, types: output.column_types, rows: output.rows }
}

impl View {
    /// For the task that is running, `restating` says whether it takes on every stale day.
    pub(crate) fn standing(&self, name: &TaskName, restating: Option<bool>) -> Standing {
        let Some(id) = self.scheduler.find(name) else { return Standing::default() };
        let repairable = restating.map(|all| self.scheduler.repairable_days(id, !all));
        Standing {
            repairable: repairable.unwrap_or_default(),
            writes: self.script_writes(name),
            ..Standing::of(&self.scheduler, id)
        }
    }
}
