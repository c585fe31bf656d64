//! The list of tasks.

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use rota_service::TaskRow;

use crate::catalog::Catalog;
use crate::pages::grid::dates_up_to;
use crate::pages::scope::Scope;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, cells};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: usize = 50;
const DAYS: u64 = 7;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (scope, date) = match Scope::read(&app, &visit, Section::Tasks, query).await? {
        Ok(found) => found,
        Err(instead) => return Ok(instead),
    };
    let (t, dates, rows) = (visit.t, dates_up_to(date, DAYS), (scope.page * ROWS, ROWS));
    let found =
        app.service.task_rows(visit.caller(), scope.pattern(), dates, scope.trouble, rows).await?;
    let headings =
        [t.terms.task, t.task.week, t.task.next, t.instance.source, t.instance.owner, ""];
    let body = match found.rows.is_empty() {
        true => ui::blank(t.task.none, t.task.none_hint, ()),
        false => ui::table(&headings, found.rows.iter().map(|task| row(t, task)).collect()),
    };
    let pager = ui::pager(t, (scope.page, ROWS), found.total, |page| scope.on_page(page));
    let controls = (scope.search(t, ()), scope.trouble_choice(t));
    let heading = ui::heading(Vec::new(), t.nav.tasks, ui::soft(found.total.to_string()), controls);
    let page = Page::new(t.nav.tasks, (heading, ui::panel("tasks", (body, pager))));
    Ok(page.within(Section::Tasks).live().show(&visit).into_response())
}

fn row(t: &Catalog, row: &TaskRow) -> (String, Vec<AnyView>) {
    let next = match &row.next {
        _ if row.frozen => Mark::State(rota_core::State::Frozen).badge(t, None),
        Some(next) => ui::time(next),
        None => ui::soft(if row.manual { t.task.manual } else { t.task.ended }),
    };
    let cells = cells![
        ui::task_link(&row.name, row.title.as_deref(), paths::task(&row.name)),
        super::strip(t, row),
        next,
        row.source.clone(),
        row.owner.clone(),
        ui::link(t.graph.title, paths::graph(&row.name, None)),
    ];
    (row.name.clone(), cells)
}
