//! This module describes a root cause, without what the caller may not see.

use rota_core::{Instance, Key, Root, Scheduler, State, Wait};
use rota_protocol::{Cause, InstanceRef, Link, Reason, RootCause, time};
use rota_store::rows;

use super::remedy::remedies_for;
use crate::access::Caller;

/// A long chain keeps only this many links at each end.
const LINKS_AT_EACH_END: usize = 10;

pub(crate) fn instance_ref(scheduler: &Scheduler, caller: &Caller, key: Key) -> InstanceRef {
    let task = scheduler.task(key.task);
    InstanceRef {
        task: task.spec().name.to_string(),
        scheduled: time::scheduled(task, key.slot),
        bizdate: key.slot.bizdate(),
        state: task.state(key.slot).unwrap_or_default(),
        visible: caller.sees(&task.spec().name),
    }
}

pub(super) fn root_cause(scheduler: &Scheduler, caller: &Caller, root: Root) -> RootCause {
    let instance = instance_ref(scheduler, caller, root.key);
    let Instance { retry_withheld, leftover, .. } =
        scheduler.instance(root.key).unwrap_or_default();
    let (hazard, only_copy) =
        leftover.map_or((None, None), |left| (Some(left.hazard), left.only_copy));
    let is_missing = matches!(root.wait, Some(Wait::Missing { .. }));
    let cause = match (root.wait.clone(), root.state) {
        _ if !instance.visible => Cause::Hidden,
        (Some(wait), _) => Cause::Waits { reason: Reason::new(scheduler, root.key, wait) },
        (None, State::Failed) => {
            Cause::Failed { outcome: None, error: None, retry_withheld, hazard, only_copy }
        }
        (None, State::Cancelled) => Cause::Cancelled { outcome: None },
        (None, _) => Cause::Running,
    };
    let skipped = root.chain.len().saturating_sub(2 * LINKS_AT_EACH_END);
    let resumes = LINKS_AT_EACH_END + skipped;
    let kept = root.chain.iter().enumerate();
    let kept = kept.filter(|(place, _)| !(LINKS_AT_EACH_END..resumes).contains(place));
    let chain = kept.map(|(place, &(kind, key))| Link {
        kind,
        instance: instance_ref(scheduler, caller, key),
        skipped: if place == resumes { skipped } else { 0 },
    });
    // Other instances that wait for the same missing slots are not counted, since they may be of
    // any task.
    let (count, from, to) = match is_missing {
        true => (1, instance.bizdate, instance.bizdate),
        false => (root.count, root.span.first.bizdate(), root.span.last.bizdate()),
    };
    RootCause {
        chain: chain.collect(),
        needs_operator: root.needs_operator(),
        remedies: remedies_for(scheduler, caller, &root),
        key: Some(root.key),
        instance,
        cause,
        count,
        from,
        to,
    }
}

pub(super) fn add_last_attempt(root: &mut RootCause, last: &rows::Attempt) {
    let ended = last.outcome();
    match &mut root.cause {
        Cause::Failed { outcome, error, .. } => (*outcome, *error) = (ended, last.error()),
        Cause::Cancelled { outcome } => *outcome = ended,
        _ => {}
    }
}
