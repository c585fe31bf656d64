//! Plans an action, and carries the plan out.

use std::collections::BTreeSet;

use super::{Action, ActionPlan, ActionRefusal, Effect, Selection, Step, When, restart};
use crate::{Instance, Key, Scheduler, Span, State, Stop, TaskId, TaskKind, TaskName};

impl Scheduler {
    /// Edges are followed only into tasks that the caller `may_operate`.
    pub fn plan(
        &self,
        action: Action,
        selection: &Selection,
        may_operate: &dyn Fn(&TaskName) -> bool,
    ) -> Result<ActionPlan, ActionRefusal> {
        let mut keys = self.select(selection, action == Action::MarkSuccess)?;
        let runs = matches!(action, Action::Backfill { .. } | Action::Rerun { .. });
        keys.retain(|key| !runs || self.task(key.task).may_run(key.slot));
        let step = |key| {
            let state = self.state(key);
            Step { key, state, effect: self.effect(action, key, state, selection.when) }
        };
        let mut steps: Vec<Step> = keys.into_iter().map(step).collect();
        if runs {
            steps = self.widen(action, selection, steps, may_operate)?;
        }
        let is_freeze = matches!(action, Action::Freeze | Action::Unfreeze);
        let whole_tasks = selection.tasks.iter().copied().filter(|&id| {
            is_freeze
                && selection.is_whole_tasks()
                && self.task(id).is_frozen() != (action == Action::Freeze)
        });
        Ok(ActionPlan {
            action,
            steps,
            whole_tasks: whole_tasks.collect(),
            operation: None,
            start: None,
            only_date: match selection.when {
                When::Dates(from, to) if from == to && !selection.stale => Some(from),
                _ => None,
            },
        })
    }

    pub(super) fn effect(
        &self,
        action: Action,
        key: Key,
        state: Option<State>,
        when: When,
    ) -> Effect {
        use State::{Blocked, Frozen, Queued, Retrying, Running, Success, Waiting};
        let is_future = key.slot.time() > self.now;
        let is_stale = self.task(key.task).stale.contains(&key.slot);
        let is_paused =
            || self.task(key.task).open(key.slot).is_some_and(|open| open.instance.paused);
        let is_external = self.task(key.task).spec.kind == TaskKind::External;
        match (action, state) {
            // A reopened external instance would wait for a report that its system has no reason to
            // send again.
            (Action::Backfill { .. } | Action::Rerun { .. }, Some(Success)) if is_external => {
                Effect::WrongState
            }
            (Action::Backfill { .. }, None) => Effect::Create,
            (Action::Backfill { .. }, Some(Running)) => Effect::RunAgain,
            (Action::Backfill { .. } | Action::Rerun { .. }, Some(state)) => match state {
                // The action takes the instance from its paused backfill, since it would not run
                // otherwise.
                Waiting | Blocked if is_paused() => Effect::Reopen,
                Waiting | Blocked | Queued | Running => Effect::AlreadyOpen,
                Frozen => Effect::WrongState,
                _ => Effect::Reopen,
            },
            (Action::MarkSuccess, Some(Running)) => Effect::WrongState,
            (Action::MarkSuccess, Some(Success)) if !is_stale => Effect::WrongState,
            (Action::MarkSuccess, _) if is_future && !matches!(when, When::Slot(_)) => {
                Effect::Future
            }
            (Action::MarkSuccess, _) => Effect::MarkSuccess,
            (_, None) => Effect::NoInstance,
            (Action::Kill, Some(state)) if !state.has_ended() => Effect::Kill,
            (Action::Freeze, Some(Waiting | Blocked | Queued | Retrying)) => Effect::Freeze,
            (Action::Unfreeze, Some(Frozen)) => Effect::Unfreeze,
            _ => Effect::WrongState,
        }
    }

