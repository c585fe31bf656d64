//! Where a tenant's alerts go, and the latest that were sent.

use axum::extract::{Query, State};
use axum::response::{Html, IntoResponse, Response};
use leptos::prelude::*;
use rota_core::State::{Failed, Retrying, Success};
use rota_service::{
    AlertKind, Channel, ChannelKind, ChannelRequest, ChannelTest, Delivery, DeliveryState, Error,
    PageRequest,
};
use strum::VariantNames;

use super::{Refusal, Typed, administered, all, choices, conclude, folded, tenant_form};
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Mark, Page, Section, cells, format};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

const DELIVERY_ROWS: u32 = 20;

fn href(tenant: &str) -> String {
    paths::with_query(paths::CHANNELS, [("tenant", tenant)])
}

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(typed): Query<Typed>,
) -> Result<Html<String>> {
    page(&app, &visit, typed.get("tenant"), Refusal::default(), None).await
}

pub async fn add(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let tenant = typed.get("tenant").to_owned();
    let added = match request(&typed) {
        Ok(request) => {
            app.service.add_channel(visit.caller(), &tenant, typed.get("name"), request).await
        }
        Err(error) => Err(error),
    };
    conclude(added, &href(&tenant), typed, |refusal| page(&app, &visit, &tenant, refusal, None))
        .await
}

pub async fn test(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let tenant = typed.get("tenant");
    let test = app.service.test_channel(visit.caller(), tenant, typed.get("name")).await?;
    Ok(page(&app, &visit, tenant, Refusal::default(), Some(test)).await?.into_response())
}

pub async fn remove(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let tenant = typed.get("tenant");
    let removed = app.service.remove_channel(visit.caller(), tenant, typed.get("name")).await;
    conclude(removed, &href(tenant), Typed::default(), |refusal| {
        page(&app, &visit, tenant, refusal, None)
    })
    .await
}

fn request(typed: &Typed) -> rota_service::Result<ChannelRequest> {
    let list = |name: &str| {
        let parts = typed.get(name).split(',').map(str::trim).filter(|part| !part.is_empty());
        parts.map(str::to_owned).collect::<Vec<_>>()
    };
    let ticked = AlertKind::VARIANTS.iter().filter(|kind| typed.get(kind) == "true");
    Ok(ChannelRequest {
        kind: typed.get("kind").parse().map_err(|error| Error::invalid("kind", error))?,
        url: typed.get("url").to_owned().into(),
        secret: typed.secret("secret"),
        from: Some(typed.get("from").to_owned()).filter(|text| !text.is_empty()),
        to: list("to"),
        projects: list("projects"),
        alerts: ticked.filter_map(|kind| kind.parse().ok()).collect(),
    })
}

async fn page(
    app: &App,
    visit: &Visit,
    tenant: &str,
    refusal: Refusal,
    test: Option<ChannelTest>,
) -> Result<Html<String>> {
    let (t, words, caller) = (visit.t, &visit.t.channels, visit.caller());
    let tenants = administered(app, visit).await?;
    let first = tenants.first().cloned();
    let Some(tenant) = Some(tenant).filter(|name| !name.is_empty()).or(first.as_deref()) else {
        let blank = ui::panel("channels", ui::blank(words.closed, words.closed_hint, ()));
        let page =
            Page::new(t.nav.channels, (ui::heading(Vec::new(), t.nav.channels, (), ()), blank));
        return Ok(page.within(Section::Channels).show(visit));
    };
    let channels =
        all(|page| async move { app.service.channels(caller, tenant, &page).await }).await?;
    let latest = PageRequest { cursor: None, limit: Some(DELIVERY_ROWS) };
    let deliveries = app.service.deliveries(caller, tenant, &latest).await?.items;

    let is_plain = test.is_none() && refusal.error.is_none();
    let test = test.map(|test| match test.error {
        None => ui::notice(Mark::State(Success), &words.passed, None),
        Some(error) => ui::notice(Mark::State(Failed), &words.failed, Some(&error)),
    });
    let table = match channels.is_empty() {
        true => ui::blank(words.none, words.none_hint, ()),
        false => ui::table(
            &[t.sources.name, words.projects, words.alerts, ""],
            channels.iter().map(|channel| row(visit, channel)).collect(),
        ),
    };
    let sent = match deliveries.is_empty() {
        true => ui::block("padded soft", words.no_deliveries),
        false => ui::table(
            &[words.alert, words.channel, t.terms.state],
            deliveries.iter().map(|sent| delivery(t, sent)).collect(),
        ),
    };
    let body = (
        ui::heading(
            Vec::new(),
            t.nav.channels,
            (),
            tenant_form(t, paths::CHANNELS, choices(tenants), tenant),
        ),
        (test, refusal.notice(visit.t)),
        ui::panel("channels", table),
        caller.is_admin().then(|| add_form(visit, tenant, &refusal)),
        ui::card("deliveries", words.deliveries, (), sent),
    );
    let page = Page::new(t.nav.channels, ui::block("narrow", body)).within(Section::Channels);
    Ok(if is_plain { page.live() } else { page }.show(visit))
}

