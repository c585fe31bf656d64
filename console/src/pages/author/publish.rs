//! The plan of some drafts, and publishing them.

use std::collections::BTreeSet;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use leptos::prelude::*;
use rota_service::{ChangeKind, DefinitionId, Error, Plan, Release, Workspace};

use super::{
    ProjectPath, Shape, Typed, crumbs, display_name, plan, problem_row, project_name, row,
};
use crate::problem::Result;
use crate::ui::{self, Page, Section, form};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

/// More than this many go to the backfill form as a pattern.
const MAX_NAMED_TASKS: usize = 30;

fn label((kind, name): &DefinitionId) -> String {
    format!("{kind}/{name}")
}

/// One definition with what it rests on, or those that are ticked, or else all.
fn chosen(workspace: &Workspace, typed: &Typed) -> BTreeSet<DefinitionId> {
    let only = typed.get("only").split_once('/');
    if let Some(id) = only.and_then(|(kind, name)| Some((kind.parse().ok()?, name.to_owned()))) {
        return workspace.drafts_under(&id);
    }
    let is_ticked = |id: &&DefinitionId| {
        typed.sent("ticked").is_none() || typed.all("draft").contains(&label(id))
    };
    workspace.drafts().map(|(id, _)| id).filter(is_ticked).cloned().collect()
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    path: ProjectPath,
    Query(query): Query<Typed>,
) -> Result<Html<String>> {
    let workspace = app.service.workspace(visit.caller(), &project_name(path)?).await?;
    let release = Release { workspace: &workspace, drafts: &chosen(&workspace, &query) };
    page(&app, &visit, release, None).await
}

pub async fn carry_out(
    State(app): State<App>,
    path: ProjectPath,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let (caller, project) = (visit.caller(), project_name(path)?);
    let workspace = app.service.workspace(caller, &project).await?;
    let release = Release { workspace: &workspace, drafts: &chosen(&workspace, &typed) };
    // As when the form is sent twice.
    if release.drafts.is_empty() {
        return Ok(Redirect::to(&paths::project(project.as_str())).into_response());
    }
    match app.service.publish_drafts(caller, release, typed.get("fingerprint")).await {
        Ok(plan) => {
            let done =
                [("published", plan.revision.to_string()), ("tasks", new_tasks(&workspace, &plan))];
            Ok(Redirect::to(&paths::with_query(&paths::project(project.as_str()), done))
                .into_response())
        }
        Err(Error::Outdated(_) | Error::Invalid(_)) => {
            let notice = ui::errors([visit.t.author.plan_outdated.to_owned()]);
            let now = app.service.workspace(caller, &project).await?;
            let release = Release { workspace: &now, drafts: &chosen(&now, &typed) };
            Ok((StatusCode::CONFLICT, page(&app, &visit, release, Some(notice)).await?)
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

/// Those that the publication added or edited, as the backfill form takes them.
fn new_tasks(workspace: &Workspace, plan: &Plan) -> String {
    let edited = plan
        .changes
        .iter()
        .filter(|change| matches!(change.change, ChangeKind::Added | ChangeKind::Changed));
    let tasks = edited.filter(|change| {
        let document = workspace.document(change.kind, &change.name);
        match Shape::of(change.kind, document) {
            Shape::Settings | Shape::Table | Shape::Atomic | Shape::Reported | Shape::External => {
                false
            }
            Shape::Model => {
                document["store"].as_str().is_some_and(|store| store.eq_ignore_ascii_case("table"))
            }
            _ => true,
        }
    });
    let tasks: Vec<String> = tasks.map(|change| format!("{}/{}", plan.project, change.name)).collect();
    if tasks.len() > MAX_NAMED_TASKS { format!("{}/*", plan.project) } else { tasks.join("\n") }
}

async fn page(
    app: &App,
    visit: &Visit,
    release: Release<'_>,
    notice: Option<AnyView>,
) -> Result<Html<String>> {
    let (t, words, workspace) = (visit.t, &visit.t.author, release.workspace);
    let (project, overtaken) = (&workspace.project, release.overtaken());
    let back = || ui::button(words.back, paths::project(project.as_str()), false);
    let outcome = if release.drafts.is_empty() {
        ui::panel(
            "plan",
            ui::blank(words.nothing_to_publish, words.nothing_to_publish_hint, back()),
        )
    } else if !overtaken.is_empty() {
        let link = |(kind, name): &DefinitionId| {
            row(ui::link(
                display_name(t, *kind, name),
                paths::editor(project.as_str(), *kind, name),
            ))
        };
        let list = ui::list(overtaken.iter().map(link).collect(), "");
        ui::card("problems", words.overtaken.title, ui::soft(words.overtaken_hint), list)
    } else {
        match app.service.plan_drafts(visit.caller(), release).await {
            Ok(plan) => {
                let drafts = release.drafts.iter().map(|id| form::hidden("draft", label(id)));
                let hidden = (
                    form::hidden("ticked", "true"),
                    form::hidden("fingerprint", release.fingerprint()),
                );
                let buttons =
                    (form::submit(words.publish, "primary"), back(), hidden, drafts.collect_view());
                let confirm =
                    form::post(visit, "confirm row", paths::publish(project.as_str()), buttons);
                (plan::cards(t, workspace, &plan), confirm).into_any()
            }
            Err(Error::Invalid(problems)) => {
                let rows = problems.iter().map(|problem| problem_row(t, project, problem)).collect();
                ui::card("problems", words.cannot_publish, (), ui::list(rows, ""))
            }
            Err(error @ Error::Forbidden(_)) => ui::errors([error.to_string()]),
            Err(error) => return Err(error.into()),
        }
    };
    let heading = ui::heading(crumbs(t, project), words.review, (), ());
    let body = ui::block("narrow", (heading, notice, ticks(visit, release), outcome));
    Ok(Page::new(words.review, body).within(Section::Projects).show(visit))
}

fn ticks(visit: &Visit, Release { workspace, drafts }: Release) -> Option<AnyView> {
    let (t, words) = (visit.t, &visit.t.author);
    let tick = |(id, draft): (&DefinitionId, &rota_service::Draft)| {
        let input = view! { <input type="checkbox" name="draft" value=label(id) checked=drafts.contains(id)/> };
        let about = (
            display_name(t, id.0, &id.1),
            ui::small((words.shape)(Shape::of(id.0, &draft.document))),
        );
        view! { <label class="check">{input.into_any()}{ui::span("", about)}</label> }.into_any()
    };
    let ticks: Vec<AnyView> = workspace.drafts().map(tick).collect();
    (ticks.len() > 1 || ticks.len() > drafts.len()).then(|| {
        let fields = (
            ui::block("ticks", ticks),
            form::hidden("ticked", "true"),
            ui::block("", form::submit(words.plan_ticked, "")),
        );
        let form = form::get(
            "ticked-drafts",
            "padded",
            paths::publish(workspace.project.as_str()),
            fields,
        );
        ui::card("drafts", words.drafts, ui::soft(words.drafts_hint), form)
    })
}
