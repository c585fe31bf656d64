//! This module derives edges from a task's reads, and lists those that an edit adds or removes.

use std::collections::BTreeSet;

use rota_core::analysis::matchings;
use rota_core::{Edge, TaskKind, TaskName, TaskSpec};
use rota_definitions::{Derived, DerivedEdge, Task};
use rota_warehouse::Producer;

use super::derivation::Derivation;
use crate::view::Tables;

impl Derivation<'_> {
    /// Returns the edges that a task's reads call for, or `None` if they exceed the `room` that is
    /// left.
    pub(super) fn wanted_edges(
        &self,
        task: &Task,
        derived: &Derived,
        room: &mut usize,
    ) -> Option<Vec<DerivedEdge>> {
        let (spec, mut edges) = (&task.spec, Vec::<DerivedEdge>::new());
        for read in derived.usage.reads.iter().filter(|read| !read.has_producer) {
            let writers = self.writers(spec.name.tenant(), task.source_of_tables(), &read.table);
            *room = room.checked_sub(writers.len())?;
            for writer in writers.iter().filter(|writer| writer.is_awaited_by(task, derived)) {
                let upstream = &writer.task.spec;
                let each = matchings(read, &spec.schedule, writer.write, &upstream.schedule);
                edges.extend(each.into_iter().map(|(matching, back)| DerivedEdge {
                    edge: Edge { upstream: upstream.name.clone(), matching, back },
                    table: read.table.clone(),
                }));
            }
        }
        edges.sort_by(|a, b| a.edge.upstream.cmp(&b.edge.upstream));
        let to_each = edges.chunk_by(|a, b| a.edge.upstream == b.edge.upstream);
        let needed = to_each.flat_map(|same| {
            let upstream =
                self.task(&same[0].edge.upstream).map_or(spec, |upstream| &upstream.spec);
            without_repeats(same, spec, upstream)
        });
        Some(needed.collect())
    }

    /// Returns the loaders of a model's or an indicator's tables that replace days other than their
    /// own business date.
    pub(super) fn wide_loaders(&self, task: &Task, derived: &Derived) -> Vec<TaskName> {
        let Some(build) = task.build.as_ref().filter(|_| task.spec.kind == TaskKind::Build) else {
            return Vec::new();
        };
        let build = build.with_producers(|table| {
            if !table.producers.is_empty() {
                return table.producers.clone();
            }
            let name = derived.context.full_name(&table.name.to_string());
            let writers = self.writers(task.spec.name.tenant(), task.source_of_tables(), &name);
            let awaited = writers
                .iter()
                .filter(|writer| task.derives_edges() && writer.is_awaited_by(task, derived));
            awaited.map(|writer| Producer::loader(writer.task.spec.name.clone())).collect()
        });
        let mut inputs = build.inputs();
        inputs.retain(|input| input.reach(&self.script_writes(&input.producer.task)).is_wide());
        Vec::from_iter(BTreeSet::from_iter(inputs.into_iter().map(|input| input.producer.task)))
    }

    /// Lists each added or removed edge with its reader. The flag is `true` for an added edge.
    pub fn edge_changes(&self) -> Vec<(&TaskName, &DerivedEdge, bool)> {
        let mut changes = Vec::new();
        for (name, new) in &self.derived {
            let old = self.published(name).map_or(&[][..], |old| &old.edges);
            for (these, others, comes) in
                [(old, &new.edges[..], false), (&new.edges[..], old, true)]
            {
                let is_in_others = |derived: &&DerivedEdge| {
                    let from =
                        others.partition_point(|other| other.edge.upstream < derived.edge.upstream);
                    let mut near = others[from..]
                        .iter()
                        .take_while(|other| other.edge.upstream == derived.edge.upstream);
                    near.any(|other| other.edge == derived.edge)
                };
                changes.extend(
                    these
                        .iter()
                        .filter(|derived| !is_in_others(derived))
                        .map(|edge| (name, edge, comes)),
                );
            }
        }
        changes
    }
}

/// Drops each edge that another edge to the same upstream task already covers.
fn without_repeats(
    edges: &[DerivedEdge],
    reader: &TaskSpec,
    upstream: &TaskSpec,
) -> Vec<DerivedEdge> {
    let covers = |wider: &DerivedEdge, derived: &DerivedEdge| {
        if reader.kind.is_generated() {
            return wider.edge == derived.edge;
        }
        // An edge with `back` does not wait for a slot that has no instance.
        (wider.edge.back == 0 || derived.edge.back > 0)
            && rota_core::analysis::is_covered(&derived.edge, &[&wider.edge], reader, upstream)
    };
    let mut kept: Vec<DerivedEdge> = Vec::new();
    for derived in edges {
        if !kept.iter().any(|wider| covers(wider, derived)) {
            kept.retain(|narrower| !covers(derived, narrower));
            kept.push(derived.clone());
        }
    }
    kept
}
