//! This module checks who may add an edge to another project's task, and which task names they may
//! see.

use std::collections::BTreeSet;

use rota_core::{ProjectName, Publication, Refusal, Scheduler, TaskName};
use rota_definitions::DerivedEdge;
use rota_protocol::{ChangeKind, EdgeChange, Error, Result, Role};
use rota_runtime::{Derivation, Tables, describe_edge};

use super::changes::Changes;
use super::refusals::explain_refusal;
use crate::access::Caller;
use crate::projects::messages;

/// Checks the caller's role for each new edge. An edge that is already published needs no role.
pub(super) fn check_roles(caller: &Caller, scheduler: &Scheduler, changes: &Changes) -> Result<()> {
    let live =
        |name| scheduler.find(name).map(|id| scheduler.task(id)).filter(|task| !task.is_retired());
    let mut hidden = Vec::new();
    for spec in changes.compiled.tasks.iter().map(|task| &task.spec) {
        let project = spec.name.project();
        // Nobody approved a derived edge, so it does not count as permission for a written one.
        let published = live(&spec.name).map(|task| task.spec());
        let published =
            published.map_or(&[][..], |old| &old.edges[..old.edges.len() - old.derived_edges]);
        for (index, edge) in
            spec.edges.iter().enumerate().filter(|(_, edge)| !edge.upstream.is_in(&project))
        {
            let upstream = &edge.upstream;
            if published
                .iter()
                .any(|old| old.upstream == *upstream && (old.back == 0 || edge.back > 0))
            {
                continue;
            }
            let Some(far) = live(upstream).filter(|_| caller.sees(upstream)) else {
                let refusal = Refusal::UnknownUpstream {
                    task: spec.name.clone(),
                    edge: index,
                    upstream: upstream.clone(),
                };
                hidden.push(explain_refusal(refusal, &project, &|_| true));
                continue;
            };
            if edge.back == 0
                && far.spec().cross_cycle.is_downstream()
                && !caller.has(Role::Developer, upstream.as_str())
            {
                return Err(Error::Forbidden(messages::edge_holds_back(
                    upstream,
                    &spec.name,
                    upstream.project(),
                )));
            }
        }
    }
    if hidden.is_empty() { Ok(()) } else { Err(changes.refused(hidden)) }
}

/// Returns a test for the tasks that may be named: those that the caller sees, and their
/// neighbours.
pub(super) fn nameable(
    caller: &Caller,
    scheduler: &Scheduler,
    publication: &Publication,
) -> impl Fn(&TaskName) -> bool + use<> {
    let mut neighbours = BTreeSet::new();
    let specs = scheduler
        .tasks()
        .filter(|(_, task)| !caller.is_admin && !task.is_retired())
        .map(|(_, task)| task.spec());
    for spec in specs.chain(&publication.tasks) {
        for upstream in spec.edges.iter().map(|edge| &edge.upstream) {
            match (caller.sees(&spec.name), caller.sees(upstream)) {
                (true, false) => neighbours.insert(upstream.clone()),
                (false, true) => neighbours.insert(spec.name.clone()),
                _ => false,
            };
        }
    }
    let caller = caller.clone();
    move |name| caller.sees(name) || neighbours.contains(name)
}

/// Lists the derived edges that are added or removed. One that could hold another project's task
/// back needs the same role as a written edge.
pub(super) fn derived(
    caller: &Caller,
    derivation: &Derivation,
    project: &ProjectName,
) -> Result<Vec<EdgeChange>> {
    let mut listed = Vec::new();
    for (task, DerivedEdge { edge, table }, comes) in derivation.edge_changes() {
        let upstream = &edge.upstream;
        let holds_back = || {
            derivation.analysed(upstream).is_some_and(|(far, derived)| {
                far.spec.cross_cycle.is_downstream() || derived.emptied_downstream.is_some()
            })
        };
        if comes
            && edge.back == 0
            && task.is_in(project)
            && !caller.has(Role::Developer, upstream.as_str())
            && holds_back()
        {
            return Err(Error::Forbidden(messages::derived_edge_holds_back(table, task)));
        }
        listed.extend(caller.sees(task).then(|| EdgeChange {
            change: if comes { ChangeKind::Added } else { ChangeKind::Removed },
            task: task.to_string(),
            upstream: caller.sees(upstream).then(|| upstream.to_string()),
            table: table.clone(),
            matching: describe_edge(edge),
        }));
    }
    Ok(listed)
}