    /// Carries out a plan. Nothing may have happened since it was made, and each of its
    /// [cautions](Self::cautions) must have a start.
    pub fn act(&mut self, plan: &ActionPlan) {
        for &id in &plan.whole_tasks {
            self.task_mut(id).ledger.frozen = plan.action == Action::Freeze;
            self.changed_ledgers.insert(id);
        }
        let backfill = matches!(plan.action, Action::Backfill { .. });
        plan.steps.iter().for_each(|step| self.spoil(step.key));
        for &Step { key, effect, .. } in
            plan.steps.iter().filter(|step| step.effect.changes_anything())
        {
            let before = self.instance(key).unwrap_or_default();
            let set = |state| Instance { wake_at: None, ..before.with_state(state) };
            // A coming slot would run on its schedule anyway, so no backfill may hold it back.
            let is_scheduled = key.slot.time() > self.now
                && !self.task(key.task).calendar().is_manual(key.slot.date);
            let operation = plan.operation.filter(|_| !is_scheduled);
            let is_singled_out = plan.only_date == Some(key.slot.bizdate());
            match effect {
                Effect::Create => {
                    let created = Instance { attempted: false, ..self.reopened(key, backfill) };
                    self.put(key, Some(Instance { operation, ..created }));
                }
                Effect::Reopen => {
                    let reopened =
                        Instance { operation, is_singled_out, ..self.reopened(key, backfill) };
                    self.put(key, Some(restart::carry_over(before, reopened, plan.start)));
                }
                Effect::RunAgain => {
                    let again = Instance { run_again: true, operation, paused: false, ..before };
                    self.put(key, Some(again));
                }
                Effect::Kill if before.state == State::Running => {
                    self.stop_attempt(key, Stop::Kill)
                }
                Effect::Kill => self.put(key, Some(set(State::Cancelled))),
                Effect::MarkSuccess => {
                    self.put(key, Some(Instance::success(false)));
                    self.accept_days(key);
                    if before.state != State::Success {
                        self.note_success(key, before.attempted);
                    }
                }
                Effect::Freeze => self.put(key, Some(set(State::Frozen))),
                Effect::Unfreeze => {
                    self.put(key, Some(Instance { reported: None, ..set(State::Waiting) }));
                    if let Some(success) = before.reported {
                        self.record_report(key, success);
                    }
                }
                Effect::AlreadyOpen | Effect::NoInstance | Effect::Future | Effect::WrongState => {}
            }
            self.unsettled.insert(key);
        }
        self.settle();
    }

    /// Returns the tasks outside a plan that have succeeded on what it will rewrite, and so become
    /// stale.
    pub fn readers_left_out(&self, plan: &ActionPlan) -> BTreeSet<TaskId> {
        let planned: BTreeSet<TaskId> = plan.steps.iter().map(|step| step.key.task).collect();
        let has_others =
            |id: &&TaskId| self.task(**id).dependants().any(|reader| !planned.contains(&reader));
        let with_others: BTreeSet<&TaskId> = planned.iter().filter(has_others).collect();
        let runs = |step: &&Step| {
            matches!(step.effect, Effect::Create | Effect::Reopen | Effect::RunAgain)
        };
        let rewritten =
            plan.steps.iter().filter(runs).filter(|step| with_others.contains(&step.key.task));
        let readers = rewritten.flat_map(|step| self.readers(step.key));
        let has_read = |&(id, span): &(TaskId, Span)| {
            !planned.contains(&id)
                && self.keys(id, span).any(|key| self.state(key) == Some(State::Success))
        };
        readers.filter(has_read).map(|(id, _)| id).collect()
    }

    /// Returns the slots that a plan is about, as ranges, for following their progress.
    pub fn targets(&self, plan: &ActionPlan) -> Vec<(TaskId, Span)> {
        let mut targets: Vec<(TaskId, Span)> = Vec::new();
        for Step { key, .. } in plan.steps.iter().filter(|step| step.effect != Effect::NoInstance) {
            match targets.last_mut() {
                Some((task, span))
                    if *task == key.task
                        && self.task(*task).calendar().next(span.last) == key.slot =>
                {
                    span.last = key.slot;
                }
                _ => targets.push((key.task, Span::one(key.slot))),
            }
        }
        targets
    }
}
