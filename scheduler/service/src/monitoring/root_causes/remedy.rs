//! This module suggests what clears a root cause.

use rota_core::{Root, Scheduler, Wait};
use rota_protocol::{Remedy, Role};

use crate::access::Caller;

pub(super) fn remedies_for(scheduler: &Scheduler, caller: &Caller, root: &Root) -> Vec<Remedy> {
    let stopped = scheduler.task(root.key.task);
    let subject = match root.wait {
        Some(Wait::Missing { task, .. }) if caller.sees(&stopped.spec().name) => {
            scheduler.task(task)
        }
        _ => stopped,
    };
    let name = &subject.spec().name;
    match caller.has(Role::Operator, name.as_str()) && caller.sees(&stopped.spec().name) {
        true => Remedy::for_operator(scheduler, root),
        false if root.needs_operator() => {
            vec![Remedy::Ask { project: name.project().to_string() }]
        }
        false => Vec::new(),
    }
}
