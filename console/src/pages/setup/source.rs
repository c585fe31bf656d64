//! One source: its settings, a test of them, and its removal.

use axum::extract::{Path, State};
use axum::response::{Html, Response};
use leptos::prelude::*;
use rota_core::SourceName;
use rota_core::State::{Failed, Success};
use rota_service::{Error, SourceRequest, SourceTest, SourceView};

use super::{Refusal, Typed, conclude, sources};
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Mark, Page, Section};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

type SourcePath = Path<(String, String)>;

fn name(Path((tenant, source)): SourcePath) -> Result<SourceName> {
    let name = format!("{tenant}/{source}").parse::<SourceName>();
    Ok(name.map_err(|error| Error::NotFound(error.to_string()))?)
}

pub async fn show(State(app): State<App>, visit: Visit, path: SourcePath) -> Result<Html<String>> {
    page(&app, &visit, name(path)?, Refusal::default(), None).await
}

pub async fn update(
    State(app): State<App>,
    path: SourcePath,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let name = name(path)?;
    let saved =
        async { app.service.update_source(visit.caller(), name.clone(), request(&typed)?).await }
            .await;
    conclude(saved, paths::SOURCES, typed, |refusal| page(&app, &visit, name, refusal, None)).await
}

pub async fn test(
    State(app): State<App>,
    path: SourcePath,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Html<String>> {
    let name = name(path)?;
    let test = app.service.test_source(visit.caller(), name.clone()).await?;
    page(&app, &visit, name, Refusal::default(), Some(test)).await
}

pub async fn remove(
    State(app): State<App>,
    path: SourcePath,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Response> {
    let name = name(path)?;
    let removed = app.service.remove_source(visit.caller(), name.clone()).await;
    conclude(removed, paths::SOURCES, Typed::default(), |refusal| {
        page(&app, &visit, name, refusal, None)
    })
    .await
}

/// The stored secret and certificates are never shown, so left empty they stay.
pub fn request(typed: &Typed) -> rota_service::Result<SourceRequest> {
    let text = |name: &str| typed.0.contains_key(name).then(|| typed.get(name).to_owned());
    let filled = |name: &str| text(name).filter(|text| !text.is_empty());
    let concurrency = filled("concurrency").map(|text| text.parse::<u32>()).transpose();
    Ok(SourceRequest {
        url: text("url"),
        user: text("user"),
        password: typed.secret("password"),
        token: typed.secret("token"),
        catalog: text("catalog"),
        schema: text("schema"),
        ca_pem: filled("ca_pem"),
        concurrency: concurrency.map_err(|error| Error::invalid("concurrency", error))?,
        ..SourceRequest::default()
    })
}

pub fn fields(t: &Catalog, typed: &Typed, is_new: bool) -> Vec<AnyView> {
    let words = &t.sources;
    let unshown = |field: form::Field| if is_new { field } else { field.hint(words.kept) };
    vec![
        field(words.concurrency, "concurrency").input("number", typed.get("concurrency")),
        field(words.url, "url").text(typed.get("url")),
        field(t.sign_in.user, "user").text(typed.get("user")),
        field(words.catalog, "catalog").text(typed.get("catalog")),
        field(words.schema, "schema").text(typed.get("schema")),
        unshown(field(t.sign_in.password, "password")).password(),
        unshown(field(t.sign_in.token, "token")).password(),
        unshown(field(words.certificates, "ca_pem")).area(typed.get("ca_pem")),
    ]
}

fn stored(source: &SourceView) -> Typed {
    let values = [
        ("concurrency", &Some(source.concurrency.to_string())),
        ("url", &source.url),
        ("user", &source.user),
        ("catalog", &source.catalog),
        ("schema", &source.schema),
    ];
    Typed(
        values
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)))
            .collect(),
    )
}

async fn page(
    app: &App,
    visit: &Visit,
    name: SourceName,
    refusal: Refusal,
    test: Option<SourceTest>,
) -> Result<Html<String>> {
    let (t, words, path) = (visit.t, &visit.t.sources, paths::source(name.as_str()));
    let source = app.service.source(visit.caller(), name.clone()).await?;
    let load =
        app.service.source_loads(visit.caller()).await?.into_iter().find(|load| load.name == name);
    let is_admin = visit.caller().is_admin();
    let buttons = is_admin.then(|| {
        let remove =
            form::confirm(visit, (words.remove, words.remove_hint), format!("{path}/remove"), ());
        (form::post(visit, "", format!("{path}/test"), form::submit(words.test, "")), remove)
    });
    let heading = ui::heading(
        vec![ui::link(t.nav.sources, paths::SOURCES.into())],
        &source.name,
        (),
        buttons,
    );
    let facts = ui::facts(vec![
        (words.engine, Some(source.engine.to_string().into_any())),
        (words.catalog, source.catalog.clone().map(IntoAny::into_any)),
        (words.schema, source.schema.clone().map(IntoAny::into_any)),
        (
            words.credential,
            Some(if source.has_credential { words.stored } else { words.not_stored }.into_any()),
        ),
        (words.load, load.map(|load| ui::block("load", sources::load(t, &load)))),
    ]);
    let is_plain = test.is_none() && refusal.error.is_none();
    let test = test.map(|test| match test.failure {
        None => ui::notice(Mark::State(Success), &words.passed, None),
        Some(failure) => ui::notice(
            Mark::State(Failed),
            &words.failed,
            Some(&format!("{}: {}", failure.step, failure.message)),
        ),
    });
    let settings = match is_admin {
        true => {
            let stored = stored(&source);
            let fields =
                fields(t, if refusal.typed.0.is_empty() { &stored } else { &refusal.typed }, false);
            let save = ui::block("wide", form::submit(words.save, "primary"));
            ui::card(
                "settings",
                words.settings,
                (),
                form::post(visit, "fields", path, (fields, save)),
            )
        }
        false => ui::soft(words.only_admin),
    };
    let body = ui::block("narrow", (heading, facts, test, refusal.notice(visit.t), settings));
    let page = Page::new(source.name, body).within(Section::Sources);
    Ok(if is_plain { page.live() } else { page }.show(visit))
}
