//! A model's joins, drawn from its draft, so also while that has problems.

use leptos::prelude::*;
use rota_protocol::Kind;

use super::offers::MAX_TABLES;
use super::state::Editor;
use crate::pages::author::form::{items, text};
use crate::ui::Panel;

const WIDTH: usize = 216;
const HEIGHT: usize = 70;
const GAP: (usize, usize) = (56, 14);
const MARGIN: usize = 16;
/// This is what fits a box, with a wide character counting twice.
const LINE_CELLS: usize = 33;

struct Node {
    lines: [String; 3],
    /// These are the positions of the tables that the join's `via` names.
    parents: Vec<usize>,
    depth: usize,
}

impl Editor<'_> {
    fn nodes(&self) -> Vec<Node> {
        let (words, aliases) = (&self.visit.t.author, self.aliases());
        let node = |(position, (alias, key)): (usize, &(String, String))| {
            let (table, join) =
                (self.workspace.document(Kind::Tables, key), &self.document["joins"][alias]);
            let about = format!(
                "{} · {}",
                self.table_kind(table),
                table.get("name").map_or(key.clone(), text)
            );
            if position == 0 {
                return Node {
                    lines: [alias.clone(), about, words.fact.into()],
                    parents: Vec::new(),
                    depth: 0,
                };
            }
            let via: Vec<String> = items(&join["via"]).iter().map(text).collect();
            let names = via.iter().flat_map(|expression| {
                expression.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
            });
            let heads: Vec<&str> = names.filter_map(|name| Some(name.split_once('.')?.0)).collect();
            let is_named = |other: &usize| {
                *other != position
                    && heads.iter().any(|head| head.eq_ignore_ascii_case(&aliases[*other].0))
            };
            let mut parents: Vec<usize> =
                (0..aliases.len().min(MAX_TABLES)).filter(is_named).collect();
            // A column without a table is the fact's.
            parents.extend((parents.is_empty() && !via.is_empty()).then_some(0));
            let keys = items(&table["key"]).iter().map(text).chain(std::iter::repeat("?".into()));
            let on: Vec<String> =
                keys.zip(&via).map(|(key, via)| format!("{key} = {via}")).collect();
            let kind = ["left", "inner", "right"].iter().position(|kind| join["type"] == *kind);
            let title = format!("{alias} · {}", words.join_types[kind.unwrap_or(0)]);
            Node { lines: [title, about, on.join(", ")], parents, depth: 1 }
        };
        let mut nodes: Vec<Node> = aliases.iter().take(MAX_TABLES).enumerate().map(node).collect();
        // One round for each table is enough to settle any depth, and still ends if joins form a
        // circle.
        for _ in 0..nodes.len() {
            for position in 1..nodes.len() {
                let deepest =
                    nodes[position].parents.iter().map(|&parent| nodes[parent].depth).max();
                nodes[position].depth = (deepest.unwrap_or(0) + 1).min(nodes.len() - 1);
            }
        }
        nodes
    }

    pub(super) fn diagram(&self) -> AnyView {
        let nodes = self.nodes();
        let count = |depth: usize, upto: usize| {
            nodes[..upto].iter().filter(|node| node.depth == depth).count()
        };
        let tallest = nodes.iter().map(|node| count(node.depth, nodes.len())).max().unwrap_or(1);
        let corner = |position: usize| {
            let (depth, step) = (nodes[position].depth, HEIGHT + GAP.1);
            let above =
                (tallest - count(depth, nodes.len())) * step / 2 + count(depth, position) * step;
            (MARGIN + depth * (WIDTH + GAP.0), MARGIN + above)
        };
        let edges = nodes
            .iter()
            .enumerate()
            .flat_map(|(to, node)| node.parents.iter().map(move |&from| (from, to)));
        let edges = edges.map(|(from, to)| {
            let ((x1, y1), (x2, y2)) = (corner(from), corner(to));
            let (x1, y1, y2) = (x1 + WIDTH, y1 + HEIGHT / 2, y2 + HEIGHT / 2);
            let middle = x1.midpoint(x2);
            let (line, head) = (
                format!("M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"),
                format!("M{x2} {y2}l-7-3.5v7z"),
            );
            view! { <g class="edge"><path d=line/><path class="head" d=head/></g> }
        });
        let boxes = nodes.iter().enumerate().map(|(position, node)| {
            let ((x, y), class) =
                (corner(position), if position == 0 { "node running" } else { "node waiting" });
            let lines = node.lines.iter().enumerate().map(|(number, line)| {
                let class = if number == 0 { "name" } else { "about" };
                view! {
                    <text class=class x=(x + 12).to_string() y=(y + 22 + number * 18).to_string()>
                        {fitted(line)}
                    </text>
                }
                .into_any()
            });
            let rect = view! {
                <rect
                    x=x.to_string()
                    y=y.to_string()
                    width=WIDTH.to_string()
                    height=HEIGHT.to_string()
                    rx="8"
                />
            };
            view! { <g class=class>{rect.into_any()}{lines.collect_view()}</g> }.into_any()
        });
        let deepest = nodes.iter().map(|node| node.depth).max().unwrap_or(0);
        let (width, height) = (
            2 * MARGIN + WIDTH + deepest * (WIDTH + GAP.0),
            2 * MARGIN + tallest * (HEIGHT + GAP.1) - GAP.1,
        );
        let drawing = view! {
            <svg
                width=width.to_string()
                height=height.to_string()
                role="img"
                aria-label=self.visit.t.author.diagram
            >
                {edges.collect_view()}
                {boxes.collect_view()}
            </svg>
        };
        view! {
            <Panel id="diagram">
                <div class="drawing" tabindex="0">{drawing}</div>
            </Panel>
        }
        .into_any()
    }
}

fn fitted(line: &str) -> String {
    let mut cells = 0;
    let fits = |c: &char| {
        cells += if *c > '\u{2e7f}' { 2 } else { 1 };
        cells <= LINE_CELLS
    };
    let kept: String = line.chars().take_while(fits).collect();
    if kept.len() < line.len() { kept + "…" } else { kept }
}
