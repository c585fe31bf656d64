//! The search for a table.

pub mod detail;
mod graph;

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{PageRequest, TableId, TableSummary};
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{self, Page, Section, cells, form};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: u32 = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    search: String,
    cursor: Option<String>,
}

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(Search { search, cursor }): Query<Search>,
) -> Result<Html<String>> {
    let (t, words, is_first) = (visit.t, &visit.t.tables, cursor.is_none());
    let page = PageRequest { cursor, limit: Some(ROWS) };
    let found = app.service.tables(visit.caller(), &search, page).await?;

    let headings =
        [words.table, t.instance.source, words.writers, words.readers, words.latest_date];
    let body = match (found.items.is_empty(), search.trim().is_empty() && is_first) {
        (true, true) => ui::blank(words.none, words.none_hint, ()),
        (true, false) => {
            let clear = ui::button(t.list.clear, paths::TABLES.into(), false);
            ui::blank(words.no_match, words.no_match_hint, clear)
        }
        (false, _) => ui::table(&headings, found.items.iter().map(|table| row(t, table)).collect()),
    };
    let pager = ui::onward(t, is_first, found.next.as_deref(), |cursor| {
        let pairs = [("search", search.as_str()), ("cursor", cursor.unwrap_or_default())];
        paths::with_query(paths::TABLES, pairs.into_iter().filter(|(_, value)| !value.is_empty()))
    });
    let field = view! {
        <input type="search" name="search" value=search.clone() placeholder=words.search_hint aria-label=words.search_hint data-key="/"/>
    };
    let controls = (field.into_any(), form::submit(t.list.apply, ""));
    let controls = form::get("filters", "filters", paths::TABLES.into(), controls);
    let body =
        (ui::heading(Vec::new(), words.title, (), controls), ui::panel("tables", (body, pager)));
    Ok(Page::new(words.title, body).within(Section::Tables).live().show(&visit))
}

fn row(t: &Catalog, summary: &TableSummary) -> (String, Vec<AnyView>) {
    let href = paths::table(&summary.table);
    let link = ui::row_link(&summary.table.name, href.clone(), ());
    let cells = cells![
        ui::block("table-name", link),
        place(t, &summary.table),
        summary.writers.to_string(),
        summary.readers.to_string(),
        summary.latest_date.map_or_else(|| ui::soft("–"), |date| date.to_string().into_any()),
    ];
    (href, cells)
}

fn place(t: &Catalog, table: &TableId) -> String {
    match table.source {
        Some(_) => table.place(),
        None => format!("{} · {}", table.tenant, t.tables.any_source),
    }
}

pub fn link(table: &TableId) -> AnyView {
    ui::span("table-name", ui::link(&table.name, paths::table(table)))
}
