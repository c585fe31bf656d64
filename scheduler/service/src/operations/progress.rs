//! This module follows the progress of a backfill or another action.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use rota_core::{Key, Span, State, Steering, TaskId};
use rota_protocol::{
    ActionKind, Error, Operation, Page, PageRequest, Progress, Result, Subject, time,
};
use rota_runtime::View;
use rota_store::rows;
use tokio::time::Instant;

use super::messages;
use crate::access::Caller;
use crate::monitoring::FoundInstance;
use crate::service::Service;

const MAX_WAIT_SECS: u32 = 60;
const MAX_UNFINISHED: usize = 20;
/// A busy scheduler commits thousands of times a second, and need not be asked each time.
const LOOK_AT_MOST_EVERY: Duration = Duration::from_millis(50);
/// After checking many instances, the wait pauses for this many times as long as the check took.
const RESTS_FOR_COST: u32 = 50;
const LONGEST_REST: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct StoredOperation {
    id: i64,
    at: DateTime<Utc>,
    actor: String,
    action: ActionKind,
    targets: Vec<(TaskId, Span)>,
}

impl StoredOperation {
    fn read(rows::Operation { id, at, actor, action, targets }: rows::Operation) -> Result<Self> {
        Ok(Self { id, at: time::from_ms(at), actor, action: action.0, targets: targets.read()? })
    }

    fn keep_visible(&mut self, view: &View, caller: &Caller) {
        self.targets.retain(|&(id, _)| caller.sees(&view.scheduler.task(id).spec().name));
    }

    /// Drops the targets that the caller may not see. Returns `None` if the whole operation is
    /// hidden.
    fn view(&mut self, view: &View, caller: &Caller) -> Option<Operation> {
        let scheduler = &view.scheduler;
        self.keep_visible(view, caller);
        if self.targets.is_empty() && caller.name != self.actor {
            return None;
        }
        let mut states = BTreeMap::new();
        for (state, count) in
            self.targets.iter().flat_map(|&(id, span)| scheduler.edge_status(id, span).states)
        {
            *states.entry(state).or_default() += count;
        }
        Some(Operation {
            id: self.id,
            action: self.action,
            at: self.at,
            actor: self.actor.clone(),
            from: self.targets.iter().map(|(_, span)| span.first.bizdate()).min(),
            to: self.targets.iter().map(|(_, span)| span.last.bizdate()).max(),
            total: states.values().sum(),
            states,
            paused: scheduler.steerable(Steering::Resume, self.id, &self.targets).len(),
            settled: !scheduler.is_under_way(&self.targets),
        })
    }

    fn unfinished(&self, view: &View) -> Vec<FoundInstance> {
        let scheduler = &view.scheduler;
        let open = self.targets.iter().flat_map(|&(task, span)| {
            scheduler
                .task(task)
                .open_slots(span.range())
                .take(MAX_UNFINISHED)
                .map(move |slot| Key { task, slot })
        });
        let mut keys: Vec<Key> = open.collect();
        keys.sort_by_cached_key(|&key| {
            let rank = match scheduler.state(key) {
                Some(State::Failed | State::Cancelled) => 0,
                Some(State::Frozen | State::Retrying | State::Running | State::Queued) => 1,
                _ => 2,
            };
            (rank, key.slot)
        });
        keys.into_iter().take(MAX_UNFINISHED).map(|key| FoundInstance::new(view, key)).collect()
    }
}

impl Service {
    /// Answers as soon as the operation has settled, or after `wait_secs`.
    pub async fn progress(&self, caller: &Caller, id: i64, wait_secs: u32) -> Result<Progress> {
        if wait_secs > MAX_WAIT_SECS {
            return Err(Error::invalid("wait", messages::wait_too_long(MAX_WAIT_SECS)));
        }
        let missing = move || Error::not_found(Subject::Operation, id);
        let mut stored =
            StoredOperation::read(self.store.operation(id).await?.ok_or_else(missing)?)?;
        stored.keep_visible(&*self.daemon.view().await?, caller);
        let stored = Arc::new(stored);
        let deadline = Instant::now() + Duration::from_secs(wait_secs.into());
        let mut commits = self.daemon.commits();
        loop {
            let (stored, caller, began) = (stored.clone(), caller.clone(), Instant::now());
            let look = self.daemon.read(move |view| {
                if Instant::now() < deadline && view.scheduler.is_under_way(&stored.targets) {
                    return Ok(None);
                }
                let mut stored = Arc::unwrap_or_clone(stored);
                let operation = stored.view(view, &caller).ok_or_else(missing)?;
                Ok(Some((operation, stored.unfinished(view))))
            });
            if let Some((operation, unfinished)) = look.await? {
                return Ok(Progress {
                    operation,
                    unfinished: self.with_attempts(unfinished).await?,
                });
            }
            tokio::time::sleep(
                (began.elapsed() * RESTS_FOR_COST).clamp(LOOK_AT_MOST_EVERY, LONGEST_REST),
            )
            .await;
            drop(tokio::time::timeout_at(deadline, commits.changed()).await);
        }
    }

    /// Lists operations, latest first. A page may be short, or empty, and still have a next one.
    pub async fn operations(
        &self,
        caller: &Caller,
        action: Option<ActionKind>,
        page: &PageRequest,
    ) -> Result<Page<Operation>> {
        let rows =
            self.store.operations(action, page.after()?.unwrap_or(i64::MAX), page.rows()?).await?;
        let Page { items, next } = page.cut(rows, |row| row.id)?;
        let (stored, caller) = (
            items.into_iter().map(StoredOperation::read).collect::<Result<Vec<_>>>()?,
            caller.clone(),
        );
        let view = move |view: &View| {
            Ok(stored
                .into_iter()
                .filter_map(|mut operation| operation.view(view, &caller))
                .collect())
        };
        Ok(Page { items: self.daemon.read(view).await?, next })
    }
}
