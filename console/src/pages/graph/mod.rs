//! The graph around a task or an instance.

pub mod draw;
pub mod layout;
pub mod lineage;

use axum::extract::{Path, State};
use axum::response::Html;
use axum_extra::extract::Query;
use leptos::prelude::*;
use rota_service::{EdgeKind, Error, GraphRequest};
use serde::Deserialize;

use super::grid;
use crate::App;
use crate::catalog::Catalog;
use crate::paths::{self, TaskPath};
use crate::problem::Result;
use crate::ui::{self, Page, Section, format};
use crate::visit::Visit;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    slot: Option<String>,
    /// The nodes that are expanded on each side, once for each time.
    up: Vec<String>,
    down: Vec<String>,
}

impl View {
    fn href(&self, task: &str) -> String {
        let slot = self.slot.iter().map(|slot| ("slot", slot));
        let opened =
            self.up.iter().map(|id| ("up", id)).chain(self.down.iter().map(|id| ("down", id)));
        paths::with_query(&paths::graph(task, None), slot.chain(opened))
    }
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(path): Path<TaskPath>,
    Query(view): Query<View>,
) -> Result<Html<String>> {
    let (t, words, View { slot, up, down }) = (visit.t, &visit.t.graph, view.clone());
    let graph = app
        .service
        .graph(visit.caller(), GraphRequest { task: path.task()?, slot, up, down })
        .await?;
    let ids: Vec<String> = graph.nodes.iter().map(|node| node.id.clone()).collect();
    let edges = graph.edges.clone();
    let layout = tokio::task::spawn_blocking(move || layout::arrange(&ids, &edges, layout::ROOMY))
        .await
        .map_err(Error::from)?;

    let centre = &graph.nodes[0];
    let (project, name) = format::split_name(&centre.task);
    let slots = centre.slots.as_ref().filter(|slots| !slots.counts.states.is_empty());
    let of_instance = view.slot.clone().or(slots.map(|slots| paths::slot(&slots.first)));
    let kinds = (
        ui::choice(t.nav.tasks, View::default().href(&centre.task), view.slot.is_none()),
        of_instance.map(|slot| {
            let href = View { slot: Some(slot), ..View::default() }.href(&centre.task);
            ui::choice(t.nav.instances, href, view.slot.is_some())
        }),
    );
    let fresh = View { slot: view.slot.clone(), ..View::default() }.href(&centre.task);
    let collapse =
        (view.up.len() + view.down.len() > 0).then(|| ui::button(words.collapse, fresh, false));
    let (own_page, about) = match (&view.slot, &centre.slots) {
        (Some(_), Some(slots)) => (grid::href(&centre.task, slots), format::minute(&slots.first)),
        _ => (paths::task(&centre.task), words.states_of_today.into()),
    };
    let crumbs = vec![ui::link(project, paths::tasks_of(project)), ui::link(name, own_page)];
    let heading =
        ui::heading(crumbs, words.title, ui::soft(about), (collapse, ui::block("choices", kinds)));

    let keys = [
        ("key edge", words.edge),
        ("key edge cycle", t.instance.cross_cycle),
        ("key edge tenant", words.cross_tenant),
    ];
    let has_turns = graph.edges.iter().any(|edge| edge.kind == EdgeKind::Turn);
    let keys = keys.into_iter().chain(has_turns.then_some(("key edge turn", t.tables.turn)));
    let legend =
        ui::block("legend", keys.map(|(class, text)| ui::span(class, text)).collect_view());
    let full = graph.is_full.then(|| ui::tag(words.full));
    let header = view! { <header>{legend}{full}{zoom_buttons(t)}</header> }.into_any();
    let drawing = canvas(draw::graph(t, &graph, &layout, &view));
    let body = (heading, ui::panel("graph", (header, drawing)));
    let section = if view.slot.is_some() { Section::Instances } else { Section::Tasks };
    Ok(Page::new(format!("{} · {name}", words.title), body).within(section).live().show(&visit))
}

/// The script pans and zooms it. A page can have only one.
pub fn canvas(drawing: AnyView) -> AnyView {
    view! { <div id="canvas" tabindex="0">{drawing}</div> }.into_any()
}

pub fn zoom_buttons(t: &Catalog) -> AnyView {
    let words = &t.graph;
    let zoom = [("-", "−", words.zoom_out), ("0", words.fit, words.fit), ("+", "+", words.zoom_in)];
    let zoom = zoom.map(|(key, text, label)| {
        view! { <button type="button" data-key=key data-zoom=key aria-label=label>{text}</button> }.into_any()
    });
    ui::block("choices zoom far", zoom)
}
