//! Taking a definition away, or naming what is in the way of that.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use leptos::prelude::*;
use rota_service::{Address, Error, Expected, Kind, PublishOptions};

use super::{
    DefinitionPath, Shape, Typed, address, crumbs, display_name, editor_path, owner, plan, row,
};
use crate::problem::{Problem, Result};
use crate::ui::{self, Page, Section, form};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

/// A project cannot be without its settings.
fn removable(path: DefinitionPath) -> Result<Address> {
    Some(address(path)?).filter(|address| address.kind != Kind::Settings).ok_or(Problem::NoPage)
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    path: DefinitionPath,
) -> Result<Html<String>> {
    page(&app, &visit, &removable(path)?, None).await
}

pub async fn carry_out(
    State(app): State<App>,
    path: DefinitionPath,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let (caller, address) = (visit.caller(), removable(path)?);
    let workspace = app.service.workspace(caller, &address.project).await?;
    let done = Redirect::to(&paths::project(address.project.as_str())).into_response();
    // As when the form is sent twice.
    if workspace.get(address.kind, &address.name).is_none_or(|edited| edited.published.is_none()) {
        return Ok(done);
    }
    let expected = Expected::Version(typed.get("version").parse().unwrap_or(0));
    match app
        .service
        .unpublish(caller, &address, PublishOptions { expected, ..<_>::default() })
        .await
    {
        Ok(_) => {
            // It stays as a draft, so that nothing is lost and it can be published again.
            let document = workspace.document(address.kind, &address.name);
            app.service.save_draft(caller, &address, None, document).await?;
            Ok(done)
        }
        Err(Error::Outdated(_) | Error::Invalid(_)) => {
            let notice = ui::errors([visit.t.author.plan_outdated.to_owned()]);
            Ok((StatusCode::CONFLICT, page(&app, &visit, &address, Some(notice)).await?)
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

async fn page(
    app: &App,
    visit: &Visit,
    address: &Address,
    notice: Option<AnyView>,
) -> Result<Html<String>> {
    let (t, words, caller, project) = (visit.t, &visit.t.author, visit.caller(), &address.project);
    let workspace = app.service.workspace(caller, project).await?;
    let version = app.service.definition(caller, address).await?.version;
    let back = ui::button(words.back, editor_path(address), false);
    let dry_run = PublishOptions { dry_run: true, ..PublishOptions::default() };
    let outcome = match app.service.unpublish(caller, address, dry_run).await {
        Ok(plan) => {
            let buttons = (
                form::submit(words.unpublish, "danger"),
                back,
                form::hidden("version", version.to_string()),
            );
            let confirm =
                form::post(visit, "confirm row", editor_path(address) + "/unpublish", buttons);
            (plan::cards(t, &workspace, &plan), confirm).into_any()
        }
        Err(Error::Invalid(problems)) => {
            // A problem elsewhere is a definition that names this one. Its own name the tasks.
            let (mut named, mut rows) = (std::collections::BTreeSet::new(), Vec::new());
            for problem in &problems {
                match owner(&problem.path)
                    .filter(|owner| owner.1 != address.name || owner.0 != address.kind)
                {
                    Some((kind, name, _)) if workspace.get(kind, name).is_some() => {
                        named.extend([(kind, name)])
                    }
                    _ => rows.push(row((t.frame.refusal)(&problem.message))),
                }
            }
            rows.extend(named.into_iter().map(|(kind, name)| {
                let link = ui::link(
                    display_name(t, kind, name),
                    paths::editor(project.as_str(), kind, name),
                );
                row((
                    link,
                    ui::small((words.shape)(Shape::of(kind, workspace.document(kind, name)))),
                ))
            }));
            let card = ui::card(
                "dependants",
                words.in_the_way,
                ui::soft(words.in_the_way_hint),
                ui::list(rows, ""),
            );
            (card, ui::block("", back)).into_any()
        }
        Err(error) => return Err(error.into()),
    };
    let title = (words.unpublish_title)(&address.name);
    let heading = ui::heading(crumbs(t, project), &title, (), ());
    let body = ui::block(
        "narrow",
        (heading, ui::about(None, Some(words.unpublish_hint)), notice, outcome),
    );
    Ok(Page::new(title, body).within(Section::Projects).show(visit))
}
