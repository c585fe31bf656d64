//! The search for a table.

pub mod detail;
mod graph;

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_protocol::{PageRequest, TableId, TableSummary, TableUser};
use serde::Deserialize;

use crate::app::App;
use crate::catalog::Catalog;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    Block, CursorPager, DataTable, EmptyState, GetForm, Heading, Link, LinkButton, Page, Panel,
    RowLink, SearchBox, Section, Soft, Span, Submit,
};
use crate::visit::Visit;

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
    let search = search.as_str();
    let page = PageRequest { cursor, limit: Some(ROWS) };
    let found = app.service.tables(visit.caller(), search, page).await?;

    let headings =
        [words.table, t.instance.source, words.writers, words.readers, words.latest_date];
    let body = match (found.items.is_empty(), search.trim().is_empty() && is_first) {
        (true, true) => view! { <EmptyState title=words.none hint=words.none_hint/> }.into_any(),
        (true, false) => view! {
            <EmptyState title=words.no_match hint=words.no_match_hint>
                <LinkButton text=t.list.clear href=paths::TABLES/>
            </EmptyState>
        }
        .into_any(),
        (false, _) => view! {
            <DataTable
                headings=headings
                rows=found.items.iter().map(|table| row(t, table)).collect()
            />
        }
        .into_any(),
    };
    let pager = view! {
        <CursorPager
            t=t
            is_first=is_first
            next=found.next.as_deref()
            href={|cursor| {
                let pairs = [("search", search), ("cursor", cursor.unwrap_or_default())];
                paths::with_query(
                    paths::TABLES,
                    pairs.into_iter().filter(|(_, value)| !value.is_empty()),
                )
            }}
        />
    };
    let body = view! {
        <Heading title=words.title>
            <GetForm id="filters" class="filters" action=paths::TABLES>
                <SearchBox name="search" value=search hint=words.search_hint/>
                <Submit text=t.list.apply/>
            </GetForm>
        </Heading>
        <Panel id="tables">{body}{pager}</Panel>
    };
    Ok(Page::new(words.title, body).within(Section::Tables).live().show(&visit))
}

fn row(t: &Catalog, summary: &TableSummary) -> (String, Vec<AnyView>) {
    let href = paths::table(&summary.table);
    let link = view! { <RowLink text=&summary.table.name href=&href/> };
    let cells = vec![
        view! { <Block class="table-name">{link}</Block> }.into_any(),
        source_label(t, &summary.table).into_any(),
        summary.writers.to_string().into_any(),
        summary.readers.to_string().into_any(),
        summary.latest_date.map_or_else(
            || view! { <Soft text="–"/> }.into_any(),
            |date| date.to_string().into_any(),
        ),
    ];
    (href, cells)
}

fn source_label(t: &Catalog, table: &TableId) -> String {
    match table.source {
        Some(_) => table.place(),
        None => format!("{} · {}", table.tenant, t.tables.any_source),
    }
}

pub fn link(table: &TableId) -> AnyView {
    view! {
        <Span class="table-name">
            <Link text=&table.name href=paths::table(table)/>
        </Span>
    }
    .into_any()
}

/// Returns what sets a task apart from a scheduled SQL task of a project without an environment.
fn traits(t: &Catalog, user: &TableUser) -> impl Iterator<Item = String> {
    let words = &t.tables;
    let kinds = [
        (user.generated, words.generated),
        (user.external, words.external),
        (user.manual, words.manual),
    ];
    let kinds = kinds.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned());
    user.environment.as_deref().map(words.environment).into_iter().chain(kinds)
}
