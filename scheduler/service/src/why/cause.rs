//! A root cause, as far as the caller may see it.

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::analysis::Hazard;
use rota_core::{Instance, Key, NeedKind, Root, Scheduler, State, Wait};
use rota_store::rows;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Remedy;
use crate::{AttemptOutcome, Caller, Reason, StateName, time};

/// Of a longer chain, this many links are kept at each end.
const LINKS_AT_EACH_END: usize = 10;

/// All that anyone may know of an instance that their own waits for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct InstanceRef {
    pub task: String,
    pub scheduled: DateTime<FixedOffset>,
    pub bizdate: NaiveDate,
    #[schema(value_type = StateName)]
    pub state: State,
    /// The caller may open it.
    pub visible: bool,
}

/// A step of a chain: the instance before it waits for this one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Link {
    /// `upstream`, `self`, `downstream` or `turn`.
    #[schema(value_type = String)]
    pub kind: NeedKind,
    pub instance: InstanceRef,
    /// Links of a long chain that are left out just before this one.
    pub skipped: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    Failed {
        outcome: Option<AttemptOutcome>,
        error: Option<String>,
        /// A start from the top would not be the same as a first run.
        retry_withheld: bool,
        /// Why, as in an action's `cautions`.
        #[schema(value_type = Option<Object>)]
        hazard: Option<Hazard>,
        /// A table that holds the only copy of rows that its script moved.
        only_copy: Option<String>,
    },
    Cancelled {
        /// Of its last attempt, if it had one.
        outcome: Option<AttemptOutcome>,
    },
    Running,
    /// The reason is never another instance.
    Waits {
        reason: Reason,
    },
    /// The caller has no role on it, and is told only its name and state.
    Hidden,
}

/// Instances of one task that are in the way alike are one cause.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RootCause {
    /// Where the chain ends. For missing slots, it is the instance that waits for them.
    pub instance: InstanceRef,
    pub cause: Cause,
    /// How many instances of the task are in the way like this one.
    pub count: usize,
    /// Their first business date.
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// From the instance asked about, and ending with `instance`. Empty if they are the same.
    pub chain: Vec<Link>,
    /// Nothing happens here unless someone acts.
    pub needs_operator: bool,
    /// The usual one comes first.
    pub remedies: Vec<Remedy>,
    #[serde(skip)]
    pub(super) key: Option<Key>,
}

impl InstanceRef {
    pub(crate) fn new(scheduler: &Scheduler, caller: &Caller, key: Key) -> Self {
        let task = scheduler.task(key.task);
        Self {
            task: task.spec().name.to_string(),
            scheduled: time::scheduled(task, key.slot),
            bizdate: key.slot.bizdate(),
            state: task.state(key.slot).unwrap_or_default(),
            visible: caller.sees(&task.spec().name),
        }
    }
}

impl RootCause {
    pub(super) fn new(scheduler: &Scheduler, caller: &Caller, root: Root) -> Self {
        let instance = InstanceRef::new(scheduler, caller, root.key);
        let Instance { retry_withheld, leftover, .. } =
            scheduler.instance(root.key).unwrap_or_default();
        let (hazard, only_copy) =
            leftover.map_or((None, None), |left| (Some(left.hazard), left.only_copy));
        let is_missing = matches!(root.wait, Some(Wait::Missing { .. }));
        let cause = match (root.wait.clone(), root.state) {
            _ if !instance.visible => Cause::Hidden,
            (Some(wait), _) => Cause::Waits { reason: Reason::new(scheduler, root.key, wait) },
            (None, State::Failed) => {
                Cause::Failed { outcome: None, error: None, retry_withheld, hazard, only_copy }
            }
            (None, State::Cancelled) => Cause::Cancelled { outcome: None },
            (None, _) => Cause::Running,
        };
        let skipped = root.chain.len().saturating_sub(2 * LINKS_AT_EACH_END);
        let resumes = LINKS_AT_EACH_END + skipped;
        let kept = root.chain.iter().enumerate();
        let kept = kept.filter(|(place, _)| !(LINKS_AT_EACH_END..resumes).contains(place));
        let chain = kept.map(|(place, &(kind, key))| Link {
            kind,
            instance: InstanceRef::new(scheduler, caller, key),
            skipped: if place == resumes { skipped } else { 0 },
        });
        // The other instances that wait for the same missing slots may be of any task.
        let (count, from, to) = match is_missing {
            true => (1, instance.bizdate, instance.bizdate),
            false => (root.count, root.span.first.bizdate(), root.span.last.bizdate()),
        };
        Self {
            chain: chain.collect(),
            needs_operator: root.needs_operator(),
            remedies: Remedy::all(scheduler, caller, &root),
            key: Some(root.key),
            instance,
            cause,
            count,
            from,
            to,
        }
    }

    pub(super) fn complete(&mut self, last: &rows::Attempt) {
        let ended = last.outcome.as_ref().and_then(|outcome| outcome.parse().ok());
        match &mut self.cause {
            Cause::Failed { outcome, error, .. } => {
                (*outcome, *error) = (ended, last.error.clone())
            }
            Cause::Cancelled { outcome } => *outcome = ended,
            _ => {}
        }
    }
}
