//! This module holds the attempts of one business date, for the timeline.

use chrono::{Days, NaiveDate};
use imbl::OrdMap;
use rota_core::{Key, Need, Slot, TaskId, Time};
use rota_protocol::{AttemptOutcome, Result, time};
use rota_runtime::row_key;
use rota_store::{Named, Store};

use super::zones::{Zones, day_opening};

pub(crate) const MAX_ATTEMPTS: usize = 200_000;

pub(crate) struct Night {
    pub bars: Bars,
    /// These instances have started, in the order of their start.
    pub started: Vec<Key>,
    /// This instance ended last.
    pub last: Option<Key>,
    /// The date has more than [`MAX_ATTEMPTS`] attempts.
    pub is_cut_short: bool,
}

impl Night {
    pub async fn read(store: Store, zones: Zones, date: NaiveDate) -> Result<Self> {
        let mut runs = Vec::new();
        for (zone, tasks) in &zones {
            let slots = day_opening(*zone, date)..day_opening(*zone, date + Days::new(1));
            runs.extend(store.runs(tasks, slots, MAX_ATTEMPTS + 1 - runs.len()).await?);
        }
        let arrange = move || {
            let (mut bars, is_cut_short) = (Bars::default(), runs.len() > MAX_ATTEMPTS);
            for run in runs {
                bars.add((run.task_id, run.slot), run.started_at, run.finished_at, run.outcome);
            }
            let key =
                |&(task, slot)| Key { task: TaskId(task as u32), slot: Slot::new(slot, date) };
            let mut started: Vec<Key> = bars.0.keys().map(key).collect();
            started.sort_by_cached_key(|&key| bars.start(key));
            let last = started.iter().copied().max_by_key(|&key| bars.end(key));
            Self { bars, started, last, is_cut_short }
        };
        Ok(tokio::task::spawn_blocking(arrange).await?)
    }
}

/// A bar is one attempt on the timeline.
#[derive(Debug, Clone, Copy)]
pub struct Bar {
    pub started: Time,
    pub finished: Option<Time>,
    pub outcome: Option<AttemptOutcome>,
}

/// This holds each instance's attempts in order, under the instance's key in the store.
#[derive(Default, Clone)]
pub(crate) struct Bars(OrdMap<(i32, i64), Vec<Bar>>);

impl Bars {
    pub fn add(
        &mut self,
        key: (i32, i64),
        started: i64,
        finished: Option<i64>,
        outcome: Option<Named<AttemptOutcome>>,
    ) {
        let (started, finished) = (time::from_ms(started), finished.map(time::from_ms));
        let bars = self.0.entry(key).or_insert_with(|| Vec::with_capacity(1));
        let at = bars.partition_point(|bar| bar.started <= started);
        bars.insert(at, Bar { started, finished, outcome: outcome.map(|named| named.0) });
    }

    pub fn of(&self, key: Key) -> &[Bar] {
        self.0.get(&row_key(key)).map_or(&[], Vec::as_slice)
    }

    pub fn start(&self, key: Key) -> Time {
        self.of(key).first().map_or_else(time::now, |bar| bar.started)
    }

    /// Returns when an instance first succeeded, or else when its last attempt ended. A later rerun
    /// does not count.
    fn end(&self, key: Key) -> Option<Time> {
        let success = self.of(key).iter().find(|bar| bar.outcome == Some(AttemptOutcome::Success));
        Some(success.or(self.of(key).last())?.finished.unwrap_or_else(time::now))
    }

    /// Finds the needed instance that ended last before `key` started.
    pub fn release(&self, key: Key, needs: &[Need]) -> Option<(Time, (i32, i64))> {
        let start = self.start(key);
        let needed = needs.iter().flat_map(|need| {
            let [first, last] = [need.span.first, need.span.last];
            let [first, last] = [first, last].map(|slot| row_key(Key { task: need.task, slot }));
            self.0.range(first..=last)
        });
        let ends = needed.flat_map(|(&key, bars)| bars.iter().map(move |bar| (bar.finished, key)));
        ends.filter_map(|(end, key)| Some((end.filter(|&end| end <= start)?, key))).max()
    }
}
