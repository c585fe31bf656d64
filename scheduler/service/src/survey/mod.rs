//! Reading many tasks or instances at once: a day's progress, the grid, the timeline and graphs.
//!
//! States come from the loop's latest view, and history from the store.

mod day;
mod graph;
mod night;
mod sorted;
mod task;
mod tasks;
mod timeline;

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use rota_core::{Scheduler, SourceName, Span, State, TaskId};
use tokio::sync::watch;

pub use self::day::{Curve, Curves, DayProgress};
pub use self::graph::{EdgeKind, Graph, GraphEdge, GraphNode, GraphRequest};
pub use self::night::Bar;
pub use self::sorted::{Order, SortKey};
pub use self::task::{PastRun, TaskDetail};
pub use self::tasks::{TaskPage, TaskRow};
pub use self::timeline::{Timeline, TimelineRow};
use crate::background::{Background, MANY_TASKS};
use crate::{Caller, Counts, EngineKind, LocalTime, Result, Select, Service, time};

/// The store's ids of tasks, by zone.
type Zones = Vec<(Tz, Vec<i32>)>;

/// What has been read of the attempts of many tasks, by business date and tasks.
#[derive(Default)]
pub(crate) struct Surveys {
    curves: Background<(NaiveDate, Zones), Curves>,
    nights: Background<(NaiveDate, Zones), night::Night>,
}

fn are_many(zones: &Zones) -> bool {
    zones.iter().map(|own| own.1.len()).sum::<usize>() > MANY_TASKS
}

/// How consecutive slots of one task stand.
#[derive(Debug, Clone)]
pub struct Slots {
    pub first: LocalTime,
    /// Their first business date.
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub count: usize,
    /// Slots without an instance are in no state.
    pub counts: Counts,
}

impl Slots {
    fn new(scheduler: &Scheduler, id: TaskId, span: Span) -> Self {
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

#[derive(Debug, Clone)]
pub struct SourceLoad {
    pub name: SourceName,
    pub engine: EngineKind,
    pub concurrency: u32,
    pub running: usize,
    pub queued: usize,
    /// Why its last use could not reach it.
    pub down: Option<String>,
}

impl Service {
    /// Marked as changed whenever the scheduler has stored something. It tells nothing of what.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.daemon.commits()
    }

    /// Of every tenant in which the caller has a role.
    pub async fn source_loads(&self, caller: &Caller) -> Result<Vec<SourceLoad>> {
        let caller = caller.clone();
        let loads = self.daemon.read(move |live| {
            let visible =
                live.sources.iter().filter(|(name, _)| caller.role_within(name.tenant()).is_some());
            let loads = visible.map(|(name, source)| {
                let (running, queued) = live.scheduler.source_load(name);
                SourceLoad {
                    name: name.clone(),
                    engine: source.settings.engine,
                    concurrency: source.row.concurrency as u32,
                    running,
                    queued,
                    down: live.scheduler.source_down(name).map(str::to_owned),
                }
            });
            Ok(loads.collect())
        });
        loads.await
    }

    /// It changes with each action of the caller's, so a form that names it counts only once.
    pub async fn last_action(&self, caller: &Caller) -> Result<Option<i64>> {
        Ok(self.store.last_operation_of(&caller.name).await?)
    }
}

fn on_date(tasks: String, date: NaiveDate) -> Select {
    Select { tasks: vec![tasks], from: Some(date), to: Some(date), ..Select::default() }
}

/// The zone that most of them have comes first.
pub(crate) fn by_zone(scheduler: &Scheduler, tasks: &[TaskId]) -> Zones {
    let mut zones = Zones::new();
    for &id in tasks {
        let zone = scheduler.glance(id).calendar.latest_zone();
        match zones.iter_mut().find(|own| own.0 == zone) {
            Some((_, tasks)) => tasks.push(id.0 as i32),
            None => zones.push((zone, vec![id.0 as i32])),
        }
    }
    zones.sort_by_key(|(zone, tasks)| (std::cmp::Reverse(tasks.len()), zone.name()));
    zones
}

/// When the slots of a business date begin, in Unix seconds. A clock change can skip midnight.
fn opening(zone: Tz, bizdate: NaiveDate) -> i64 {
    let midnight = (bizdate + Days::new(1)).and_time(NaiveTime::MIN);
    let times = (0..=24).map(|hours| midnight + TimeDelta::hours(hours));
    let first = times.filter_map(|time| zone.from_local_datetime(&time).earliest()).next();
    first.map_or(midnight.and_utc().timestamp(), |time| time.timestamp())
}

/// Lower for what concerns an operator more.
fn urgency(state: State) -> u8 {
    use State::*;
    let order = [Failed, Blocked, Cancelled, Frozen, Retrying, Running, Queued, Waiting, Success];
    order.iter().position(|&own| own == state).unwrap_or_default() as u8
}

fn most_urgent(states: &BTreeMap<State, usize>) -> u8 {
    states.keys().copied().map(urgency).min().unwrap_or(u8::MAX)
}
