//! The list of tasks.

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use rota_service::TaskRow;

use crate::app::App;
use crate::catalog::Catalog;
use crate::pages::grid::dates_up_to;
use crate::pages::scope::Scope;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    DataTable, EmptyState, Heading, Link, Mark, Page, Pager, Panel, Section, Soft, StateBadge,
    TaskLink, Timestamp,
};
use crate::visit::Visit;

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
        true => view! { <EmptyState title=t.task.none hint=t.task.none_hint/> }.into_any(),
        false => view! {
            <DataTable headings=headings rows=found.rows.iter().map(|task| row(t, task)).collect()/>
        }
        .into_any(),
    };
    let pager = view! {
        <Pager t=t page=scope.page size=ROWS total=found.total href={|page| scope.on_page(page)}/>
    };
    let search = scope.search(t, ());
    let trouble = scope.trouble_choice(t);
    let content = view! {
        <Heading title=t.nav.tasks note=found.total.to_string()>{search}{trouble}</Heading>
        <Panel id="tasks">{body}{pager}</Panel>
    };
    let page = Page::new(t.nav.tasks, content);
    Ok(page.within(Section::Tasks).live().show(&visit).into_response())
}

fn row(t: &Catalog, row: &TaskRow) -> (String, Vec<AnyView>) {
    let next = match &row.next {
        _ if row.frozen => {
            view! { <StateBadge t=t mark=Mark::State(rota_core::State::Frozen)/> }.into_any()
        }
        Some(next) => view! { <Timestamp at=*next/> }.into_any(),
        None => view! { <Soft text={if row.manual { t.task.manual } else { t.task.ended }}/> }
            .into_any(),
    };
    let cells = vec![
        view! { <TaskLink task=&row.name title=row.title.as_deref() href=paths::task(&row.name)/> }
            .into_any(),
        super::strip(t, row),
        next,
        row.source.clone().into_any(),
        row.owner.clone().into_any(),
        view! { <Link text=t.graph.title href=paths::graph(&row.name, None)/> }.into_any(),
    ];
    (row.name.clone(), cells)
}
