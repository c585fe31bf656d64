//! How far a backfill or another action has come.

use axum::extract::{Path, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{ActionKind, BackfillAction, Error};

use super::{counts, dates, done, standing, title};
use crate::pages::instances;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, chart};
use crate::visit::Visit;
use crate::{App, paths};

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<i64>,
) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.backfills);
    let progress = app.service.progress(visit.caller(), id, 0).await?;
    let operation = &progress.operation;
    let mut buttons = Vec::new();
    let actions = [BackfillAction::Resume, BackfillAction::Pause, BackfillAction::Cancel];
    for action in
        actions.into_iter().filter(|_| operation.action == ActionKind::Backfill && done(operation) < operation.total)
    {
        match app.service.steer_backfill(visit.caller(), id, action, true).await {
            Ok(change) if change.changed > 0 => {
                let class =
                    if action == BackfillAction::Resume { "button primary" } else { "button" };
                let href = format!("{}/{action}", paths::action(id));
                buttons.push(view! { <a id=action.to_string() class=class href=href>{(words.steer)(action)}</a> }.into_any());
            }
            Ok(_) => {}
            Err(Error::Forbidden(_) | Error::NotFound(_)) => break,
            Err(error) => return Err(error.into()),
        }
    }
    let crumbs = vec![ui::link(t.nav.backfills, paths::BACKFILLS.into())];
    let heading = ui::heading(crumbs, title(t, operation), standing(t, operation), buttons);
    let facts = ui::facts(vec![
        (words.dates, dates(operation).map(IntoAny::into_any)),
        (t.instance.started, Some(ui::time(&operation.at.fixed_offset()))),
        (words.by, Some(operation.actor.clone().into_any())),
        (words.paused, (operation.paused > 0).then(|| operation.paused.into_any())),
    ]);
    let counts = counts(operation);
    let marks = Mark::BY_URGENCY.into_iter().filter(|mark| mark.count(&counts) > 0);
    let badges = ui::block(
        "legend",
        marks.map(|mark| mark.badge(t, Some(mark.count(&counts)))).collect_view(),
    );
    let bar = ui::block("padded", (chart::shares(&counts), badges));
    let bar = ui::card("progress", (words.succeeded)(done(operation), operation.total), (), bar);
    let more = (operation.total - done(operation)).saturating_sub(progress.unfinished.len());
    let unfinished = (!progress.unfinished.is_empty()).then(|| {
        let more = (more > 0).then(|| ui::footer((t.terms.more)(more)));
        ui::card(
            "unfinished",
            words.unfinished,
            (),
            (instances::table(t, &progress.unfinished, None), more),
        )
    });
    let page = Page::new(title(t, operation), (heading, facts, bar, unfinished));
    Ok(page.within(Section::Backfills).live().show(&visit))
}
