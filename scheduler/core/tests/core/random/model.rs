//! The checker's own picture of a task: every slot in a list, with its stored state.

use std::cell::OnceCell;
use std::ops::Range;

use chrono::{NaiveDate, TimeDelta};
use rota_core::{Key, State, TaskSpec};

use super::slots::{Day, Form, Slot};
use crate::harness::Store;

/// The model lists enough days around the publication for a monthly task that looks months back.
const LISTED_DAYS: Range<i64> = -170..18;

/// A task's position and a position in its slots.
pub type Position = (usize, usize);

#[derive(Debug, Clone, Copy, Default)]
pub struct Cell {
    pub state: Option<State>,
    pub stale: bool,
}

pub struct Task {
    pub spec: TaskSpec,
    pub form: Form,
    pub removed: bool,
    /// Every scheduled slot after this instant must get an instance.
    pub owed_after: i64,
    /// A new zone can put an earlier day's slot after that instant, but it is still history.
    pub published_on: NaiveDate,
    pub slots: Vec<Slot>,
    pub cells: Vec<Cell>,
    /// For each slot, the upstream slots of each edge.
    pub matched: Vec<OnceCell<Vec<Range<usize>>>>,
    days: Vec<Day>,
    adopted: Range<i64>,
    adopted_through: NaiveDate,
    /// Days before this have never mattered, so they follow the current schedule.
    first_used: NaiveDate,
}

impl Task {
    pub fn new(spec: TaskSpec, form: Form, now: rota_core::Time, adopt: bool) -> Self {
        let today = now.with_timezone(&spec.zone).date_naive();
        let day = |offset| Day::new(today + TimeDelta::days(offset), &form, spec.zone);
        let mut task = Self {
            days: LISTED_DAYS.map(day).collect(),
            spec,
            form,
            removed: false,
            owed_after: now.timestamp(),
            slots: Vec::new(),
            cells: Vec::new(),
            matched: Vec::new(),
            adopted: 0..0,
            adopted_through: today,
            published_on: today,
            first_used: today,
        };
        task.list_slots();
        let is_adopted = |slot: &&Slot| adopt && slot.secs <= now.timestamp() && task.has(slot);
        let history: Vec<Slot> = task.slots.iter().filter(is_adopted).copied().collect();
        if let (Some(first), Some(last)) = (history.first(), history.last()) {
            let bounded = task.spec.start.is_some();
            task.adopted = if bounded { first.secs } else { i64::MIN }..last.secs + 1;
            task.adopted_through = last.date;
        }
        task
    }

    fn list_slots(&mut self) {
        self.slots = self.days.iter().flat_map(|day| day.slots.iter().copied()).collect();
    }

    pub fn has_begun(&self, slot: &Slot) -> bool {
        self.spec.start.is_none_or(|start| start <= slot.bizdate())
    }

    pub fn has(&self, slot: &Slot) -> bool {
        !self.removed
            && self.has_begun(slot)
            && self.spec.end.is_none_or(|end| slot.bizdate() <= end)
    }

    pub fn day(&self, date: NaiveDate) -> &Day {
        &self.days[(date - self.days[0].date).num_days() as usize]
    }

    pub fn today(&self, now: i64) -> NaiveDate {
        self.days.iter().rfind(|day| day.midnight <= now).unwrap().date
    }

    /// `touched` are the dates of stored instances, each with whether it has started or ended.
    pub fn edit(&mut self, spec: TaskSpec, form: Form, now: i64, touched: &[(NaiveDate, bool)]) {
        if self.removed || (spec.start, spec.end) != (self.spec.start, self.spec.end) {
            self.owed_after = now;
        }
        if (&form, spec.zone) != (&self.form, self.spec.zone) {
            let today = self.day(self.today(now));
            let adopted = today.slots.iter().any(|slot| self.adopted.contains(&slot.secs));
            let only_time = today.zone == spec.zone
                && (today.form == form && form == Form::Manual
                    || form.moved_to(0).is_some() && form.moved_to(0) == today.form.moved_to(0));
            let moves = only_time && !adopted && !touched.contains(&(today.date, true));
            let from = today.date + TimeDelta::days(if moves { 0 } else { 1 });
            self.first_used = touched.iter().map(|entry| entry.0).fold(self.first_used, Ord::min);
            self.first_used =
                self.first_border(from).map_or(self.first_used, |date| date.min(self.first_used));
            self.reschedule(&spec, &form, self.first_used..from);
        }
        (self.spec, self.form, self.removed) = (spec, form, false);
    }

    /// Returns where adopted history begins or ends, if the days from `from` on are set aside.
    fn first_border(&self, from: NaiveDate) -> Option<NaiveDate> {
        let exists = |at: usize| {
            self.cells.get(at).is_some_and(|cell| cell.state.is_some())
                && self.slots[at].date < from
        };
        let after = (1..=self.slots.len()).find(|&at| exists(at - 1) != exists(at))?;
        Some(self.slots[if exists(after) { after } else { after - 1 }].date)
    }

    fn reschedule(&mut self, spec: &TaskSpec, form: &Form, kept: Range<NaiveDate>) {
        let slots = || self.slots.iter().filter(|slot| kept.contains(&slot.date));
        let (edge, midnight) =
            (|slot: &Slot| (slot.secs, slot.date), self.day(kept.start).midnight);
        let first = slots().next().map_or((midnight, kept.start), edge);
        let last = slots().next_back().map_or((midnight - 1, kept.end.pred_opt().unwrap()), edge);
        for day in self.days.iter_mut().filter(|day| !kept.contains(&day.date)) {
            *day = Day::new(day.date, form, spec.zone);
            if !kept.is_empty() {
                day.keep_clear_of(if day.date < kept.start { first } else { last });
            }
        }
        self.list_slots();
        // Adopted days stay adopted, whatever slots they have now.
        let rescheduled = self.slots.iter().rfind(|slot| slot.date < kept.start).unwrap();
        if self.adopted.start == i64::MIN && self.adopted_through < kept.start {
            self.adopted.end = rescheduled.secs + 1;
        }
    }
}

#[derive(Default)]
pub struct Model {
    /// The tasks are in the order of their ids.
    pub tasks: Vec<Task>,
}

impl Model {
    /// Reads every state afresh, after a publication.
    pub fn load(&mut self, store: &Store) {
        for task in &mut self.tasks {
            let adopted = |slot: &Slot| task.adopted.contains(&slot.secs).then_some(State::Success);
            task.cells =
                task.slots.iter().map(|slot| Cell { state: adopted(slot), stale: false }).collect();
            task.matched = vec![OnceCell::new(); task.slots.len()];
        }
        for (key, row) in store.rows() {
            self.set(key, Cell { state: Some(row.state), stale: row.stale });
        }
    }

    pub fn set(&mut self, key: Key, cell: Cell) {
        let (task, index) = self.position(key);
        self.tasks[task].cells[index] = cell;
    }

    pub fn position(&self, key: Key) -> Position {
        let task = key.task.0 as usize;
        let slots = &self.tasks[task].slots;
        let found = slots.binary_search_by_key(&key.slot.unix_secs(), |slot| slot.secs).ok();
        let found = found.filter(|&index| slots[index].bizdate() == key.slot.bizdate());
        (task, found.unwrap_or_else(|| panic!("t{task} has no slot {}", key.slot.time())))
    }

    pub fn cell(&self, (task, index): Position) -> Cell {
        self.tasks[task].cells[index]
    }

    pub fn slot(&self, (task, index): Position) -> &Slot {
        &self.tasks[task].slots[index]
    }
}
