//! Lists of instances.

use std::collections::HashMap;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate};
use chrono_tz::Tz;
use rota_core::{Key, State, YEARS};
use rota_store::rows;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AttemptOutcome, AttemptSummary, Matched, Reason};
use crate::daemon::{View, row_key};
use crate::page::bad_cursor;
use crate::{Caller, LocalTime, Page, PageRequest, Result, Select, Service, StateName, time};

const MAX_REASONS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = Instance)]
pub struct InstanceView {
    pub task: String,
    pub title: Option<String>,
    pub scheduled: DateTime<FixedOffset>,
    pub bizdate: NaiveDate,
    #[schema(value_type = StateName)]
    pub state: State,
    pub attempts: usize,
    /// A success whose input has been rewritten since it started.
    pub stale: bool,
    /// When its last attempt started.
    pub started: Option<DateTime<FixedOffset>>,
    pub finished: Option<DateTime<FixedOffset>>,
    /// How its last attempt ended.
    pub outcome: Option<AttemptOutcome>,
    /// Its last attempt's error, until it succeeds.
    pub error: Option<String>,
    /// A success that was adopted or marked, not run.
    pub marked: bool,
    /// It stopped halfway, and a start from the top would not be the same as a first run.
    pub retry_withheld: bool,
    /// Why it has not run, with what needs an operator first. At most 20.
    pub waiting: Vec<Reason>,
}

/// What the scheduler knows of an instance. Its attempts come from the store.
pub(crate) struct Found {
    pub(super) key: Key,
    pub(super) zone: Tz,
    view: InstanceView,
}

impl Found {
    pub fn new(live: &View, key: Key) -> Self {
        let (scheduler, task) = (&live.scheduler, live.scheduler.task(key.task));
        let instance = task.instance(key.slot).unwrap_or_default();
        let waits = scheduler.waits(key).into_iter().take(MAX_REASONS);
        let view = InstanceView {
            task: task.spec().name.to_string(),
            title: live.published(key.task).task.title.clone(),
            scheduled: time::scheduled(task, key.slot),
            bizdate: key.slot.bizdate(),
            state: instance.state,
            attempts: 0,
            stale: instance.stale && instance.state == State::Success,
            started: None,
            finished: None,
            outcome: None,
            error: None,
            marked: instance.state == State::Success,
            retry_withheld: instance.retry_withheld && instance.state.has_ended(),
            waiting: waits.map(|wait| Reason::new(scheduler, key, wait)).collect(),
        };
        Self { key, zone: task.calendar().local(key.slot).timezone(), view }
    }

    pub(super) fn complete(self, attempts: &[rows::Attempt]) -> InstanceView {
        let Some(last) = attempts.last() else { return self.view };
        let AttemptSummary { started, finished, outcome, error, .. } =
            AttemptSummary::new(last, attempts.len(), self.zone);
        let is_success = self.view.state == State::Success;
        InstanceView {
            attempts: attempts.len(),
            started: Some(started),
            finished,
            outcome,
            error: error.filter(|_| !is_success),
            marked: is_success && outcome != Some(AttemptOutcome::Success),
            ..self.view
        }
    }
}

impl Service {
    /// By scheduled time, and then by task.
    pub async fn instances(
        &self,
        caller: &Caller,
        select: Select,
        newest_first: bool,
        page: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        let matched = self.matching(caller, select.tasks.clone()).await?;
        self.instances_among(&matched, select, newest_first, page).await
    }

    pub async fn instances_among(
        &self,
        matched: &Matched,
        select: Select,
        newest_first: bool,
        page: &PageRequest,
    ) -> Result<Page<InstanceView>> {
        let rows = page.rows()? as usize;
        let after: Option<(LocalTime, String)> = page.after()?;
        if after
            .as_ref()
            .is_some_and(|(time, _)| !(YEARS.start() - 1..=YEARS.end() + 1).contains(&time.year()))
        {
            return Err(bad_cursor());
        }
        let found = matched.read(select, move |live, selection| {
            let after = after.as_ref().map(|(time, name)| (time.to_utc(), name.as_str()));
            let keys = live.scheduler.list(selection, newest_first, after, rows);
            keys.into_iter().map(|key| Found::new(live, key)).collect()
        });
        page.cut(self.with_attempts(found.await?).await?, |view| {
            (view.scheduled, view.task.clone())
        })
    }

    pub(crate) async fn with_attempts(&self, found: Vec<Found>) -> Result<Vec<InstanceView>> {
        let keys: Vec<(i32, i64)> = found.iter().map(|own| row_key(own.key)).collect();
        let mut attempts: HashMap<(i32, i64), Vec<rows::Attempt>> = HashMap::new();
        for row in self.store.attempts(&keys).await? {
            attempts.entry((row.task_id, row.slot)).or_default().push(row);
        }
        let complete = |(mut own, key): (Found, _)| {
            // Without attempts, an old success may as well have been run and pruned.
            own.view.marked &= !self.retention.may_have_pruned(own.view.scheduled.to_utc());
            own.complete(&attempts.remove(&key).unwrap_or_default())
        };
        Ok(found.into_iter().zip(keys).map(complete).collect())
    }
}
