//! This module finds what an indicator is built from, and what is built from it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rota_definitions::{Catalog, PartId, Section};
use rota_protocol::{IndicatorKind, Kind, Lineage, LineageNode};

use crate::access::Caller;

const MAX_NODES: usize = 150;

/// Returns the parts that can be reached from `from`, nearest first.
fn reach<'a>(from: &'a PartId, next: impl Fn(&PartId) -> Vec<&'a PartId>) -> Vec<&'a PartId> {
    let (mut pending, mut seen, mut found) = (VecDeque::from([from]), BTreeSet::new(), Vec::new());
    while let Some(id) = pending.pop_front() {
        for other in next(id).into_iter().filter(|&other| seen.insert(other)) {
            pending.push_back(other);
            found.push(other);
        }
    }
    found
}

pub(super) fn lineage_of(catalog: &Catalog, centre: &PartId, caller: &Caller) -> Lineage {
    let mut users: BTreeMap<&PartId, Vec<&PartId>> = BTreeMap::new();
    for (id, part) in &catalog.parts {
        part.uses.iter().for_each(|used| users.entry(used).or_default().push(id));
    }
    let up = reach(centre, |id| catalog.parts[id].uses.iter().collect());
    let down = reach(centre, |id| users.get(id).cloned().unwrap_or_default());
    let mut ids: Vec<&PartId> = [centre].into_iter().chain(up).chain(down).collect();
    let is_cut = ids.len() > MAX_NODES;
    ids.truncate(MAX_NODES);

    let node = |&id: &&PartId| {
        let part = &catalog.parts[id];
        LineageNode {
            section: kind_of(id.0),
            name: id.1.clone(),
            title: part.title.clone(),
            kind: part.meaning.as_ref().map(IndicatorKind::of),
            table: part.table.as_ref().map(ToString::to_string),
            task: part.task.as_ref().map(ToString::to_string),
        }
    };
    let (mut nodes, mut edges): (Vec<LineageNode>, _) =
        (ids.iter().map(node).collect(), Vec::new());
    for (at, &id) in ids.iter().enumerate() {
        let part = &catalog.parts[id];
        let used =
            part.uses.iter().filter_map(|used| ids.iter().position(|&listed| listed == used));
        edges.extend(used.map(|from| (from, at)));
        for task in part.loaders.iter().filter(|task| id.0 == Section::Tables && caller.sees(task))
        {
            let name = task.to_string();
            let from = nodes.iter().position(|node| node.name == name).unwrap_or_else(|| {
                let (section, task) = (Kind::Tasks, Some(name.clone()));
                nodes.push(LineageNode {
                    section,
                    name,
                    title: None,
                    kind: None,
                    table: None,
                    task,
                });
                nodes.len() - 1
            });
            edges.push((from, at));
        }
    }
    Lineage { nodes, edges, is_cut }
}

fn kind_of(section: Section) -> Kind {
    match section {
        Section::Tasks => Kind::Tasks,
        Section::Tables => Kind::Tables,
        Section::Models => Kind::Models,
        Section::Indicators => Kind::Indicators,
        Section::Summaries => Kind::Summaries,
    }
}
