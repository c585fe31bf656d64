//! The catalog of indicators.

pub mod detail;
mod lineage;

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_core::State as Ran;
use rota_service::{FreshnessState, IndicatorEntry, IndicatorKind, IndicatorSearch, PageRequest};
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::pages::explore::View;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, cells, form};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: u32 = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    q: String,
    project: String,
    kind: String,
    cursor: Option<String>,
}

impl Search {
    fn href(&self, cursor: Option<&str>) -> String {
        let pairs = [("q", &*self.q), ("project", &self.project), ("kind", &self.kind)];
        let pairs = pairs.into_iter().chain(cursor.map(|cursor| ("cursor", cursor)));
        paths::with_query(paths::INDICATORS, pairs.filter(|(_, value)| !value.is_empty()))
    }
}

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(search): Query<Search>,
) -> Result<Html<String>> {
    let (t, words, caller) = (visit.t, &visit.t.indicators, visit.caller());
    let wanted = IndicatorSearch {
        words: search.q.clone(),
        project: Some(search.project.clone()).filter(|name| !name.is_empty()),
        kind: search.kind.parse().ok(),
        define: Some(words.define),
    };
    let page = PageRequest { cursor: search.cursor.clone(), limit: Some(ROWS) };
    let found = app.service.indicators(caller, wanted, page).await?;
    let projects = app.service.projects_with_indicators(caller).await?;

    let headings =
        [words.indicator, words.kind, words.definition, t.instance.owner, words.freshness, ""];
    let body = match (projects.is_empty(), found.items.is_empty()) {
        (true, _) => ui::blank(words.none, words.none_hint, ()),
        (_, true) => ui::blank(
            words.no_match,
            words.no_match_hint,
            ui::button(t.list.clear, paths::INDICATORS.into(), false),
        ),
        _ => ui::table(&headings, found.items.iter().map(|entry| row(t, entry)).collect()),
    };
    let pager = ui::onward(t, search.cursor.is_none(), found.next.as_deref(), |at| search.href(at));
    let any = |text: &str| [(String::new(), text.to_owned())].into_iter();
    let projects = projects.iter().map(|project| (project.to_string(), project.to_string()));
    let kinds =
        IndicatorKind::ALL.map(|kind| (kind.to_string(), (words.kind_name)(kind).to_owned()));
    let words_field = view! {
        <input type="search" name="q" value=search.q.clone() placeholder=words.search_hint aria-label=words.search_hint data-key="/"/>
    };
    let controls = (
        words_field.into_any(),
        form::bare_select(
            "project",
            words.project,
            any(words.all_projects).chain(projects),
            &search.project,
        ),
        form::bare_select("kind", words.kind, any(words.all_kinds).chain(kinds), &search.kind),
        form::submit(t.list.apply, ""),
    );
    let controls = form::get("filters", "filters", paths::INDICATORS.into(), controls);
    let body = (
        ui::heading(Vec::new(), words.title, (), controls),
        ui::panel("indicators", (body, pager)),
    );
    Ok(Page::new(words.title, body).within(Section::Indicators).live().show(&visit))
}

fn row(t: &Catalog, entry: &IndicatorEntry) -> (String, Vec<AnyView>) {
    let (words, name) = (&t.indicators, format!("{}/{}", entry.project, entry.name));
    let through = entry.freshness.latest.map(|date| ui::small((words.through)(date)));
    let cells = cells![
        ui::task_link(&name, entry.title.as_deref(), paths::indicator(&name)),
        ui::tag((words.kind_name)(entry.kind)),
        ui::block("meaning", (words.define)(&entry.meaning, &entry.by)),
        entry.owner.clone(),
        (freshness(t, entry), through),
        ui::link(t.explorer.open, View::of(entry).href()),
    ];
    (name, cells)
}

fn freshness(t: &Catalog, entry: &IndicatorEntry) -> AnyView {
    let mark = match entry.freshness.state {
        FreshnessState::Fresh => Mark::State(Ran::Success),
        FreshnessState::Behind | FreshnessState::HasGaps => Mark::State(Ran::Waiting),
        FreshnessState::Broken => Mark::State(Ran::Failed),
        FreshnessState::Stale => Mark::Stale,
        FreshnessState::NotComputed | FreshnessState::Untracked => Mark::NoInstance,
    };
    mark.worded((t.indicators.freshness_name)(entry.freshness.state))
}
