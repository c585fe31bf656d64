//! Every source with its load, and adding one.

use axum::extract::State;
use axum::response::{Html, Response};
use leptos::prelude::*;
use rota_core::SourceName;
use rota_service::EngineKind::{Embedded, Hive, Hologres, Postgres, Spark, Trino};
use rota_service::{Error, SourceLoad, SourceRequest};

use super::source::{fields, request};
use super::{Refusal, Typed, choices, conclude, folded, tenants};
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Mark, Page, Section, cells, chart};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

pub async fn list(State(app): State<App>, visit: Visit) -> Result<Html<String>> {
    page(&app, &visit, Refusal::default()).await
}

pub async fn add(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let name = format!("{}/{}", typed.get("tenant"), typed.get("name"));
    let added = async {
        let name = name.parse::<SourceName>().map_err(|error| Error::invalid("name", error))?;
        let engine =
            typed.get("engine").parse().map_err(|error| Error::invalid("engine", error))?;
        app.service
            .add_source(
                visit.caller(),
                name,
                SourceRequest { engine: Some(engine), ..request(&typed)? },
            )
            .await
    };
    let added = added.await;
    conclude(added, &paths::source(&name), typed, |refusal| page(&app, &visit, refusal)).await
}

async fn page(app: &App, visit: &Visit, refusal: Refusal) -> Result<Html<String>> {
    let (t, words, typed) = (visit.t, &visit.t.sources, &refusal.typed);
    let (loads, tenants) =
        (app.service.source_loads(visit.caller()).await?, tenants(app, visit).await?);
    let rows = loads.iter().map(|source| {
        let name = ui::row_link(
            source.name.short(),
            paths::source(source.name.as_str()),
            source.name.tenant().to_owned(),
        );
        (
            source.name.to_string(),
            cells![name, source.engine.to_string(), ui::block("load", load(t, source))],
        )
    });
    let table = match loads.is_empty() {
        true => ui::blank(words.none, words.none_hint, ()),
        false => ui::table(&[t.instance.source, words.engine, words.load], rows.collect()),
    };
    let add = (visit.caller().is_admin() && !tenants.is_empty()).then(|| {
        let engines = choices([Trino, Hive, Spark, Hologres, Postgres, Embedded]);
        let body = (
            field(words.tenant, "tenant").select(choices(tenants), typed.get("tenant")),
            field(words.name, "name").required().text(typed.get("name")),
            field(words.engine, "engine").select(engines, typed.get("engine")),
            fields(t, typed, true),
            ui::block("wide", form::submit(words.add, "primary")),
        );
        folded(
            "add",
            words.add,
            refusal.error.is_some(),
            form::post(visit, "fields", paths::SOURCES.into(), body),
        )
    });
    let body = (
        ui::heading(Vec::new(), t.nav.sources, (), ()),
        ui::panel("sources", table),
        refusal.notice(visit.t),
        add,
    );
    let page = Page::new(t.nav.sources, ui::block("narrow", body)).within(Section::Sources);
    Ok(if refusal.error.is_some() { page } else { page.live() }.show(visit))
}

/// Its figures over a meter, or why it cannot be reached.
pub fn load(t: &Catalog, source: &SourceLoad) -> AnyView {
    if let Some(error) = &source.down {
        return (
            Mark::State(rota_core::State::Failed).worded(t.sources.down),
            ui::small(error.clone()),
        )
            .into_any();
    }
    let share = source.running as f64 / f64::from(source.concurrency.max(1));
    let meter = chart::drawing("shares", chart::stretch("running", 0.0, share.min(1.0), None));
    (ui::soft((t.sources.figures)(source.running, source.concurrency, source.queued)), meter).into_any()
}
