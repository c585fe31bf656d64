//! A graph as SVG.

use leptos::prelude::*;
use rota_service::{EdgeKind, Graph, GraphEdge, GraphNode};

use super::layout::{HEIGHT, Layout, Point, WIDTH};
use super::query::GraphQuery;
use crate::catalog::Catalog;
use crate::pages::grid;
use crate::ui::Mark;
use crate::{format, paths};

/// Room is counted in Latin letters, and a Chinese character takes two.
const NAME_ROOM: usize = 21;
const ABOUT_ROOM: usize = 26;

pub fn graph(t: &Catalog, graph: &Graph, layout: &Layout, query: &GraphQuery) -> AnyView {
    let edges = graph
        .edges
        .iter()
        .zip(&layout.bends)
        .map(|(drawn, bends)| edge(graph, layout, drawn, bends));
    let nodes = (0..graph.nodes.len()).map(|at| node(t, graph, at, layout.nodes[at], query));
    let (width, height) = layout.size;
    view! {
        <svg width=width height=height viewBox=format!("0 0 {width} {height}")>
            <g>{edges.collect_view()}</g>
            <g>{nodes.collect_view()}</g>
        </svg>
    }
    .into_any()
}

/// Returns the paths of an edge's line and of its head.
pub fn arrow(layout: &Layout, ends: (usize, usize), bends: &[Point]) -> (String, String) {
    let (from, to, half) = (layout.nodes[ends.0], layout.nodes[ends.1], layout.node_width / 2.0);
    if ends.0 == ends.1 {
        let (x, y) = (from.0 + half - 16.0, from.1 - HEIGHT / 2.0);
        (format!("M{x} {y}c0 -20 -30 -20 -30 -5"), format!("M{} {y}l-4 -7h8z", x - 30.0))
    } else {
        // An edge that closes a loop runs leftward, a little below the one that it answers.
        let (way, drop) = if to.0 > from.0 { (1.0, 0.0) } else { (-1.0, 14.0) };
        let tip = (to.0 - way * half, to.1 + drop);
        let mut at = (from.0 + way * half, from.1 + drop);
        let mut line = format!("M{} {}", at.0, at.1);
        let stretches =
            bends.iter().map(|&(x, y)| (x - way * half, y + drop, way * layout.node_width));
        for (x, y, straight) in stretches.chain([(tip.0 - way * 6.0, tip.1, 0.0)]) {
            let middle = (at.0 + x) / 2.0;
            line += &format!("C{middle} {} {middle} {y} {x} {y}h{straight}", at.1);
            at = (x + straight, y);
        }
        (line, format!("M{} {}l{} -4v8z", tip.0, tip.1, -way * 7.0))
    }
}

fn edge(graph: &Graph, layout: &Layout, edge: &GraphEdge, bends: &[Point]) -> AnyView {
    let (line, head) = arrow(layout, (edge.from, edge.to), bends);
    let [from, to] = [edge.from, edge.to].map(|at| &graph.nodes[at]);
    let is_cross_tenant = from.task.split('/').next() != to.task.split('/').next();
    let kinds = [
        ("edge", true),
        ("cycle", edge.kind == EdgeKind::CrossCycle),
        ("turn", edge.kind == EdgeKind::Turn),
        ("tenant", is_cross_tenant),
    ];
    let class = kinds
        .iter()
        .filter(|(_, applies)| *applies)
        .map(|(class, _)| *class)
        .collect::<Vec<_>>()
        .join(" ");
    // A double line is a thick one with a thin one of the background's colour on it.
    let core = is_cross_tenant.then(|| view! { <path class="core" d=line.clone()/> }.into_any());
    view! { <g class=class><path d=line/>{core}<path class="head" d=head/></g> }.into_any()
}

