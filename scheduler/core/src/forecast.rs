//! Predicting when open instances start and end, by running a copy of the scheduler forward.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;

use crate::runner::{Ending, Report, Writes};
use crate::{Command, Instance, Key, Scheduler, State, TaskId, TaskKind, Time};

/// A forecast stops after this many attempts, and says how far it came.
const MAX_ATTEMPTS: usize = 200_000;

#[derive(Debug, Clone, Default)]
pub struct Timings {
    /// How long a task's attempts take. For an external or `ready` task, how long after its slot
    /// the data arrives. A task that is not listed takes no time.
    pub usual: HashMap<TaskId, TimeDelta>,
    /// When each live attempt started.
    pub started: HashMap<Key, Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    Succeeds {
        start: Time,
        end: Time,
    },
    /// The instance stays failed, cancelled, frozen or blocked unless someone acts.
    Stopped,
    /// The instance does not end within the forecast's reach.
    Later,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeadlineStatus {
    Missed,
    AtRisk,
    OnTime,
    /// The forecast does not reach that far.
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Forecast {
    pub at: Time,
    pub reaches: Time,
    /// Every instance that was open has an outlook.
    outlooks: HashMap<Key, Outlook>,
}

impl Forecast {
    pub fn outlook(&self, key: Key) -> Option<Outlook> {
        self.outlooks.get(&key).copied()
    }

    /// Says whether an open instance will meet its deadline.
    pub fn deadline_status(&self, key: Key, due: Time) -> DeadlineStatus {
        match self.outlook(key) {
            _ if due <= self.at => DeadlineStatus::Missed,
            Some(Outlook::Succeeds { end, .. }) if end <= due => DeadlineStatus::OnTime,
            Some(Outlook::Later) if self.reaches < due => DeadlineStatus::Unknown,
            Some(_) => DeadlineStatus::AtRisk,
            None => DeadlineStatus::Unknown,
        }
    }
}

/// This drives a copy of the scheduler on a virtual clock.
struct ForecastRun<'a> {
    scheduler: Scheduler,
    timings: &'a Timings,
    began: Time,
    starts: HashMap<Key, Time>,
    /// The coming ends of attempts, and the coming reports of external tasks.
    events: BTreeMap<(Time, Key), Ending>,
    live: HashMap<Key, Time>,
}

impl Scheduler {
    /// The forecast assumes that nobody acts, that no attempt fails but by its time-out, and that a
    /// source that is down stays down.
    pub fn forecast(self, timings: &Timings, until: Time) -> Forecast {
        let at = self.now;
        let open = self
            .tasks()
            .flat_map(|(id, task)| task.open_slots(..).map(move |slot| Key { task: id, slot }));
        let open: Vec<Key> = open.collect();
        let (starts, events, live) = (timings.started.clone(), BTreeMap::new(), HashMap::new());
        let mut run = ForecastRun { scheduler: self, timings, began: at, starts, events, live };
        open.iter().for_each(|&key| run.take_over(key));

        let mut outlooks: HashMap<Key, Outlook> =
            open.into_iter().map(|key| (key, Outlook::Later)).collect();
        let reaches = run.drive(until, &mut outlooks);
        for (&key, outlook) in &mut outlooks {
            if run.scheduler.task(key.task).stopped.contains_key(&key.slot) {
                *outlook = Outlook::Stopped;
            }
        }
        Forecast { at, reaches, outlooks }
    }
}

impl ForecastRun<'_> {
    fn usual(&self, key: Key) -> TimeDelta {
        self.timings.usual.get(&key.task).copied().unwrap_or_default()
    }

    /// Overdue work is taken to need as long again as it is overdue.
    fn expected(&self, usual_end: Time) -> Time {
        usual_end.max(self.began + (self.began - usual_end))
    }

    fn arrival(&self, key: Key) -> Time {
        self.expected(key.slot.time() + self.usual(key))
    }

    fn take_over(&mut self, key: Key) {
        let Some(Instance { state, stop, .. }) = self.scheduler.instance(key) else { return };
        match state {
            State::Running if stop.is_some() => self.ends(key, self.began, Ending::Cancelled),
            State::Running => self.start(key, self.starts.get(&key).copied().unwrap_or(self.began)),
            State::Waiting if self.scheduler.task(key.task).spec.kind == TaskKind::External => {
                self.events.insert((self.arrival(key), key), Ending::Success);
            }
            _ => {}
        }
    }

    fn start(&mut self, key: Key, started: Time) {
        self.starts.insert(key, started);
        let now = self.scheduler.now;
        match self.scheduler.task(key.task).spec.kind {
            TaskKind::Ready { .. } if now < self.arrival(key) => {
                self.ends(key, now, Ending::NotReady)
            }
            TaskKind::Ready { .. } => self.ends(key, now, Ending::Success),
            _ => self.ends(key, self.expected(started + self.usual(key)), Ending::Success),
        }
    }

    fn ends(&mut self, key: Key, at: Time, ending: Ending) {
        if let Some(earlier) = self.live.insert(key, at) {
            self.events.remove(&(earlier, key));
        }
        self.events.insert((at, key), ending);
    }

    /// Returns the time up to which it has run.
    fn drive(&mut self, until: Time, outlooks: &mut HashMap<Key, Outlook>) -> Time {
        let (mut attempts, mut unfinished) = (0, outlooks.len());
        while unfinished > 0 {
            let (now, effects) = (self.scheduler.now, self.scheduler.flush());
            for change in effects.instances {
                let is_success =
                    change.after.is_some_and(|instance| instance.state == State::Success);
                if let Some(outlook @ Outlook::Later) =
                    outlooks.get_mut(&change.key).filter(|_| is_success)
                {
                    let start = self.starts.get(&change.key).copied().unwrap_or(now);
                    *outlook = Outlook::Succeeds { start, end: now };
                    unfinished -= 1;
                }
            }
            for command in effects.commands {
                match command {
                    Command::Start(key) => {
                        attempts += 1;
                        self.start(key, now);
                    }
                    Command::Cancel(key, _) if self.live.contains_key(&key) => {
                        self.ends(key, now, Ending::Cancelled);
                    }
                    Command::Cancel(..) | Command::Probe(_) => {}
                }
            }
            if attempts > MAX_ATTEMPTS {
                return now;
            }
            let next_end = self.events.keys().next().map(|&(time, _)| time);
            match next_end.into_iter().chain(self.scheduler.next_wake()).min() {
                Some(next) if next <= until => self.advance(next.max(now)),
                _ => break,
            }
        }
        until
    }

    fn advance(&mut self, now: Time) {
        self.scheduler.advance(now);
        while let Some(entry) = self.events.first_entry().filter(|entry| entry.key().0 <= now) {
            let ((_, key), ending) = entry.remove_entry();
            if self.live.remove(&key).is_some() {
                self.scheduler.attempt_ended(key, Report { ending, writes: Writes::None });
            } else {
                self.scheduler.report(key, true);
            }
        }
    }
}
