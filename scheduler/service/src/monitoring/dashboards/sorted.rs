//! This module sorts instances by something other than their slot.

use std::collections::HashMap;

use rota_core::Key;
use rota_protocol::{Error, InstanceView, Result, time};
use rota_runtime::{View, row_key};

use super::slots::urgency;
use crate::access::Caller;
use crate::monitoring::instances::FoundInstance;
use crate::monitoring::messages;
use crate::monitoring::select::Select;
use crate::service::Service;

/// Sorting must look at every selected instance, not just one page, so their number is limited.
const MAX_SORTED: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SortKey {
    Scheduled,
    Task,
    /// Failed instances come first.
    State,
    Attempts,
    /// Instances are sorted by the duration of their last attempt.
    Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order {
    pub key: SortKey,
    pub descending: bool,
}

impl Service {
    /// Returns a page of instances, and their total. Ties are sorted by time and then by task.
    pub async fn sorted_instances(
        &self,
        caller: &Caller,
        select: Select,
        order: Order,
        (skip, take): (usize, usize),
    ) -> Result<(Vec<InstanceView>, usize)> {
        let caller = caller.clone();
        let list = move |view: &View| {
            let scheduler = &view.scheduler;
            let selection = select.resolve(scheduler, &caller)?;
            let keys = scheduler.list(&selection, false, None, MAX_SORTED + 1);
            let names: HashMap<_, _> = selection.tasks.iter().copied().zip(0..).collect();
            let rank = |key: Key| match order.key {
                SortKey::Task => names[&key.task],
                SortKey::State => scheduler.state(key).map_or(0, urgency).into(),
                _ => key.slot.unix_secs(),
            };
            Ok(keys.into_iter().map(|key| (key, rank(key))).collect::<Vec<(Key, i64)>>())
        };
        let mut ranked = self.daemon.read(list).await?;
        if ranked.len() > MAX_SORTED {
            let limit = messages::too_many_to_sort(MAX_SORTED);
            return Err(Error::invalid("sort", limit));
        }
        if matches!(order.key, SortKey::Attempts | SortKey::Duration) {
            let keys: Vec<_> = ranked.iter().map(|ranked_key| row_key(ranked_key.0)).collect();
            let (mut ranks, now) = (HashMap::<_, i64>::new(), time::now_ms());
            for row in self.store.attempts(&keys).await? {
                let rank = ranks.entry((row.task_id, row.slot)).or_default();
                *rank = match order.key {
                    SortKey::Attempts => *rank + 1,
                    _ => row.finished_at.unwrap_or(now) - row.started_at,
                };
            }
            for (key, rank) in &mut ranked {
                *rank = ranks.get(&row_key(*key)).copied().unwrap_or(-1);
            }
        }
        ranked.sort_by_key(|&(_, rank)| if order.descending { -rank } else { rank });
        let keys = ranked.iter().skip(skip).take(take).map(|ranked_key| ranked_key.0).collect();
        Ok((self.views_of(keys).await?, ranked.len()))
    }

    pub(super) async fn views_of(&self, keys: Vec<Key>) -> Result<Vec<InstanceView>> {
        let find =
            move |view: &View| Ok(keys.iter().map(|&key| FoundInstance::new(view, key)).collect());
        self.with_attempts(self.daemon.read(find).await?).await
    }
}
