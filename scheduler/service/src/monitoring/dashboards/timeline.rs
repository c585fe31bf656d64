//! The timeline shows when a business date's instances waited, queued and ran, and the chain that
//! ended last.
//!
//! Only attempts' times are stored. An instance is taken to have queued from the last thing that
//! released it before its first attempt: its time, the end of what it needs, or an operator's
//! action.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use chrono::NaiveDate;
use chrono_tz::Tz;
use rota_core::{Key, Need, Span, State, TaskId, Time};
use rota_protocol::{ActionKind, Error, InstanceView, Result, time};
use rota_runtime::{View, row_key};

use super::slots::on_date;
use crate::access::Caller;
use crate::caches::{Bar, Bars, MAX_ATTEMPTS, Night, are_many, by_zone};
use crate::monitoring::messages;
use crate::service::Service;

const MAX_PATH: usize = 100;
const MAX_ACTIONS: u64 = 50;
/// At most this many needs of each instance are looked at.
const MAX_NEEDS: usize = 200;

#[derive(Debug, Clone)]
pub struct Timeline {
    pub zone: Tz,
    /// This is the critical path, earliest first. It ends with the instance that ended last, and
    /// each instance follows the one that it waited longest for.
    pub path: Vec<TimelineRow>,
    /// This is one page of the instances that have started or are queued, sorted by start.
    pub rows: Vec<TimelineRow>,
    pub total: usize,
}

#[derive(Debug, Clone)]
pub struct TimelineRow {
    pub instance: InstanceView,
    /// The instance began to wait at its slot's time, or when a backfill created it.
    pub waited: Time,
    pub queued: Time,
    pub bars: Vec<Bar>,
    pub is_critical: bool,
}

impl Service {
    pub async fn timeline(
        &self,
        caller: &Caller,
        tasks: String,
        date: NaiveDate,
        (skip, take): (usize, usize),
    ) -> Result<Timeline> {
        let viewer = caller.clone();
        let look = self.daemon.read(move |view| {
            let mut selection = on_date(tasks, date).resolve(&view.scheduler, &viewer)?;
            selection.states = vec![State::Queued];
            let queued = view.scheduler.list(&selection, false, None, MAX_ATTEMPTS);
            Ok((by_zone(&view.scheduler, &selection.tasks), queued))
        });
        let (zones, queued) = look.await?;
        let zone = zones.first().map_or(Tz::UTC, |of_zone| of_zone.0);
        let read = Night::read(self.store.clone(), zones.clone(), date);
        let night = match are_many(&zones) {
            true => self.dashboards.nights.latest((date, zones), read).when_ready().await?,
            false => Arc::new(read.await?),
        };
        if night.is_cut_short {
            let limit = messages::timeline_too_large(MAX_ATTEMPTS);
            return Err(Error::invalid("task", limit));
        }
        let (mut bars, mut next) = (night.bars.clone(), night.last);
        let queued: Vec<Key> = queued.into_iter().filter(|&key| bars.of(key).is_empty()).collect();
        let (keys, total) =
            (night.started.iter().chain(&queued), night.started.len() + queued.len());
        let page: Vec<Key> = keys.copied().skip(skip).take(take).collect();

        let mut needs = self.needs_of(page.clone(), &mut bars).await?;
        let mut path = Vec::new();
        while let Some(key) = next.filter(|key| path.len() < MAX_PATH && !path.contains(key)) {
            path.insert(0, key);
            if !needs.contains_key(&key) {
                needs.extend(self.needs_of(vec![key], &mut bars).await?);
            }
            let release =
                bars.release(key, &needs[&key]).filter(|release| release.0 >= key.slot.time());
            let Some((_, (task, slot))) = release else { break };
            let caller = caller.clone();
            let on_this_date = move |view: &View| {
                let task = TaskId(task as u32);
                let seen =
                    Some(view.scheduler.task(task)).filter(|task| caller.sees(&task.spec().name));
                let slot =
                    seen.and_then(|task| task.calendar().slot_at(time::from_ms(slot * 1000)));
                Ok(slot.filter(|slot| slot.bizdate() == date).map(|slot| Key { task, slot }))
            };
            next = self.daemon.read(on_this_date).await?;
        }

        let shown: Vec<Key> = path.iter().chain(&page).copied().collect();
        let actions = self.actions_on(&shown, &bars).await?;
        let views = self.views_of(shown.clone()).await?;
        let rows = shown.iter().zip(views).map(|(&key, instance)| {
            let (start, needs) = (bars.start(key), &needs[&key]);
            let acted = |task, span: Span, only_backfills: bool| {
                let on = actions.get(&task).into_iter().flatten();
                let on = on
                    .filter(|action| action.at <= start && (action.is_backfill || !only_backfills));
                on.filter(|action| action.span.overlap(span).is_some())
                    .map(|action| action.at)
                    .max()
            };
            let (own_slot, due) = (Span::one(key.slot), key.slot.time().min(start));
            let waited = acted(key.task, own_slot, true).map_or(due, |at| at.max(due));
            let releases = needs.iter().map(|need| acted(need.task, need.span, false));
            let releases = releases.chain([
                acted(key.task, own_slot, false),
                bars.release(key, needs).map(|release| release.0),
            ]);
            let queued = releases.flatten().fold(waited, Ord::max);
            let (bars, is_critical) = (bars.of(key).to_vec(), path.contains(&key));
            TimelineRow { instance, waited, queued, bars, is_critical }
        });
        let mut path_rows: Vec<TimelineRow> = rows.collect();
        let rows = path_rows.split_off(path.len());
        Ok(Timeline { zone, path: path_rows, rows, total })
    }

    /// Returns each instance's needs. It also reads into `bars` the attempts of each need's last
    /// slot, which may be of another date or project.
    async fn needs_of(&self, keys: Vec<Key>, bars: &mut Bars) -> Result<HashMap<Key, Vec<Need>>> {
        let find = move |view: &View| {
            let needs = |key| (key, view.scheduler.needs(key).take(MAX_NEEDS).collect());
            Ok(keys.into_iter().map(needs).collect::<HashMap<Key, Vec<Need>>>())
        };
        let needs = self.daemon.read(find).await?;
        let lasts =
            needs.values().flatten().map(|need| Key { task: need.task, slot: need.span.last });
        let unread: BTreeSet<_> =
            lasts.filter(|&key| bars.of(key).is_empty()).map(row_key).collect();
        for row in self.store.attempts(&Vec::from_iter(unread)).await? {
            bars.add((row.task_id, row.slot), row.started_at, row.finished_at, row.outcome);
        }
        Ok(needs)
    }

    /// Returns, by task, the latest actions between these instances' scheduled times and their
    /// starts.
    async fn actions_on(&self, keys: &[Key], bars: &Bars) -> Result<HashMap<TaskId, Vec<Acted>>> {
        let first = keys.iter().map(|key| key.slot.unix_secs() * 1000).min().unwrap_or_default();
        let last = keys.iter().map(|&key| bars.start(key)).max().unwrap_or_default();
        let mut actions = HashMap::<_, Vec<_>>::new();
        for row in
            self.store.operations_between(first, last.timestamp_millis(), MAX_ACTIONS).await?
        {
            let (at, is_backfill) = (time::from_ms(row.at), row.action.0 == ActionKind::Backfill);
            for (task, span) in row.targets.read()? {
                actions.entry(task).or_default().push(Acted { span, at, is_backfill });
            }
        }
        Ok(actions)
    }
}

struct Acted {
    span: Span,
    at: Time,
    is_backfill: bool,
}
