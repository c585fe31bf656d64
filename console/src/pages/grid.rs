//! Tasks by business date.

use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use chrono::{Datelike, Days, NaiveDate};
use leptos::prelude::*;
use rota_core::YEARS;
use rota_service::{Slots, TaskRow};

use super::instances::Filter;
use super::scope::Scope;
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: usize = 50;
const DAYS: u64 = 28;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (scope, last) = match Scope::read(&app, &visit, Section::Grid, query).await? {
        Ok(found) => found,
        Err(instead) => return Ok(instead),
    };
    let (t, dates, rows) = (visit.t, dates_up_to(last, DAYS), (scope.page * ROWS, ROWS));
    let found = app
        .service
        .task_rows(visit.caller(), scope.pattern(), dates.clone(), scope.trouble, rows)
        .await?;
    let day = |(place, &date): (usize, &NaiveDate)| {
        let (href, hint) = (scope.at(paths::OVERVIEW, date), (t.terms.day)(date));
        let above = if place == 0 || date.day() == 1 {
            (t.task.month)(date)
        } else {
            (t.task.weekday)(date)
        };
        let class = if date.weekday().number_from_monday() > 5 { "weekend" } else { "" };
        view! { <th class=class><a href=href title=hint>{ui::small(above)}{date.day()}</a></th> }
            .into_any()
    };
    let head = view! { <thead><tr><th>{t.terms.task}</th>{dates.iter().enumerate().map(day).collect_view()}</tr></thead> };
    let rows = found.rows.iter().map(|task| row(t, task)).collect_view();
    let body = match found.rows.is_empty() {
        true => ui::blank(t.task.none, t.task.none_hint, ()),
        false => ui::block(
            "wide-scroll",
            view! { <table class="grid">{head.into_any()}<tbody>{rows}</tbody></table> },
        ),
    };
    let pager = ui::pager(t, (scope.page, ROWS), found.total, |page| scope.on_page(page));
    let legend = ui::block("legend far", Mark::BY_URGENCY.map(|mark| mark.badge(t, None)));
    let header = view! { <header>{scope.trouble_choice(t)}{legend}</header> }.into_any();
    let range = ui::soft(ui::format::dates(dates[0], last));
    let heading = ui::heading(Vec::new(), t.nav.grid, range, scope.controls(t, last, 7));
    let page = Page::new(t.nav.grid, (heading, ui::panel("grid", (header, body, pager))));
    Ok(page.within(Section::Grid).live().show(&visit).into_response())
}

pub fn dates_up_to(last: NaiveDate, days: u64) -> Vec<NaiveDate> {
    let dates = (last - Days::new(days - 1)).iter_days().take(days as usize);
    dates.filter(|date| YEARS.contains(&date.year())).collect()
}

fn row(t: &Catalog, row: &TaskRow) -> AnyView {
    let cells =
        row.days.iter().map(|day| view! { <td>{cell(t, &row.name, day.as_ref())}</td> }.into_any());
    let name = ui::task_link(&row.name, row.title.as_deref(), paths::task(&row.name));
    view! { <tr data-id=row.name.clone()><th scope="row">{name}</th>{cells.collect_view()}</tr> }
        .into_any()
}

/// A date's most urgent state. Tab skips it, since a page has over a thousand.
pub fn cell(t: &Catalog, task: &str, day: Option<&Slots>) -> AnyView {
    let Some(day) = day.filter(|day| !day.counts.states.is_empty()) else {
        return ui::span("cell none", ());
    };
    let (mark, hint) =
        (Mark::most_urgent(&day.counts), format!("{}: {}", day.from, Mark::summary(t, day)));
    let class = format!("cell {}{}", mark.class(), if day.count > 1 { " several" } else { "" });
    view! { <a class=class href=href(task, day) title=hint tabindex="-1">{mark.icon()}</a> }
        .into_any()
}

/// The instance, or the list of them.
pub fn href(task: &str, slots: &Slots) -> String {
    match slots.count {
        1 if !slots.counts.states.is_empty() => paths::instance(task, &slots.first),
        _ => Filter::task(task).dates(Some(slots.from), Some(slots.to)).href(),
    }
}
