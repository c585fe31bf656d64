//! One task, and the list of them.

mod definition;
mod lineage;
pub mod list;
mod trend;

use axum::extract::{Path, Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_core::CrossCycle;
use rota_service::{PageRequest, Role, TaskDetail};
use serde::Deserialize;

pub use self::definition::diff_lines;
use super::action::{Action, Target};
use super::grid;
use super::instances::Filter;
use crate::App;
use crate::catalog::Catalog;
use crate::paths::{self, TaskPath};
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, format};
use crate::visit::Visit;

const VERSION_ROWS: u32 = 10;

#[derive(Deserialize)]
pub struct Choice {
    /// Of the definition. Without one the page follows the latest.
    version: Option<i32>,
    /// A cursor into the versions.
    older: Option<String>,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(path): Path<TaskPath>,
    Query(choice): Query<Choice>,
) -> Result<Html<String>> {
    let (t, caller, service) = (visit.t, visit.caller(), &app.service);
    let task = service.task(caller, path.task()?).await?;
    let lineage = service.task_lineage(caller, path.task()?).await?;
    let page = PageRequest { cursor: choice.older, limit: Some(VERSION_ROWS) };
    let versions = service.versions(caller, &task.address, &page).await?;
    let chosen = choice.version.or(versions.items.first().map(|latest| latest.version)).unwrap_or(1);
    let shown = service.version(caller, &task.address, chosen).await?;
    let diff = match chosen {
        1 => None,
        _ => Some(service.diff(caller, &task.address, None, Some(chosen)).await?),
    };

    let notices = (
        task.row.removed.then(|| ui::notice(Mark::NoInstance, &t.why.removed, None)),
        task.row
            .frozen
            .then(|| ui::notice(Mark::State(rota_core::State::Frozen), &t.task.frozen, None)),
        lineage::unread(t, &lineage),
    );
    let main = (
        (!task.row.removed).then(|| lineage::cards(t, &lineage)),
        trend::card(t, &task),
        definition::card(t, &shown),
        diff.map(|diff| definition::changes(t, &diff)),
    );
    let versions = definition::versions(t, &task.row.name, &versions, &page, chosen);
    let side = (recent(t, &task), coming(t, &task), versions);
    let columns = ui::block("columns", (ui::block("", main), ui::block("", side)));
    let about = ui::about(task.row.title.as_deref(), task.description.as_deref());
    let body = (heading(&visit, &task), about, facts(t, &task), notices, columns);
    let page = Page::new(format::split_name(&task.row.name).1, body);
    Ok(page.within(Section::Tasks).live().show(&visit))
}

fn heading(visit: &Visit, task: &TaskDetail) -> AnyView {
    let (t, name, frozen) = (visit.t, &task.row.name, task.row.frozen);
    let (project, short) = format::split_name(name);
    let crumbs = vec![
        ui::link(t.nav.tasks, paths::TASKS.into()),
        ui::link(project, paths::tasks_of(project)),
    ];
    let (action, text) =
        if frozen { (Action::Unfreeze, t.task.unfreeze) } else { (Action::Freeze, t.task.freeze) };
    let actions = task.may_operate.then(|| {
        let href = Target::task(name).back(&paths::task(name)).href(action);
        let class = if frozen { "button primary" } else { "button" };
        let backfill = ui::button(
            (t.action.name)(Action::Backfill),
            Target::task(name).href(Action::Backfill),
            false,
        );
        view! { {backfill}<a id=action.to_string() class=class href=href>{text}</a> }.into_any()
    });
    let may_edit = !task.row.removed && visit.caller().role_on(name) >= Some(Role::Developer);
    let links = (
        may_edit.then(|| {
            ui::button(t.author.edit, paths::editor(project, task.address.kind, short), false)
        }),
        ui::button(t.graph.title, paths::graph(name, None), false),
        ui::button(t.nav.instances, Filter::task(name).dates(None, None).href(), false),
    );
    let badge = frozen.then(|| Mark::State(rota_core::State::Frozen).badge(t, None));
    ui::heading(crumbs, short, badge, (links, actions))
}

fn facts(t: &Catalog, task: &TaskDetail) -> AnyView {
    let (spec, words) = (&task.spec, &t.instance);
    let text = |value: Option<String>| value.map(IntoAny::into_any);
    let secs = |secs: u32| (t.terms.elapsed)(chrono::TimeDelta::seconds(secs.into()));
    let mode = Some(spec.cross_cycle).filter(|&mode| mode != CrossCycle::None);
    ui::facts(vec![
        (words.source, task.row.source.as_ref().map(|source| ui::link(source, paths::source(source)))),
        (words.owner, text(task.row.owner.clone())),
        (t.task.zone, text(Some(spec.zone.name().into()))),
        (words.priority, text(Some(spec.priority.to_string()))),
        (words.deadline, text(spec.deadline.map(|time| time.format("%H:%M").to_string()))),
        (t.task.retries, text(Some(spec.retry.times.to_string()))),
        (t.task.timeout, text(spec.timeout_secs.map(secs))),
        (t.list.from, text(spec.start.map(|date| date.to_string()))),
        (t.task.end, text(spec.end.map(|date| date.to_string()))),
        (words.cross_cycle, text(mode.map(|mode| (words.cross_cycle_mode)(mode).into()))),
    ])
}

fn recent(t: &Catalog, task: &TaskDetail) -> AnyView {
    let range = task
        .dates
        .first()
        .zip(task.dates.last())
        .map(|(&from, &to)| ui::soft(format::dates(from, to)));
    ui::card("recent", t.task.recent, range, ui::block("padded", strip(t, &task.row)))
}

fn strip(t: &Catalog, row: &rota_service::TaskRow) -> AnyView {
    ui::block(
        "strip",
        row.days.iter().map(|day| grid::cell(t, &row.name, day.as_ref())).collect_view(),
    )
}

fn coming(t: &Catalog, task: &TaskDetail) -> AnyView {
    let items = task.coming.iter().map(|(at, bizdate)| {
        view! { <li>{ui::time(at)}<span class="soft" title=t.terms.bizdate>{(t.task.for_date)(*bizdate)}</span></li> }.into_any()
    });
    let none = if task.row.manual { t.task.manual_hint } else { t.task.no_slots };
    ui::card("coming", t.task.coming, (), ui::list(items.collect(), none))
}
