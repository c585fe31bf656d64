//! This module caches how long each task usually takes, and refreshes only the tasks that have run.

use std::collections::HashMap;

use chrono::TimeDelta;
use rota_core::{Scheduler, Task, TaskId, TaskKind};
use rota_protocol::Result;
use rota_store::{AttemptTimes, Store};

const RECENT_RUNS: u64 = 7;
const TASKS_A_QUERY: usize = 500;
/// A task is assumed to take this long when no task on the server has run yet.
const GUESS: TimeDelta = TimeDelta::minutes(1);
/// A later arrival was a backfill or a repair, and says nothing of the usual time.
const LATEST_USUAL_ARRIVAL_MS: i64 = 24 * 3600 * 1000;

#[derive(Default)]
pub(crate) struct Durations {
    /// The value is `None` for a task that has not succeeded yet.
    usual: HashMap<TaskId, Option<TimeDelta>>,
    /// Attempts below this id had ended by the time `read_at`, and have been read.
    first_unread: i64,
    read_at_ms: i64,
}

impl Durations {
    pub async fn refresh(
        &mut self,
        store: &Store,
        scheduler: &Scheduler,
        first_unfinished: i64,
    ) -> Result<HashMap<TaskId, TimeDelta>> {
        if !self.usual.is_empty() {
            for id in store.tasks_run_since(self.first_unread, self.read_at_ms).await? {
                self.usual.remove(&TaskId(id as u32));
            }
        }
        (self.first_unread, self.read_at_ms) =
            (first_unfinished, scheduler.now().timestamp_millis());
        let unread =
            scheduler.tasks().filter(|(id, task)| takes_time(task) && !self.usual.contains_key(id));
        let unread: Vec<i32> = unread.map(|(id, _)| id.0 as i32).collect();
        for tasks in unread.chunks(TASKS_A_QUERY) {
            let mut runs = store.recent_successes(tasks, RECENT_RUNS).await?;
            for &id in tasks {
                let (runs, id) = (runs.remove(&id).unwrap_or_default(), TaskId(id as u32));
                let took = runs.iter().filter_map(|run| took_ms(scheduler.task(id), run));
                self.usual.insert(id, median(took.map(TimeDelta::milliseconds).collect()));
            }
        }
        Ok(self.usual.iter().filter_map(|(&id, &usual)| Some((id, usual?))).collect())
    }

    /// A script that has never run is taken to be as long as the median of the others.
    pub fn with_guesses(
        scheduler: &Scheduler,
        measured: &HashMap<TaskId, TimeDelta>,
    ) -> HashMap<TaskId, TimeDelta> {
        let scripts =
            || scheduler.tasks().filter(|(_, task)| takes_time(task) && !awaits_data(task));
        let known = scripts().filter_map(|(id, _)| measured.get(&id).copied());
        let guess = median(known.collect()).unwrap_or(GUESS);
        scripts().map(|(id, _)| (id, guess)).chain(measured.clone()).collect()
    }
}

fn awaits_data(task: &Task) -> bool {
    matches!(task.spec().kind, TaskKind::External | TaskKind::Ready { .. })
}

fn takes_time(task: &Task) -> bool {
    !task.is_retired() && (awaits_data(task) || task.spec().source.is_some())
}

fn took_ms(task: &Task, run: &AttemptTimes) -> Option<i64> {
    match awaits_data(task) {
        true => Some((run.finished_at - run.slot * 1000).max(0))
            .filter(|&ms| ms < LATEST_USUAL_ARRIVAL_MS),
        // An attempt of no length records that another one restated its day.
        false => Some(run.finished_at - run.started_at).filter(|&ms| ms > 0),
    }
}

fn median(mut durations: Vec<TimeDelta>) -> Option<TimeDelta> {
    durations.sort_unstable();
    durations.get(durations.len() / 2).copied()
}