fn node(t: &Catalog, graph: &Graph, at: usize, (x, y): Point, query: &GraphQuery) -> AnyView {
    let (node, centre) = (&graph.nodes[at], &graph.nodes[0]);
    let (project, name) = format::split_name(&node.task);
    let mark =
        node.slots.as_ref().map_or(Mark::NoInstance, |slots| Mark::most_urgent(&slots.counts));
    let slots = node.slots.as_ref().filter(|_| node.visible);
    let is_foreign = project != format::split_name(&centre.task).0;
    let detail = match slots.filter(|_| query.slot.is_some() && !is_foreign) {
        Some(slots) if slots.count > 1 => Some((t.terms.slots)(slots.count)),
        Some(slots) => Some(slots.first.format("%m-%d %H:%M").to_string()),
        None => is_foreign.then(|| project.to_owned()),
    };
    let about = detail.iter().fold(mark.name(t).to_owned(), |about, detail| about + " · " + detail);
    let hint = [
        Some(node.task.clone()),
        node.title.clone(),
        slots
            .map(|slots| format!("{} · {}", format::minute(&slots.first), Mark::summary(t, slots))),
        (!node.visible).then(|| t.instance.hidden.into()),
    ];
    let hint = hint.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let href = match slots.filter(|_| query.slot.is_some()) {
        Some(slots) => Some(grid::href(&node.task, slots)),
        None => node.visible.then(|| paths::task(&node.task)),
    };
    let texts = view! {
        <text class="name" x="34" y="21">{shortened(name, NAME_ROOM)}</text>
        <text class="about" x="34" y="37">{shortened(&about, ABOUT_ROOM)}</text>
    };
    let shape = view! {
        <rect width=WIDTH height=HEIGHT rx="8"/>
        <path class="sign" d=mark.path() transform="translate(11 9)"/>
    };
    let body = view! {
        <a href=href data-row=node.visible.then_some("")><title>{hint}</title>{shape}{texts}</a>
    };
    let kind = if at == 0 {
        "centre"
    } else if node.visible {
        ""
    } else {
        "hidden"
    };
    let offset = format!("translate({} {})", x - WIDTH / 2.0, y - HEIGHT / 2.0);
    let more = [true, false].map(|is_up| expander(t, node, is_up, query, &centre.task));
    view! {
        <g class=format!("node {} {kind}", mark.class()) data-id=node.id.clone() transform=offset>
            {body.into_any()}
            {more}
        </g>
    }
    .into_any()
}

fn expander(
    t: &Catalog,
    node: &GraphNode,
    is_up: bool,
    query: &GraphQuery,
    centre: &str,
) -> Option<AnyView> {
    let (mut wider, count) = (query.clone(), if is_up { node.more_up } else { node.more_down });
    let opened = if is_up { &mut wider.up } else { &mut wider.down };
    opened.push(node.id.clone());
    let text = format!("+{}", Some(count).filter(|&count| count > 0)?);
    let (width, side) = (10.0 + 6.5 * text.len() as f64, if is_up { 10.0 } else { WIDTH - 10.0 });
    let hint = if is_up { (t.graph.more_up)(count) } else { (t.graph.more_down)(count) };
    let pill = view! {
        <rect x={side - width / 2.0} y={HEIGHT - 8.0} width=width height="16" rx="8"/>
        <text x=side y={HEIGHT + 3.5}>{text}</text>
    };
    Some(
        view! { <a class="more" href=wider.href(centre)><title>{hint}</title>{pill.into_any()}</a> }
        .into_any(),
    )
}

/// Similar names often differ at their end, so the middle is what is cut out.
pub fn shortened(text: &str, room: usize) -> String {
    fn fitting(letters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits = |letter: &char| {
            room.checked_sub(if *letter < '\u{2e80}' { 1 } else { 2 })
                .map(|left| room = left)
                .is_some()
        };
        letters.take_while(fits).collect()
    }
    if fitting(text.chars(), room).len() == text.chars().count() {
        return text.to_owned();
    }
    let (start, end) = (fitting(text.chars(), room / 2), fitting(text.chars().rev(), room / 2 - 1));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}
