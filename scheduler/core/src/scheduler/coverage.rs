//! Which days of a task's table can be read, for a reader that is no task and so cannot wait.

use chrono::{Days, NaiveDate};

use super::Scheduler;
use crate::{DaySet, Grain, Slot, Span, Task, TaskId, TaskKind};

const DAY: Days = Days::new(1);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    pub start: Option<NaiveDate>,
    /// The days that it has built, or whose writers have all succeeded.
    pub held: DaySet,
    /// Those of them that are out of date, or are being rebuilt.
    pub stale: DaySet,
    /// The first business date that it has an instance for. Any before it are adopted.
    pub first_run: Option<NaiveDate>,
    /// The last business date that its latest success serves, for a table without days.
    pub serves_until: Option<NaiveDate>,
    /// That success is stale, or an attempt is rewriting the table.
    pub is_in_doubt: bool,
}

impl Scheduler {
    pub fn coverage(&self, id: TaskId) -> Coverage {
        let task = self.task(id);
        let (held, stale) = match (task.spec.kind, task.built().first().zip(task.built().last())) {
            (TaskKind::History, Some((first, last))) => {
                (DaySet::between(first, last), self.stale_days(id))
            }
            (kind, _) if kind.is_generated() => (task.built().clone(), self.stale_days(id)),
            _ => task.written_days(),
        };
        let latest = task.latest_success();
        let served = |slot: Slot| (task.calendar().next(slot).bizdate() - DAY).max(slot.bizdate());
        Coverage {
            start: task.spec.start,
            held,
            stale,
            first_run: task.ledger.earliest.map(Slot::bizdate),
            serves_until: latest.map(served),
            is_in_doubt: !task.running.is_empty() || latest.is_some_and(|own| task.is_stale(own)),
        }
    }
}

/// As for derived edges, a day-grain slot writes the days since the one before, and a finer task
/// writes a day while it lasts and on the next.
impl Task {
    fn written_days(&self) -> (DaySet, DaySet) {
        let (mut held, mut lacking, mut stale) = <(DaySet, DaySet, DaySet)>::default();
        for &Span { first, last } in self.ledger.existing.spans() {
            let before = self.calendar().previous(first);
            let since = match self.spec.start {
                Some(start) if before.bizdate() < start => start,
                _ if self.is_finer(first) => before.date + DAY,
                _ => before.date,
            };
            held.insert(since, last.bizdate());
        }
        let mut seen = None;
        for slot in self.open_slots(..) {
            // Yesterday does not wait for all of today's slots, only for the first.
            let has_stopped = self.stopped.contains_key(&slot);
            if seen.replace(slot.date) != Some(slot.date) || has_stopped {
                let (first, last) = self.days_written_by(slot);
                let is_later = self.calendar().previous(slot).date == slot.date;
                lacking.insert(if is_later && !has_stopped { last } else { first }, last);
            }
        }
        for &slot in &self.stale {
            let (first, last) = self.days_written_by(slot);
            stale.insert(first, last);
        }
        (held.without(&lacking), stale.without(&lacking))
    }

    fn days_written_by(&self, slot: Slot) -> (NaiveDate, NaiveDate) {
        match self.is_finer(slot) {
            true => (slot.bizdate(), slot.date),
            false => (self.calendar().previous(slot).date, slot.bizdate()),
        }
    }

    fn is_finer(&self, slot: Slot) -> bool {
        self.calendar().grain(slot.date) != Grain::Day
    }

    pub fn latest_success(&self) -> Option<Slot> {
        let mut slot = self.ledger.existing.last()?;
        while self.open(slot).is_some() {
            slot = self.ledger.existing.last_up_to(self.calendar().previous(slot))?;
        }
        Some(slot)
    }
}
