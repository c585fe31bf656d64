//! The home page: whether the data will be on time, what is in the way, and what clears it.

mod progress;
mod trouble;
mod verdict;

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use chrono::NaiveDate;
use leptos::prelude::*;
use rota_core::State::{Running, Waiting};
use rota_service::{
    DayProgress, Forecast, InstanceView, PageRequest, RootCause, RootFailures, Select, SourceLoad,
};

pub use self::trouble::deadline;
use super::scope::Scope;
use super::setup::sources;
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{self, Page, Section, format};
use crate::visit::Visit;
use crate::{App, paths};

const DEADLINE_ROWS: usize = 6;
const RUNNING_ROWS: u32 = 6;
const SOURCE_ROWS: usize = 6;

struct Night {
    scope: Scope,
    date: NaiveDate,
    progress: DayProgress,
    /// `None` while a large installation's is being made.
    forecast: Option<Forecast>,
    /// Of every date, unless one was asked for. So is `stale`.
    failures: RootFailures,
    /// What else needs an operator, such as slots without an instance.
    holds: Vec<RootCause>,
    stale: usize,
    sources: Vec<SourceLoad>,
    running: Vec<InstanceView>,
}

impl Night {
    async fn load(app: &App, visit: &Visit, scope: Scope, date: NaiveDate) -> Result<Self> {
        let (service, caller) = (&app.service, visit.caller());
        let only = |state, date| Select { states: vec![state], ..scope.select(date) };
        let first = |limit| PageRequest { cursor: None, limit: Some(limit) };
        let running_page = first(RUNNING_ROWS);
        let (progress, forecast, failures, stale, sources, running) = tokio::try_join!(
            service.day_progress(caller, scope.pattern(), date),
            service.forecast_if_ready(caller, scope.select(Some(date)), DEADLINE_ROWS),
            service.root_failures(caller, scope.select(scope.date)),
            service.count_stale(caller, scope.select(scope.date)),
            service.source_loads(caller),
            service.instances(caller, only(Running, None), false, &running_page),
        )?;
        let mut holds: Vec<RootCause> = Vec::new();
        if forecast.as_ref().is_some_and(|forecast| forecast.without_end > 0) && failures.items.is_empty() {
            let found = service.why(caller, only(Waiting, Some(date)), &first(100)).await?.items;
            for root in found.into_iter().flat_map(|why| why.causes) {
                if root.needs_operator && holds.iter().all(|held| held.cause != root.cause) {
                    holds.push(root);
                }
            }
        }
        let running = running.items;
        Ok(Self { scope, date, progress, forecast, failures, holds, stale, sources, running })
    }
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (scope, date) = match Scope::read(&app, &visit, Section::Overview, query).await? {
        Ok(found) => found,
        Err(instead) => return Ok(instead),
    };
    let (t, night) = (visit.t, Night::load(&app, &visit, scope, date).await?);
    let controls = night.scope.controls(t, date, 1);
    let heading = ui::heading(Vec::new(), t.nav.overview, ui::soft((t.terms.day)(date)), controls);
    let main = (trouble::roots(t, &night), trouble::stale(t, &night), progress::card(t, &night));
    let side = (trouble::deadlines(t, &night), loads(t, &night), running(t, &night));
    let columns = ui::block("columns", (ui::block("", main), ui::block("", side)));
    let page = Page::new(t.nav.overview, (heading, verdict::banner(t, &night), columns));
    Ok(page.within(Section::Overview).live().show(&visit).into_response())
}

/// While a page has one, its script fetches it again every few seconds.
fn pending(t: &Catalog) -> AnyView {
    ui::footer(ui::span("pending", t.overview.pending))
}

fn loads(t: &Catalog, night: &Night) -> AnyView {
    let mut loads: Vec<_> = night.sources.iter().collect();
    loads.sort_by_key(|load| std::cmp::Reverse((load.down.is_some(), load.queued, load.running)));
    let items = loads.iter().take(SOURCE_ROWS).map(|load| {
        let name = ui::link(load.name.to_string(), paths::source(load.name.as_str()));
        view! { <li class="load">{name}{sources::load(t, load)}</li> }.into_any()
    });
    let all = (loads.len() > SOURCE_ROWS)
        .then(|| ui::span("far", ui::link(t.list.see_all, paths::SOURCES.into())));
    ui::card("sources", t.nav.sources, all, ui::list(items.collect(), t.sources.none))
}

fn running(t: &Catalog, night: &Night) -> Option<AnyView> {
    let items = night.running.iter().map(|instance| {
        let name = ui::task_link(
            &instance.task,
            Some(&instance.bizdate.to_string()),
            paths::instance(&instance.task, &instance.scheduled),
        );
        let elapsed = instance.started.map(|at| (t.terms.elapsed)(format::elapsed(at, None)));
        view! { <li>{name}{ui::span("number", elapsed)}</li> }.into_any()
    });
    let all = night.scope.filter(None).marked(Some(ui::Mark::State(Running))).href();
    let all = ui::span("far", ui::link(t.list.see_all, all));
    (!night.running.is_empty())
        .then(|| ui::card("running", t.overview.running, all, ui::list(items.collect(), "")))
}
