//! Projects, the forms that edit their definitions, and publishing.

pub mod browse;
pub mod editor;
mod form;
mod plan;
pub mod project;
pub mod projects;
pub mod publish;
mod sample;
pub mod unpublish;

use std::collections::BTreeMap;
use std::fmt;

use axum::extract::Path;
use leptos::prelude::*;
use rota_core::{ProjectName, SourceName};
use rota_service::{Address, Error, Kind, PageRequest, SourceView};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub use self::form::{Shape, StepId};
use crate::catalog::Catalog;
use crate::problem::{Problem, Result};
use crate::visit::Visit;
use crate::{App, paths, ui};

/// A form's or a query's fields, each of which may come several times.
#[derive(Default)]
pub struct Typed(BTreeMap<String, Vec<String>>);

impl Typed {
    fn all(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    fn sent(&self, name: &str) -> Option<&str> {
        self.all(name).last().map(String::as_str)
    }

    fn get(&self, name: &str) -> &str {
        self.sent(name).unwrap_or_default().trim()
    }

    /// The fields whose names begin so, without that beginning.
    fn under(&self, prefix: &str) -> Self {
        let stripped = |(name, values): (&String, &Vec<String>)| {
            Some((name.strip_prefix(prefix)?.to_owned(), values.clone()))
        };
        Self(self.0.iter().filter_map(stripped).collect())
    }

    /// Those of these fields that are filled, to be passed on.
    fn kept(&self, names: &[&'static str]) -> Vec<(&'static str, String)> {
        let pairs = names.iter().map(|&name| (name, self.get(name).to_owned()));
        pairs.filter(|(_, value)| !value.is_empty()).collect()
    }
}

impl FromIterator<(String, String)> for Typed {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let mut typed = Self::default();
        for (name, value) in pairs {
            typed.0.entry(name).or_default().push(value);
        }
        typed
    }
}

impl<'de> Deserialize<'de> for Typed {
    fn deserialize<D: Deserializer<'de>>(fields: D) -> std::result::Result<Self, D::Error> {
        struct Pairs;
        impl<'de> Visitor<'de> for Pairs {
            type Value = Typed;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a form")
            }

            fn visit_map<A: MapAccess<'de>>(
                self,
                mut map: A,
            ) -> std::result::Result<Typed, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        fields.deserialize_map(Pairs)
    }
}

type ProjectPath = Path<(String, String)>;
type DefinitionPath = Path<(String, String, String, String)>;

fn project_name(Path((tenant, project)): ProjectPath) -> Result<ProjectName> {
    let name = format!("{tenant}/{project}").parse::<ProjectName>();
    Ok(name.map_err(|error| Error::NotFound(error.to_string()))?)
}

fn address(Path((tenant, project, kind, name)): DefinitionPath) -> Result<Address> {
    let kind = kind.parse().map_err(|_| Problem::NoPage)?;
    Ok(Address { project: project_name(Path((tenant, project)))?, kind, name })
}

fn editor_path(address: &Address) -> String {
    paths::editor(address.project.as_str(), address.kind, &address.name)
}

/// The plan of a definition with the drafts that it rests on.
fn publish_path(address: &Address) -> String {
    let only = format!("{}/{}", address.kind, address.name);
    paths::with_query(&paths::publish(address.project.as_str()), [("only", only)])
}

fn crumbs(t: &Catalog, project: &ProjectName) -> Vec<AnyView> {
    let project = ui::link(project.as_str(), paths::project(project.as_str()));
    vec![ui::link(t.author.projects, paths::PROJECTS.into()), project]
}

fn display_name(t: &Catalog, kind: Kind, name: &str) -> String {
    if kind == Kind::Settings { (t.author.kind)(kind).into() } else { name.into() }
}

/// The definition that a problem's path leads into, and the rest of that path.
fn owner(path: &[String]) -> Option<(Kind, &str, &[String])> {
    match (path.first()?.parse().ok()?, path) {
        (Kind::Settings, [name, rest @ ..]) => Some((Kind::Settings, name, rest)),
        (kind, [_, name, rest @ ..]) => Some((kind, name, rest)),
        _ => None,
    }
}

/// A problem, under a link to the form that can put it right.
fn problem_row(
    t: &Catalog,
    project: &ProjectName,
    problem: &rota_service::DefinitionProblem,
) -> AnyView {
    let link = owner(&problem.path).map(|(kind, name, rest)| {
        let href =
            paths::with_query(&paths::editor(project.as_str(), kind, name), [("checked", "true")]);
        (ui::link(display_name(t, kind, name), href), ui::soft(format!(" {}", rest.join("."))))
    });
    row((link, ui::block("", (t.frame.refusal)(&problem.message))))
}

fn row(body: impl IntoAny) -> AnyView {
    view! { <li>{ui::block("grow", body)}</li> }.into_any()
}

async fn sources(app: &App, visit: &Visit, project: &ProjectName) -> Result<Vec<SourceView>> {
    let page = PageRequest { cursor: None, limit: Some(1000) };
    Ok(app.service.sources(visit.caller(), project.tenant(), &page).await?.items)
}

/// A source's name without its tenant, as definitions have it.
fn short_source(name: &str) -> &str {
    ui::format::split_name(name).1
}

/// The first of these that is named, or else the tenant's first.
fn chosen_source(
    project: &ProjectName,
    sources: &[SourceView],
    names: &[&str],
) -> Option<SourceName> {
    let names = names.iter().copied().chain(sources.first().map(|source| source.name.as_str()));
    let name = names.map(short_source).find(|name| !name.is_empty())?;
    format!("{}/{name}", project.tenant()).parse().ok()
}

/// A text field that is marked if there is an `error`.
fn name_field(t: &Catalog, value: &str, error: Option<&str>) -> AnyView {
    let input = view! {
        <input type="text" name="name" value=value.to_owned() required aria-invalid=error.map(|_| "true")
            autocomplete="off" autocapitalize="none" spellcheck="false"/>
    };
    let error = error.map(|text| {
        view! { <small class="problem failed" role="alert">{(t.frame.refusal)(text)}</small> }
            .into_any()
    });
    view! { <label>{t.labels.name.0}{input.into_any()}{error}</label> }.into_any()
}
