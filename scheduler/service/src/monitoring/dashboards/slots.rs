//! This module sums up the states of a task's slots, and ranks states by urgency.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rota_core::{Scheduler, Span, State, TaskId};
use rota_protocol::time::{self, LocalTime};

use crate::monitoring::instances::Counts;
use crate::monitoring::select::Select;

/// This sums up the states of consecutive slots of one task.
#[derive(Debug, Clone)]
pub struct Slots {
    pub first: LocalTime,
    /// The slots begin on this business date.
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub count: usize,
    /// Slots without an instance are not counted.
    pub counts: Counts,
}

impl Slots {
    pub(super) fn new(scheduler: &Scheduler, id: TaskId, span: Span) -> Self {
        let (task, status) = (scheduler.task(id), scheduler.edge_status(id, span));
        Self {
            first: time::scheduled(task, span.first),
            from: span.first.bizdate(),
            to: span.last.bizdate(),
            count: status.slots,
            counts: Counts { states: status.states, stale: task.stale_within(span) },
        }
    }
}

pub(super) fn on_date(tasks: String, date: NaiveDate) -> Select {
    Select { tasks: vec![tasks], from: Some(date), to: Some(date), ..Select::default() }
}

/// Ranks a state. A lower number is more urgent for an operator.
pub(super) fn urgency(state: State) -> u8 {
    use State::*;
    let order = [Failed, Blocked, Cancelled, Frozen, Retrying, Running, Queued, Waiting, Success];
    order.iter().position(|&listed| listed == state).unwrap_or_default() as u8
}

pub(super) fn most_urgent(states: &BTreeMap<State, usize>) -> u8 {
    states.keys().copied().map(urgency).min().unwrap_or(u8::MAX)
}
