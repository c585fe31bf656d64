//! An operator's action, and the plan of what it does to each slot.

use chrono::NaiveDate;
use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::messages::{display_as_message, runs as messages};
use crate::{Gap, Key, Span, State, TaskId};

/// One action touches at most this many instances.
pub const MAX_ACTION_INSTANCES: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Backfill { upstream: bool, downstream: bool },
    Rerun { downstream: bool },
    Kill,
    MarkSuccess,
    Freeze,
    Unfreeze,
}

/// What an action does to one slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Create,
    Reopen,
    /// The instance reopens when its live attempt ends.
    RunAgain,
    Kill,
    MarkSuccess,
    Freeze,
    Unfreeze,
    /// The instance is left alone, since it will run anyway or is running.
    AlreadyOpen,
    /// The slot is left alone, since it has no instance.
    NoInstance,
    /// The slot is left alone, since its time has not come.
    Future,
    /// The instance is left alone, since the action does not apply in its state.
    WrongState,
}

impl Effect {
    pub fn changes_anything(self) -> bool {
        self < Self::AlreadyOpen
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub key: Key,
    pub state: Option<State>,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ActionPlan {
    pub(super) action: Action,
    /// The steps are sorted by task, and then by slot.
    pub steps: Vec<Step>,
    /// Tasks that are frozen or unfrozen as a whole.
    pub whole_tasks: Vec<TaskId>,
    /// The action is recorded under this id, and the instances that it opens keep it.
    pub operation: Option<i64>,
    /// Where scripts that stopped halfway start again, if a person has chosen.
    pub(super) start: Option<Start>,
    /// The business date that it names, if that is only one.
    pub(super) only_date: Option<NaiveDate>,
}

impl ActionPlan {
    pub fn starting(self, start: Option<Start>) -> Self {
        Self { start, ..self }
    }

    /// Joins two plans of one action. A slot that either would change is changed.
    pub fn with(mut self, other: Self) -> Result<Self, ActionRefusal> {
        self.steps.extend(other.steps);
        self.steps.sort_by_key(|step| (step.key, step.effect));
        self.steps.dedup_by_key(|step| step.key);
        self.whole_tasks.extend(other.whole_tasks);
        if self.steps.len() > MAX_ACTION_INSTANCES { Err(ActionRefusal::TooMany) } else { Ok(self) }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum ActionRefusal {
    TooMany,
    /// A backfill needs upstream slots that have no instance. The service words each one
    /// with advice that suits its caller's roles.
    MissingUpstream(Vec<(TaskId, Span, Gap)>),
}

impl From<&ActionRefusal> for Message {
    fn from(refusal: &ActionRefusal) -> Self {
        match refusal {
            ActionRefusal::TooMany => messages::action_over_instance_limit(MAX_ACTION_INSTANCES),
            ActionRefusal::MissingUpstream(_) => messages::action_lacks_upstream_instances(),
        }
    }
}

display_as_message!(ActionRefusal);

/// A person's choice of where scripts that stopped halfway start again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Resume,
    Top,
}
