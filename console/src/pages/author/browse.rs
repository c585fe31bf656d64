//! A source's live catalog, from which tables are declared.

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_protocol::{CatalogEntry, CatalogListing, Kind};
use rota_service::Workspace;

use super::form::text;
use super::{
    ProjectPath, Typed, chosen_source, crumbs, name_field, project_name, sample, short_source,
    sources,
};
use crate::app::App;
use crate::form_kind::FormKind;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    Block, Card, EmptyState, Field, GetForm, Heading, Hidden, Link, LinkButton, More, Page, Panel,
    PostForm, RowList, Section, SelectField, Submit,
};
use crate::visit::Visit;

/// A location is where the visitor is in a source's catalog.
struct Location<'a> {
    project: &'a str,
    path: Vec<String>,
    /// Every link keeps these pairs, which name the source and the wizard to return to.
    carried: Vec<(&'static str, String)>,
}

impl Location<'_> {
    fn pairs(&self, path: &[String]) -> Vec<(&'static str, String)> {
        // An empty part asks for the top. Without any `in`, the page would open the source's own
        // catalog.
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
    let back = query
        .sent("back")
        .map(|back| view! { <LinkButton text=words.back href=paths::local(back)/> });
    let show = |controls: Option<AnyView>, body: AnyView| {
        let content = view! {
            <Heading crumbs=crumbs(t, &project) title=words.catalog>{controls}{back}</Heading>
            {body}
        };
        Ok(Page::new(words.catalog, content).within(Section::Projects).show(&visit))
    };
    let Some(source) = chosen_source(&project, &all, &[query.get("source"), &usual]) else {
        return show(
            None,
            view! {
                <Panel id="catalog">
                    <EmptyState title=words.no_source hint=words.no_source_hint>
                        <LinkButton text=t.nav.sources href=paths::SOURCES/>
                    </EmptyState>
                </Panel>
            }
            .into_any(),
        );
    };
    let home = all
        .iter()
        .find(|listed| listed.name == source.as_str())
        .and_then(|listed| listed.catalog.clone());
    let path = match query.all("in") {
        [] => home.into_iter().collect(),
        parts => parts.iter().filter(|part| !part.is_empty()).cloned().collect(),
    };
    let (source_name, mut carried) = (short_source(source.as_str()), query.kept(&["back"]));
    let choices = all.iter().map(|source| {
        (
            short_source(&source.name).into(),
            format!("{} · {}", short_source(&source.name), source.engine),
        )
    });
    let hidden = carried
        .iter()
        .map(|(name, value)| view! { <Hidden name=name value=value/> }.into_any())
        .collect_view();
    let controls = view! {
        <GetForm id="source" class="filters" action=paths::catalog(project.as_str())>
            {hidden}
            <SelectField
                label=t.labels.source.0
                name="source"
                choices=choices.collect()
                chosen=source_name
            />
            <Submit text=words.show/>
        </GetForm>
    }
    .into_any();
    carried.push(("source", source_name.into()));
    let location = Location { project: project.as_str(), path, carried };

    let table = Some(query.get("table")).filter(|table| !table.is_empty());
    let listing = app.service.browse(caller, &source, &location.path, query.get("search")).await;
    let chosen = match table {
        Some(table) => {
            let rows = app.service.sample_table(caller, &source, table, true).await;
            (declare(&visit, &workspace, &location, table), sample::card(t, &rows)).into_any()
        }
        None => view! {
            <Panel id="chosen">
                <EmptyState title=words.pick_table hint=words.pick_table_hint/>
            </Panel>
        }
        .into_any(),
    };
    let list = names(&visit, &location, &query, &listing);
    show(
        Some(controls),
        view! {
            <Block class="columns browser">
                <Block>{list}</Block>
                <Block>{chosen}</Block>
            </Block>
        }
        .into_any(),
    )
}

fn names(
    visit: &Visit,
    location: &Location,
    query: &Typed,
    listing: &rota_protocol::Result<CatalogListing>,
) -> AnyView {
    let (t, words, path) = (visit.t, &visit.t.author, &location.path);
    let above = (0..=path.len()).map(|depth| {
        let name = depth.checked_sub(1).map_or(words.top, |last| &path[last]);
        view! { <Link text=name href=location.href(&path[..depth], Vec::new())/> }.into_any()
    });
    let above = view! { <nav class="crumbs">{above.collect_view()}</nav> }.into_any();
    let CatalogListing { level, entries, total } = match listing {
        Ok(listing) => listing,
        Err(error) => return view! {
            <Card id="catalog" title=words.catalog beside=above>{sample::failure(t, error)}</Card>
        }
        .into_any(),
    };
    let row = |entry: &CatalogEntry| {
        let href = match &entry.table {
            Some(table) => location
                .href(path, [query.kept(&["search"]), vec![("table", table.clone())]].concat()),
            None => location.href(&[path.clone(), vec![entry.name.clone()]].concat(), Vec::new()),
        };
        let current = (entry.table.as_deref() == Some(query.get("table"))).then_some("true");
        view! {
            <li aria-current=current>
                <a href=href data-row="" data-name=entry.name.clone()>{entry.name.clone()}</a>
            </li>
        }
        .into_any()
    };
    let hidden = location
        .pairs(path)
        .into_iter()
        .map(|(name, value)| view! { <Hidden name=name value=value/> });
    view! {
        <Card id="catalog" title=(words.level)(*level) beside=above>
            <GetForm id="search" class="padded" action=paths::catalog(location.project)>
                {hidden.collect_view()}
                <Field label=words.search name="search" kind="search" value=query.get("search")/>
            </GetForm>
            <RowList rows=entries.iter().map(row).collect() empty=words.nothing_here/>
            <More t=t count=total.saturating_sub(entries.len())/>
        </Card>
    }
    .into_any()
}

fn declare(visit: &Visit, workspace: &Workspace, location: &Location, table: &str) -> AnyView {
    let (t, words) = (visit.t, &visit.t.author);
    let declared =
        workspace.of_kind(Kind::Tables).find(|(_, edited)| edited.document()["name"] == table);
    let body = match declared {
        Some((name, _)) => {
            let href = paths::with_query(
                &paths::editor(location.project, Kind::Tables, name),
                location.carried.clone(),
            );
            view! {
                <Block class="padded">
                    <Link text=(words.declared_as)(name) href=href/>
                </Block>
            }
            .into_any()
        }
        None => {
            let last =
                table.rsplit('.').next().unwrap_or_default().trim_matches('"').to_lowercase();
            let name = last.replace(|c: char| !c.is_alphanumeric(), "_");
            let prefilled = [("shape", FormKind::Table.to_string()), ("table", table.into())];
            let hidden = location
                .carried
                .iter()
                .chain(&prefilled)
                .map(|(name, value)| view! { <Hidden name=name value=value/> });
            view! {
                <PostForm visit=visit class="starter" action=paths::project(location.project)>
                    {name_field(t, &name, None)}
                    <Submit text=words.declare class="primary"/>
                    {hidden.collect_view()}
                </PostForm>
            }
            .into_any()
        }
    };
    view! { <Card id="chosen" title=table>{body}</Card> }.into_any()
}
