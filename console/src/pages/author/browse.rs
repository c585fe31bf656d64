//! A source's live catalog, from which tables are declared.

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{CatalogEntry, CatalogListing, Kind, Workspace};

use super::form::text;
use super::{
    ProjectPath, Shape, Typed, chosen_source, crumbs, name_field, project_name, sample,
    short_source, sources,
};
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Page, Section};
use crate::visit::Visit;
use crate::{App, paths};

/// Where in the catalog the visitor is.
struct Place<'a> {
    project: &'a str,
    path: Vec<String>,
    /// The source, and the wizard to return to.
    carried: Vec<(&'static str, String)>,
}

impl Place<'_> {
    fn pairs(&self, path: &[String]) -> Vec<(&'static str, String)> {
        // An empty part asks for the top, where no `in` would give the source's own catalog.
        let parts = path.iter().cloned().chain(path.is_empty().then(String::new));
        self.carried.iter().cloned().chain(parts.map(|part| ("in", part))).collect()
    }

    fn href(&self, path: &[String], more: Vec<(&'static str, String)>) -> String {
        paths::with_query(&paths::catalog(self.project), self.pairs(path).into_iter().chain(more))
    }
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    path: ProjectPath,
    Query(query): Query<Typed>,
) -> Result<Html<String>> {
    let (t, words, caller, project) =
        (visit.t, &visit.t.author, visit.caller(), project_name(path)?);
    let workspace = app.service.workspace(caller, &project).await?;
    let all = sources(&app, &visit, &project).await?;
    let usual = text(&workspace.settings()["defaults"]["source"]);
    let back =
        query.sent("back").map(|back| ui::button(words.back, paths::local(back).into(), false));
    let show = |controls: Option<AnyView>, body: AnyView| {
        let heading = ui::heading(crumbs(t, &project), words.catalog, (), (controls, back));
        Ok(Page::new(words.catalog, (heading, body)).within(Section::Projects).show(&visit))
    };
    let Some(source) = chosen_source(&project, &all, &[query.get("source"), &usual]) else {
        let way_out = ui::button(t.nav.sources, paths::SOURCES.into(), false);
        return show(
            None,
            ui::panel("catalog", ui::blank(words.no_source, words.no_source_hint, way_out)),
        );
    };
    let home =
        all.iter().find(|listed| listed.name == source.as_str()).and_then(|listed| listed.catalog.clone());
    let path = match query.all("in") {
        [] => home.into_iter().collect(),
        parts => parts.iter().filter(|part| !part.is_empty()).cloned().collect(),
    };
    let (source_name, mut carried) = (short_source(source.as_str()), query.kept(&["back"]));
    let choices = all.iter().map(|source| {
        (short_source(&source.name).into(), format!("{} · {}", short_source(&source.name), source.engine))
    });
    let hidden = carried.iter().map(|(name, value)| form::hidden(name, value)).collect_view();
    let controls = (
        hidden,
        field(t.labels.source.0, "source").select(choices.collect(), source_name),
        form::submit(words.show, ""),
    );
    let controls = form::get("source", "filters", paths::catalog(project.as_str()), controls);
    carried.push(("source", source_name.into()));
    let place = Place { project: project.as_str(), path, carried };

    let table = Some(query.get("table")).filter(|table| !table.is_empty());
    let listing = app.service.browse(caller, &source, &place.path, query.get("search")).await;
    let chosen = match table {
        Some(table) => {
            let rows = app.service.sample_table(caller, &source, table, true).await;
            (declare(&visit, &workspace, &place, table), sample::card(t, &rows)).into_any()
        }
        None => ui::panel("chosen", ui::blank(words.pick_table, words.pick_table_hint, ())),
    };
    let list = ui::block("", names(&visit, &place, &query, &listing));
    show(Some(controls), ui::block("columns browser", (list, ui::block("", chosen))))
}

fn names(
    visit: &Visit,
    place: &Place,
    query: &Typed,
    listing: &rota_service::Result<CatalogListing>,
) -> AnyView {
    let (t, words, path) = (visit.t, &visit.t.author, &place.path);
    let above = (0..=path.len()).map(|depth| {
        let name = depth.checked_sub(1).map_or(words.top, |last| &path[last]);
        ui::link(name, place.href(&path[..depth], Vec::new()))
    });
    let above = view! { <nav class="crumbs">{above.collect_view()}</nav> }.into_any();
    let CatalogListing { level, entries, total } = match listing {
        Ok(listing) => listing,
        Err(error) => return ui::card("catalog", words.catalog, above, sample::failure(t, error)),
    };
    let row = |entry: &CatalogEntry| {
        let href = match &entry.table {
            Some(table) => {
                place.href(path, [query.kept(&["search"]), vec![("table", table.clone())]].concat())
            }
            None => place.href(&[path.clone(), vec![entry.name.clone()]].concat(), Vec::new()),
        };
        let current = (entry.table.as_deref() == Some(query.get("table"))).then_some("true");
        view! { <li aria-current=current><a href=href data-row="" data-name=entry.name.clone()>{entry.name.clone()}</a></li> }.into_any()
    };
    let hidden = place.pairs(path).into_iter().map(|(name, value)| form::hidden(name, value));
    let search =
        (hidden.collect_view(), field(words.search, "search").input("search", query.get("search")));
    let search = form::get("search", "padded", paths::catalog(place.project), search);
    let more = (*total > entries.len()).then(|| ui::footer((t.terms.more)(total - entries.len())));
    let list = ui::list(entries.iter().map(row).collect(), words.nothing_here);
    ui::card("catalog", (words.level)(*level), above, (search, list, more))
}

fn declare(visit: &Visit, workspace: &Workspace, place: &Place, table: &str) -> AnyView {
    let (t, words) = (visit.t, &visit.t.author);
    let declared = workspace.of_kind(Kind::Tables).find(|(_, edited)| edited.document()["name"] == table);
    let body = match declared {
        Some((name, _)) => {
            let href = paths::with_query(
                &paths::editor(place.project, Kind::Tables, name),
                place.carried.clone(),
            );
            ui::block("padded", ui::link((words.declared_as)(name), href))
        }
        None => {
            let last =
                table.rsplit('.').next().unwrap_or_default().trim_matches('"').to_lowercase();
            let name = last.replace(|c: char| !c.is_alphanumeric(), "_");
            let prefilled = [("shape", Shape::Table.to_string()), ("table", table.into())];
            let hidden =
                place.carried.iter().chain(&prefilled).map(|(name, value)| form::hidden(name, value));
            let fields = (
                name_field(t, &name, None),
                form::submit(words.declare, "primary"),
                hidden.collect_view(),
            );
            form::post(visit, "starter", paths::project(place.project), fields)
        }
    };
    ui::card("chosen", table, (), body)
}
