//! The root failures of some business dates, ranked by how much they block.

use rota_core::{Key, Root, Scheduler, Span, State, TaskId, Wait};
use rota_protocol::{Blocks, Result, RootFailure, RootFailures};
use rota_runtime::View;

use super::cause::root_cause;
use crate::access::Caller;
use crate::monitoring::select::Select;
use crate::service::Service;

const MAX_LISTED: usize = 50;
/// At most this many blocked instances are counted for all the roots together.
const MAX_COUNTED: usize = 200_000;
const MIN_COUNTED_FOR_EACH: usize = 100;

impl Service {
    /// Lists the failed, cancelled and frozen instances that are selected, or that block a selected
    /// one from another date, project or tenant.
    pub async fn root_failures(&self, caller: &Caller, select: Select) -> Result<RootFailures> {
        let select = Select {
            states: vec![State::Blocked, State::Cancelled, State::Failed, State::Frozen],
            ..select
        };
        let caller = caller.clone();
        let find = self.daemon.read(move |View { scheduler, .. }| {
            let selection = select.resolve(scheduler, &caller)?;
            let stopped = scheduler.open_keys(&selection);
            let stopped = stopped.filter(|key| !scheduler.task(key.task).is_retired());
            Ok(rank(scheduler, &caller, stopped.collect()))
        });
        let mut found = find.await?;
        self.add_errors(found.items.iter_mut().map(|failure| &mut failure.root).collect()).await?;
        Ok(found)
    }
}

fn rank(scheduler: &Scheduler, caller: &Caller, stopped: Vec<Key>) -> RootFailures {
    let likeness =
        |key: &Key| -> (TaskId, State) { (key.task, scheduler.state(*key).unwrap_or_default()) };
    let mut roots = scheduler.stopped_roots(stopped);
    roots.sort_by_key(likeness);
    let groups: Vec<&[Key]> = roots.chunk_by(|a, b| likeness(a) == likeness(b)).collect();
    let most = (MAX_COUNTED / groups.len().max(1)).max(MIN_COUNTED_FOR_EACH);
    let blocks =
        |keys| Blocks::new(scheduler, &scheduler.blocked_by(keys, most), |name| caller.sees(name));
    let mut ranked: Vec<_> = groups.into_iter().map(|keys| (keys, blocks(keys))).collect();
    ranked.sort_by_key(|(keys, blocks)| {
        let is_failure = likeness(&keys[0]).1 == State::Failed;
        std::cmp::Reverse((blocks.instances, is_failure))
    });
    let more = ranked.len().saturating_sub(MAX_LISTED);
    let items = ranked.into_iter().take(MAX_LISTED).map(|(keys, blocks)| {
        let (key, state) = (keys[0], likeness(&keys[0]).1);
        let root = Root {
            chain: Vec::new(),
            key,
            state,
            wait: (state == State::Frozen).then_some(Wait::Frozen),
            span: Span { first: key.slot, last: keys[keys.len() - 1].slot },
            count: keys.len(),
        };
        RootFailure { root: root_cause(scheduler, caller, root), blocks }
    });
    RootFailures { items: items.collect(), more }
}
