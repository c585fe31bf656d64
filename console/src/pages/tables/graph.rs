//! The tables and tasks around a table, as a card.

use leptos::prelude::*;
use rota_protocol::{Error, TableGraph, TableGraphNode};

use super::{source_label, traits};
use crate::catalog::Catalog;
use crate::pages::graph::layout::Spacing;
use crate::pages::graph::lineage::{self, Node};
use crate::pages::graph::{canvas, zoom_buttons};
use crate::ui::Card;
use crate::{format, paths};

/// A table's name has its schema in front, so these nodes are wider than an indicator's.
const SPACING: Spacing = Spacing { width: 172.0, gap: 36.0, margin: 24.0 };

pub async fn card(t: &Catalog, graph: &TableGraph) -> Result<AnyView, Error> {
    let words = &t.tables;
    let nodes = graph.nodes.iter().map(|found| node(t, found)).collect();
    let drawing = lineage::draw(nodes, &graph.edges, SPACING).await?;
    let note = if graph.is_cut { words.lineage_cut } else { words.lineage_hint };
    Ok(view! {
        <Card id="table-lineage" title=words.lineage note=note beside=zoom_buttons(t)>
            {canvas(drawing)}
        </Card>
    }
    .into_any())
}

fn node(t: &Catalog, node: &TableGraphNode) -> Node {
    let (class, name, about, hint, href) = match node {
        TableGraphNode::Table(table) => {
            let about = format!("{} · {}", t.tables.table, source_label(t, table));
            let hint = format!("{}\n{about}", table.name);
            ("of-table", table.name.as_str(), about, hint, paths::table(table))
        }
        TableGraphNode::Task(user) => {
            let (project, name) = format::split_name(&user.task);
            let traits: Vec<String> = traits(t, user).collect();
            let kind = traits.first().map_or(t.terms.task, String::as_str);
            let hint = [&user.task].into_iter().chain(&user.title).chain(&traits);
            let hint = hint.cloned().collect::<Vec<_>>().join("\n");
            ("of-task", name, format!("{kind} · {project}"), hint, paths::task(&user.task))
        }
    };
    let (class, name) = (class.to_owned(), name.to_owned());
    Node { key: href.clone(), id: href.clone(), class, name, about, hint, href: Some(href) }
}
