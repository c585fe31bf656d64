//! The state machine over all tasks and their instances.
//!
//! A driver tells it what happened (time passed, an attempt ended, an operator acted), then
//! calls [`Scheduler::flush`], stores the changes, and only then carries out the commands.

mod attempts;
mod built;
mod causes;
mod coverage;
mod explain;
mod external;
mod glance;
mod materialize;
mod needs;
mod queue;
mod restore;
mod settle;
mod stale;
mod turns;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use imbl::{HashMap, OrdMap, OrdSet, Vector};

pub use self::causes::{Blocked, Root, Roots};
pub use self::coverage::{Coverage, Status};
pub use self::explain::{EdgeStatus, Wait};
pub use self::glance::Glance;
pub use self::needs::{Need, NeedKind};
use self::queue::Queue;
pub use self::upkeep::{Marks, Upkeep};
use crate::{
    Calendar, Instance, Key, Lock, SourceName, Span, State, Stop, Task, TaskId, TaskName, Time,
};

/// A copy shares all that has not changed since, so making one takes microseconds at any size.
#[derive(Debug, Clone)]
pub struct Scheduler {
    pub(crate) now: Time,
    pub(crate) tasks: Vector<Arc<Task>>,
    /// By id. Those of `touched` are out of date until the next flush.
    glances: Vector<Glance>,
    touched: Vec<TaskId>,
    pub(crate) ids: OrdMap<TaskName, TaskId>,
    /// Tasks share equal calendars, which keeps these in the processor's cache during a scan.
    calendars: HashMap<Calendar, Calendar>,
    /// By source. Tasks without SQL queue under `None`, which has no limit.
    queues: BTreeMap<Option<SourceName>, Queue>,
    timers: OrdSet<(Time, Timer)>,
    /// The instances that have each table.
    holders: HashMap<Lock, Vec<Key>>,
    /// Each instance that has a turn, with each that waits for it.
    in_line: OrdSet<(Key, Key)>,
    /// Instances whose standing changed, and whose dependants have yet to hear of it.
    pub(crate) news: VecDeque<Key>,
    /// Instances to judge again.
    pub(crate) unsettled: BTreeSet<Key>,
    /// Each changed instance as it was at the last flush.
    flushed: BTreeMap<Key, Option<Instance>>,
    pub(crate) changed_ledgers: BTreeSet<TaskId>,
    commands: Vec<Command>,
    /// Nothing starts. The driver stores why.
    is_paused: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    NewDay(TaskId),
    Instance(Key),
}

/// What to store, in one transaction, and what to do afterwards.
#[derive(Debug, Default)]
pub struct Effects {
    pub ledgers: BTreeSet<TaskId>,
    /// Removals come first, since a change of zone can give a removed slot's instant to a new one.
    pub instances: Vec<Change>,
    pub commands: Vec<Command>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub key: Key,
    /// The state that the store should find, if it has a row.
    pub before: Option<State>,
    /// `None` when an edit removed the slot.
    pub after: Option<Instance>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Run an attempt, and report its end.
    Start(Key),
    /// End the live attempt, which still reports its end.
    Cancel(Key, Stop),
    /// Report when the source can be reached again.
    Probe(SourceName),
}

