//! One project's definitions, and beginning a new one.

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use leptos::prelude::*;
use rota_core::check_name;
use rota_service::{Address, Edited, Kind, Workspace};

use super::form::text;
use super::{ProjectPath, Shape, Typed, editor_path, name_field, project_name};
use crate::catalog::Catalog;
use crate::pages::action::{Action, Target};
use crate::problem::{Problem, Result};
use crate::ui::form::{self, field};
use crate::ui::{self, Page, Section, cells};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

const ROWS: usize = 100;
/// What a table from the catalog brings along.
const CARRIED: [&str; 3] = ["table", "source", "back"];

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    path: ProjectPath,
    Query(query): Query<Typed>,
) -> Result<Html<String>> {
    let workspace = app.service.workspace(visit.caller(), &project_name(path)?).await?;
    Ok(page(&visit, &workspace, &query, None))
}

pub async fn begin(
    State(app): State<App>,
    path: ProjectPath,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let workspace = app.service.workspace(visit.caller(), &project_name(path)?).await?;
    let shape = typed.get("shape").parse().ok().filter(|shape| Shape::NEW.contains(shape));
    let ((kind, mut document), name) = (shape.ok_or(Problem::NoPage)?.begin(), typed.get("name"));
    let taken = workspace.get(kind, name).map(|_| visit.t.author.name_taken.to_owned());
    if let Some(error) = check_name(name).err().map(|error| error.to_string()).or(taken) {
        let page = page(&visit, &workspace, &typed, Some(&error));
        return Ok((StatusCode::BAD_REQUEST, page).into_response());
    }
    if shape == Some(Shape::Table) && !typed.get("table").is_empty() {
        document["name"] = typed.get("table").into();
    }
    let address = Address { project: workspace.project, kind, name: name.into() };
    app.service.save_draft(visit.caller(), &address, None, &document).await?;
    let next = paths::with_query(&editor_path(&address), typed.kept(&["source", "back"]));
    Ok(Redirect::to(&next).into_response())
}

fn page(visit: &Visit, workspace: &Workspace, typed: &Typed, error: Option<&str>) -> Html<String> {
    let (t, words, project) = (visit.t, &visit.t.author, workspace.project.as_str());
    let drafts = workspace.drafts().count();
    let buttons = (
        ui::button(words.browse, paths::catalog(project), false),
        ui::button(
            (words.kind)(Kind::Settings),
            editor_path(&Address::settings(workspace.project.clone())),
            false,
        ),
        (drafts > 0)
            .then(|| ui::button((words.review_drafts)(drafts), paths::publish(project), true)),
    );
    let crumbs = vec![ui::link(words.projects, paths::PROJECTS.into())];
    let heading = ui::heading(
        crumbs,
        project,
        (workspace.revision == 0).then(|| ui::tag(words.unpublished)),
        buttons,
    );

    let shapes = Shape::NEW.map(|shape| (shape.to_string(), (words.shape)(shape).to_owned()));
    let carried = typed.kept(&CARRIED).into_iter().map(|(name, value)| form::hidden(name, value));
    let fields = (
        field(words.what, "shape").select(shapes.into(), typed.get("shape")),
        name_field(t, typed.get("name"), error),
        form::submit(words.begin, if drafts == 0 { "primary" } else { "" }),
        carried.collect_view(),
    );
    let new = form::post(visit, "starter", paths::project(project), fields);
    let new = ui::card("new", words.new_definition, ui::soft(words.order_hint), new);

    let search = typed.get("search");
    let kinds = [Kind::Models, Kind::Indicators, Kind::Summaries, Kind::Tables, Kind::Tasks];
    let lists: Vec<AnyView> =
        kinds.into_iter().filter_map(|kind| list(t, workspace, kind, search)).collect();
    let filter = (workspace.definitions.len() > ROWS / 10).then(|| {
        let fields =
            (field(words.search, "search").input("search", search), form::submit(t.list.apply, ""));
        form::get("filters", "filters", paths::project(project), fields)
    });
    let body = ui::block("narrow", (heading, published(t, typed), new, filter, lists));
    Page::new(project, body).within(Section::Projects).show(visit)
}

/// After a publication, the way to its first numbers.
fn published(t: &Catalog, query: &Typed) -> Option<AnyView> {
    let (revision, tasks) = (query.get("published").parse().ok()?, query.get("tasks"));
    let backfill = (!tasks.is_empty()).then(|| {
        let href = Target::task(tasks).href(Action::Backfill);
        (
            ui::soft(t.author.backfill_hint),
            ui::button((t.action.name)(Action::Backfill), href, true),
        )
    });
    let body = (ui::span("grow reason", (t.author.published_as)(revision)), backfill);
    Some(
        view! { <div id="published" class="notice row success" role="status">{body}</div> }
            .into_any(),
    )
}

fn list(t: &Catalog, workspace: &Workspace, kind: Kind, search: &str) -> Option<AnyView> {
    let (words, search) = (&t.author, search.to_lowercase());
    let matches = |(name, edited): &(&str, &Edited)| {
        format!("{name} {}", text(&edited.document()["title"])).to_lowercase().contains(&search)
    };
    let mut found: Vec<_> = workspace.of_kind(kind).filter(matches).collect();
    found.sort_by_key(|(_, edited)| edited.draft.is_none());
    let row = |&(name, edited): &(&str, &Edited)| {
        let href = paths::editor(workspace.project.as_str(), kind, name);
        let link = ui::row_link(name, href, text(&edited.document()["title"]));
        let version = edited
            .published
            .as_ref()
            .map(|published| ui::soft(format!("{} · {}", (t.task.version)(published.version), published.author)));
        let shape = (words.shape)(Shape::of(kind, edited.document()));
        (
            format!("{kind}/{name}"),
            cells![link, shape, (edited.draft.as_ref().map(|_| ui::tag(words.draft)), version)],
        )
    };
    let table =
        ui::table(&[t.labels.name.0, words.what, ""], found.iter().take(ROWS).map(row).collect());
    let more = (found.len() > ROWS).then(|| ui::footer((t.terms.more)(found.len() - ROWS)));
    let count = ui::soft(found.len().to_string());
    (!found.is_empty()).then(|| {
        ui::block("definitions", ui::card(kind.into(), (words.kind)(kind), count, (table, more)))
    })
}
