//! Pausing, resuming and cancelling a backfill, each with its preview.

use axum::extract::{Path, State};
use axum::response::{Html, Redirect};
use rota_service::BackfillAction::{self, Cancel, Pause, Resume};

use crate::problem::{Problem, Result};
use crate::ui::{self, Page, Section, cells, form, format};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

fn named(name: &str) -> Result<BackfillAction> {
    [Pause, Resume, Cancel].into_iter().find(|action| action.to_string() == name).ok_or(Problem::NoPage)
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    Path((id, name)): Path<(i64, String)>,
) -> Result<Html<String>> {
    let (t, words, action) = (visit.t, &visit.t.backfills, named(&name)?);
    let change = app.service.steer_backfill(visit.caller(), id, action, true).await?;
    let rows = change.tasks.iter().map(|steered| {
        let name = ui::task_link(&steered.task, None, paths::task(&steered.task));
        (steered.task.clone(), cells![name, format::dates(steered.from, steered.to), steered.count])
    });
    let table = ui::table(&[t.terms.task, words.dates, t.nav.instances], rows.collect());
    let more = (change.more > 0).then(|| ui::footer((t.terms.more)(change.more)));
    let table = (change.changed > 0)
        .then(|| ui::card("touched", (t.action.changes)(change.changed), (), (table, more)));
    let confirm = match change.changed {
        0 => ui::span("", t.action.nothing),
        _ => {
            form::submit((words.steer)(action), if action == Cancel { "danger" } else { "primary" })
        }
    };
    let back = ui::button(t.action.back, paths::action(id), false);
    let form = form::post(
        &visit,
        "row confirm",
        format!("{}/{action}", paths::action(id)),
        (confirm, back),
    );
    let title = (words.steer_title)(action, id);
    let heading = (
        ui::heading(Vec::new(), &title, (), ()),
        ui::about(None, Some((words.steer_meaning)(action))),
    );
    Ok(Page::new(title, ui::block("narrow", (heading, table, form)))
        .within(Section::Backfills)
        .show(&visit))
}

pub async fn carry_out(
    State(app): State<App>,
    Path((id, name)): Path<(i64, String)>,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Redirect> {
    app.service.steer_backfill(visit.caller(), id, named(&name)?, false).await?;
    Ok(Redirect::to(&paths::action(id)))
}