impl Scheduler {
    pub fn new(now: Time) -> Self {
        Self {
            now,
            tasks: Vector::new(),
            glances: Vector::new(),
            touched: Vec::new(),
            ids: OrdMap::new(),
            calendars: HashMap::new(),
            queues: BTreeMap::from([(None, Queue::new(u32::MAX))]),
            timers: OrdSet::new(),
            holders: HashMap::new(),
            in_line: OrdSet::new(),
            news: VecDeque::new(),
            unsettled: BTreeSet::new(),
            flushed: BTreeMap::new(),
            changed_ledgers: BTreeSet::new(),
            commands: Vec::new(),
            is_paused: false,
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn task(&self, id: TaskId) -> &Task {
        &self.tasks[id.0 as usize]
    }

    pub(crate) fn task_mut(&mut self, id: TaskId) -> &mut Task {
        self.touched.push(id);
        Arc::make_mut(&mut self.tasks[id.0 as usize])
    }

    /// Finds a task, also one that has been removed.
    pub fn find(&self, name: &TaskName) -> Option<TaskId> {
        self.ids.get(name).copied()
    }

    /// Every task by name, also those that have been removed.
    pub fn tasks(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        self.ids.values().map(|&id| (id, self.task(id)))
    }

    /// The same, for the names that begin with `prefix`.
    pub fn names_from(&self, prefix: &str) -> impl Iterator<Item = (&TaskName, TaskId)> {
        let names = self.ids.range::<_, str>((Included(prefix), Unbounded));
        let names = names.map(|(name, &id)| (name, id));
        names.take_while(move |(name, _)| prefix.is_empty() || name.as_str().starts_with(prefix))
    }

    /// Removed tasks count too.
    pub fn task_count(&self) -> usize {
        self.tasks.len()
    }

    pub fn state(&self, key: Key) -> Option<State> {
        self.task(key.task).state(key.slot)
    }

    pub fn instance(&self, key: Key) -> Option<Instance> {
        self.task(key.task).instance(key.slot)
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_wake(&self) -> Option<Time> {
        self.timers.get_min().map(|&(time, _)| time)
    }

    pub fn advance(&mut self, now: Time) {
        self.now = now;
        while let Some(&(time, timer)) = self.timers.get_min()
            && time <= now
        {
            self.timers.remove(&(time, timer));
            match timer {
                Timer::NewDay(task) => self.materialize(task),
                Timer::Instance(key) => self.on_timer(key),
            }
        }
        self.settle();
    }

    /// Starts what can start, and hands over all that has happened since the last call.
    pub fn flush(&mut self) -> Effects {
        self.dispatch();
        self.renew_glances();
        let instances =
            std::mem::take(&mut self.flushed).into_iter().filter_map(|(key, before)| {
                let after = self.instance(key);
                (before != after).then(|| Change {
                    key,
                    before: before.map(|old| old.state),
                    after,
                })
            });
        let mut instances: Vec<Change> = instances.collect();
        instances.sort_by_key(|change| change.after.is_some());
        Effects {
            instances,
            ledgers: std::mem::take(&mut self.changed_ledgers),
            commands: std::mem::take(&mut self.commands),
        }
    }

    /// The one way that an instance is created, changed or removed.
    pub(crate) fn put(&mut self, key: Key, after: Option<Instance>) {
        let before = self.instance(key);
        if let Some(before) = &before {
            self.untrack(key, before);
        }
        if let Some(after) = &after {
            self.track(key, after);
        }
        let standing =
            |instance: &Option<Instance>| instance.as_ref().map(|own| own.state.standing());
        if standing(&before) != standing(&after) {
            self.news.push_back(key);
        }
        self.record_in_ledger(key, before.is_some(), after.is_some());
        self.task_mut(key.task).file(key.slot, after);
        self.flushed.entry(key).or_insert(before);
    }

    fn record_in_ledger(&mut self, key: Key, existed: bool, exists: bool) {
        let ledger = &mut self.task_mut(key.task).ledger;
        let is_earliest = exists && ledger.earliest.is_none_or(|earliest| key.slot < earliest);
        match (existed, exists) {
            (false, true) => ledger.existing.insert(Span::one(key.slot), &ledger.calendar),
            (true, false) => ledger.existing.remove(key.slot, &ledger.calendar),
            _ if is_earliest => {}
            _ => return,
        }
        if is_earliest {
            ledger.earliest = Some(key.slot);
        } else if ledger.earliest == Some(key.slot) {
            ledger.earliest = ledger.existing.first_from(key.slot);
        }
        self.changed_ledgers.insert(key.task);
    }

    /// Enters an instance in its source's queue, its tables and the timers, as its state requires.
    fn track(&mut self, key: Key, instance: &Instance) {
        self.enqueue(key, instance);
        self.hold(key, instance);
        // What is due already is judged at once, but a time-out that is due must still fire.
        let is_needed = |&time: &Time| time > self.now || instance.state == State::Running;
        if let Some(time) = wake_time(key, instance).filter(is_needed) {
            self.timers.insert((time, Timer::Instance(key)));
        }
    }

    fn untrack(&mut self, key: Key, instance: &Instance) {
        self.dequeue(key, instance);
        self.release(key, instance);
        if let Some(time) = wake_time(key, instance) {
            self.timers.remove(&(time, Timer::Instance(key)));
        }
    }
}

fn wake_time(key: Key, instance: &Instance) -> Option<Time> {
    if instance.state == State::Waiting { Some(key.slot.time()) } else { instance.wake_at }
}
