//! An indicator's lineage as SVG.

use leptos::prelude::*;
use rota_protocol::{Error, Kind, Lineage, LineageNode};

use crate::catalog::Catalog;
use crate::pages::graph::layout::Spacing;
use crate::pages::graph::lineage::{self, Node};
use crate::{format, paths};

/// A lineage has many ranks and no states, so it is drawn closer than a graph.
const SPACING: Spacing = Spacing { width: 136.0, gap: 34.0, margin: 16.0 };

pub async fn draw(t: &Catalog, project: &str, graph: &Lineage) -> Result<AnyView, Error> {
    let nodes = graph.nodes.iter().map(|part| node(t, project, part)).collect();
    lineage::draw(nodes, &graph.edges, SPACING).await
}

fn node(t: &Catalog, project: &str, node: &LineageNode) -> Node {
    let (words, name) = (&t.indicators, format::name_within(&node.name, project));
    let kind = node.kind.map_or((words.section_name)(node.section), words.kind_name);
    let about = match (node.section, &node.table) {
        (Kind::Tables, Some(table)) => format!("{kind} · {table}"),
        _ => kind.to_owned(),
    };
    let href = match node.kind {
        Some(_) => Some(paths::indicator(&format!("{project}/{name}"))),
        None => node.task.as_deref().map(paths::task),
    };
    let hint = [&node.name].into_iter().chain(&node.title).chain(&node.table);
    Node {
        key: format!("{}:{}", node.section, node.name),
        id: node.name.clone(),
        class: format!("of-{}", node.section),
        name: name.to_owned(),
        about,
        hint: hint.cloned().collect::<Vec<_>>().join("\n"),
        href,
    }
}