fn row(visit: &Visit, channel: &Channel) -> (String, Vec<AnyView>) {
    let (t, words, (tenant, name)) =
        (visit.t, &visit.t.channels, format::split_name(&channel.name));
    let fields = || (form::hidden("tenant", tenant), form::hidden("name", name));
    let buttons = visit.caller().is_admin().then(|| {
        let test = form::post(
            visit,
            "",
            "/channels/test".into(),
            (fields(), form::submit(t.sources.test, "")),
        );
        let remove = form::confirm(
            visit,
            (t.sources.remove, words.remove_hint),
            "/channels/remove".into(),
            fields(),
        );
        ui::block("row", (test, remove))
    });
    let or_all = |items: Vec<String>| {
        if items.is_empty() { t.list.all_states.to_owned() } else { items.join(", ") }
    };
    let about = channel.to.iter().fold(channel.kind.to_string(), |about, to| about + " · " + to);
    let cells = cells![
        (ui::span("reason", name.to_owned()), ui::small(about)),
        or_all(channel.projects.clone()),
        or_all(channel.alerts.iter().map(|&kind| (words.alert_kind)(kind).to_owned()).collect()),
        buttons,
    ];
    (channel.name.clone(), cells)
}

fn delivery(t: &Catalog, delivery: &Delivery) -> (String, Vec<AnyView>) {
    let (words, alert) = (&t.channels, &delivery.alert);
    let state = match delivery.state {
        DeliveryState::Pending => Mark::State(Retrying).worded(words.pending),
        DeliveryState::Delivered => Mark::State(Success).worded(words.delivered),
        DeliveryState::Failed => Mark::State(Failed).badge(t, None),
    };
    let error = delivery.error.clone().filter(|_| delivery.delivered.is_none());
    let cells = cells![
        ui::row_link(
            &alert.title,
            paths::local(&alert.path).into(),
            format::second(&alert.at.fixed_offset())
        ),
        format::split_name(&delivery.channel).1.to_owned(),
        (state, error.map(ui::small)),
    ];
    (delivery.id.to_string(), cells)
}

fn add_form(visit: &Visit, tenant: &str, refusal: &Refusal) -> AnyView {
    let (t, words, typed) = (visit.t, &visit.t.channels, &refusal.typed);
    let kinds = AlertKind::VARIANTS.iter().filter_map(|&name| {
        let kind = name.parse::<AlertKind>().ok().filter(|&kind| kind != AlertKind::Test)?;
        Some(field((words.alert_kind)(kind), name).check(typed.get(name) == "true"))
    });
    let body = (
        form::hidden("tenant", tenant),
        field(t.sources.name, "name").required().text(typed.get("name")),
        field(words.kind, "kind").select(choices(ChannelKind::VARIANTS), typed.get("kind")),
        field(t.sources.url, "url").hint(words.url_hint).required().password(),
        field(words.secret, "secret").hint(words.secret_hint).password(),
        field(words.from, "from").hint(words.from_hint).text(typed.get("from")),
        field(words.to, "to").hint(words.to_hint).text(typed.get("to")),
        field(words.projects, "projects").hint(words.projects_hint).text(typed.get("projects")),
        ui::block("wide ticks", (ui::small(words.alerts_hint), kinds.collect_view())),
        ui::block("wide", form::submit(words.add, "primary")),
    );
    folded(
        "add",
        words.add,
        refusal.error.is_some(),
        form::post(visit, "fields", paths::CHANNELS.into(), body),
    )
}
