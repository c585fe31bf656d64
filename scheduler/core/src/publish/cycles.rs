//! Chooses the derived edges to leave out, so that the others close no cycle.

use std::collections::{BTreeSet, HashMap};

use petgraph::acyclic::Acyclic;
use petgraph::data::Build;
use petgraph::graph::DiGraph;

use super::Publication;
use crate::{Edge, Scheduler, TaskId, TaskName};

impl Scheduler {
    /// Call this on a copy whose rehearsal of the publication found cycles. Written edges go in
    /// first, then the derived ones for which `is_old` holds, and then the rest by their reader's
    /// name.
    pub fn edges_that_close_cycles(
        &self,
        publication: &Publication,
        is_old: impl Fn(&TaskName, &Edge) -> bool,
    ) -> Vec<(TaskName, Edge)> {
        let published: Vec<TaskId> =
            publication.specs().filter_map(|spec| self.find(&spec.name)).collect();
        let groups = self.cyclic_groups(&published, |id| self.same_cycle_upstreams(id));
        let in_group = |group: BTreeSet<TaskId>| {
            let mut graph = Acyclic::<DiGraph<(), ()>>::new();
            let order = self.upstreams_first(&group);
            let nodes: HashMap<TaskId, _> =
                order.into_iter().map(|id| (id, graph.add_node(()))).collect();
            let mut edges = Vec::new();
            for &id in &group {
                let spec = self.task(id).spec();
                for (index, (upstream, link)) in self.links(id).enumerate() {
                    let rank = spec.is_derived(index).then(|| !is_old(&spec.name, link.edge));
                    edges.extend(
                        (link.edge.back == 0 && group.contains(&upstream))
                            .then_some((rank, &spec.name, link.edge, id, upstream)),
                    );
                }
            }
            edges.sort_by_key(|&(rank, name, ..)| (rank, name));
            edges.retain(|&(rank, _, _, id, upstream)| {
                graph.try_add_edge(nodes[&upstream], nodes[&id], ()).is_err() && rank.is_some()
            });
            edges
                .into_iter()
                .map(|(_, name, edge, ..)| (name.clone(), edge.clone()))
                .collect::<Vec<_>>()
        };
        // petgraph's search recurses along a chain.
        let with_stack = |group: BTreeSet<TaskId>| {
            let stack = (256 << 10) + group.len() * 2048;
            stacker::maybe_grow(stack, stack, || in_group(group))
        };
        groups.into_iter().flat_map(with_stack).collect()
    }

    /// Returns an order with which most edges already agree, so that adding them moves little.
    fn upstreams_first(&self, group: &BTreeSet<TaskId>) -> Vec<TaskId> {
        let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending: Vec<(TaskId, bool)> = group.iter().map(|&id| (id, false)).collect();
        while let Some((id, is_done)) = pending.pop() {
            if is_done {
                order.push(id);
            } else if group.contains(&id) && seen.insert(id) {
                pending.push((id, true));
                pending.extend(self.same_cycle_upstreams(id).map(|upstream| (upstream, false)));
            }
        }
        order
    }
}
