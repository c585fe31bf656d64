//! Backfills and other actions, latest first.

pub mod form;
pub mod progress;
pub mod steer;

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_core::State::Success;
use rota_service::{ActionKind, Counts, Operation, PageRequest};
use serde::Deserialize;

use super::action::Action;
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, cells, chart, format};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: u32 = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// Other actions too.
    all: bool,
    cursor: Option<String>,
}

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(choice): Query<Choice>,
) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.backfills);
    let page = PageRequest { cursor: choice.cursor, limit: Some(ROWS) };
    let kind = (!choice.all).then_some(ActionKind::Backfill);
    let found = app.service.operations(visit.caller(), kind, &page).await?;
    let href = |all: bool, cursor: Option<&str>| {
        let pairs = all.then_some(("all", "true")).into_iter();
        paths::with_query(paths::BACKFILLS, pairs.chain(cursor.map(|cursor| ("cursor", cursor))))
    };
    let headings = [words.action, words.dates, t.overview.progress, t.terms.state, words.by];
    let body = match found.items.is_empty() {
        true => ui::blank(words.none, words.none_hint, ()),
        false => ui::table(&headings, found.items.iter().map(|operation| row(t, operation)).collect()),
    };
    let pager = ui::onward(t, page.cursor.is_none(), found.next.as_deref(), |cursor| {
        href(choice.all, cursor)
    });
    let kinds = [(t.nav.backfills, false), (words.all_actions, true)];
    let kinds = kinds.map(|(text, all)| ui::choice(text, href(all, None), all == choice.all));
    let side = (ui::block("choices", kinds), ui::button(words.new, Action::Backfill.path(), true));
    let body =
        (ui::heading(Vec::new(), t.nav.backfills, (), side), ui::panel("backfills", (body, pager)));
    Ok(Page::new(t.nav.backfills, body).within(Section::Backfills).live().show(&visit))
}

fn row(t: &Catalog, operation: &Operation) -> (String, Vec<AnyView>) {
    let cells = cells![
        ui::row_link(title(t, operation), paths::action(operation.id), format::minute(&operation.at.fixed_offset())),
        dates(operation),
        (chart::shares(&counts(operation)), ui::small((t.backfills.succeeded)(done(operation), operation.total))),
        standing(t, operation),
        operation.actor.clone(),
    ];
    (operation.id.to_string(), cells)
}

fn title(t: &Catalog, operation: &Operation) -> String {
    format!("{} {}", (t.action.name)(Action::of(operation.action)), operation.id)
}

fn dates(operation: &Operation) -> Option<String> {
    operation.from.zip(operation.to).map(|(from, to)| format::dates(from, to))
}

fn counts(operation: &Operation) -> Counts {
    Counts { states: operation.states.clone(), stale: 0 }
}

fn done(operation: &Operation) -> usize {
    operation.states.get(&Success).copied().unwrap_or(0)
}

fn standing(t: &Catalog, operation: &Operation) -> AnyView {
    use rota_core::State::{Frozen, Running};
    match (operation.paused, operation.settled) {
        (1.., _) => Mark::State(Frozen).worded(t.backfills.paused),
        (_, false) => Mark::State(Running).badge(t, None),
        (_, true) => Mark::most_urgent(&counts(operation)).badge(t, None),
    }
}
