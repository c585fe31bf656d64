//! The projects that a visitor may edit, and beginning a new one.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use rota_core::check_name;
use rota_service::{Address, PageRequest, Role};
use serde_json::json;

use super::{Typed, editor_path, name_field, project_name, short_source, sources};
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Page, Section, cells};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

pub async fn list(State(app): State<App>, visit: Visit) -> Result<Html<String>> {
    page(&app, &visit, &Typed::default(), None).await
}

/// It is only a draft of the settings until that is published.
pub async fn begin(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    if let Err(error) = check_name(typed.get("name")) {
        let page = page(&app, &visit, &typed, Some(&error.to_string())).await?;
        return Ok((StatusCode::BAD_REQUEST, page).into_response());
    }
    let project = project_name(Path((typed.get("tenant").into(), typed.get("name").into())))?;
    if !app.service.workspace(visit.caller(), &project).await?.definitions.is_empty() {
        return Ok(Redirect::to(&paths::project(project.as_str())).into_response());
    }
    let mut settings = json!({
        "defaults": { "schedule": { "every": "day", "at": "02:00" }, "derive_edges": true },
    });
    if let [only] = &sources(&app, &visit, &project).await?[..] {
        settings["defaults"]["source"] = short_source(&only.name).into();
    }
    let address = Address::settings(project);
    app.service.save_draft(visit.caller(), &address, None, &settings).await?;
    Ok(Redirect::to(&editor_path(&address)).into_response())
}

async fn page(
    app: &App,
    visit: &Visit,
    typed: &Typed,
    error: Option<&str>,
) -> Result<Html<String>> {
    let (t, words, caller) = (visit.t, &visit.t.author, visit.caller());
    let projects = app.service.authored_projects(caller).await?;
    let row = |(name, &drafts): (&String, &usize)| {
        let drafts =
            (drafts > 0).then(|| ui::link((words.draft_count)(drafts), paths::publish(name)));
        let tasks = ui::link(t.nav.tasks, paths::tasks_of(name));
        (name.clone(), cells![ui::row_link(name, paths::project(name), ()), drafts, tasks])
    };
    let list = match projects.is_empty() {
        true => ui::blank(words.no_projects, words.no_projects_hint, ()),
        false => ui::table(&[words.project, words.drafts, ""], projects.iter().map(row).collect()),
    };
    let tenants =
        app.service.tenants(caller, &PageRequest { cursor: None, limit: Some(1000) }).await?;
    let tenants =
        tenants.items.into_iter().filter(|tenant| caller.role_on(&tenant.name) >= Some(Role::Developer));
    let tenants: Vec<_> = tenants.map(|tenant| (tenant.name.clone(), tenant.name)).collect();
    let new = (!tenants.is_empty()).then(|| {
        let fields = (
            field(t.sources.tenant, "tenant").select(tenants, typed.get("tenant")),
            name_field(t, typed.get("name"), error),
            form::submit(words.begin, "primary"),
        );
        ui::card(
            "new",
            words.new_project,
            (),
            form::post(visit, "starter", paths::PROJECTS.into(), fields),
        )
    });
    let heading = ui::heading(Vec::new(), words.projects, (), ());
    let list = (!projects.is_empty() || new.is_none()).then(|| ui::panel("projects", list));
    let body = ui::block("narrow", (heading, list, new));
    Ok(Page::new(words.projects, body).within(Section::Projects).show(visit))
}
