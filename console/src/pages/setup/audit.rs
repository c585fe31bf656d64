//! Who changed or ran what.

use axum::extract::{Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{AuditEntry, PageRequest};
use serde::Deserialize;

use super::{administered, choices, tenant_form};
use crate::problem::Result;
use crate::ui::{self, Page, Section, cells, format};
use crate::visit::Visit;
use crate::{App, paths};

const ROWS: u32 = 50;
/// An entry can name thousands of tasks, and the API has it whole.
const MAX_DETAIL_CHARS: usize = 160;

#[derive(Deserialize)]
pub struct Choice {
    tenant: Option<String>,
    cursor: Option<String>,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Query(choice): Query<Choice>,
) -> Result<Html<String>> {
    let (t, words, caller) = (visit.t, &visit.t.audit, visit.caller());
    let tenants = administered(&app, &visit).await?;
    let tenant = choice.tenant.filter(|name| !name.is_empty());
    let tenant = tenant.or(tenants.first().filter(|_| !caller.is_admin()).cloned());
    let body = if tenant.is_none() && !caller.is_admin() {
        (
            ui::heading(Vec::new(), t.nav.audit, (), ()),
            ui::panel("audit", ui::blank(words.closed, words.closed_hint, ())),
        )
    } else {
        let page = PageRequest { cursor: choice.cursor, limit: Some(ROWS) };
        let found = app.service.audit_log(caller, tenant.as_deref(), &page).await?;
        let pager = ui::onward(t, page.cursor.is_none(), found.next.as_deref(), |cursor| {
            let pairs = tenant.as_deref().map(|tenant| ("tenant", tenant)).into_iter();
            paths::with_query(paths::AUDIT, pairs.chain(cursor.map(|cursor| ("cursor", cursor))))
        });
        let headings = [words.at, t.backfills.by, t.backfills.action, words.subject, words.detail];
        let table = ui::table(&headings, found.items.iter().map(row).collect());
        let whole = caller.is_admin().then(|| (String::new(), words.whole_server.to_owned()));
        let all = whole.into_iter().chain(choices(tenants)).collect();
        let filter = tenant_form(t, paths::AUDIT, all, tenant.as_deref().unwrap_or(""));
        (ui::heading(Vec::new(), t.nav.audit, (), filter), ui::panel("audit", (table, pager)))
    };
    Ok(Page::new(t.nav.audit, body).within(Section::Audit).live().show(&visit))
}

fn row(entry: &AuditEntry) -> (String, Vec<AnyView>) {
    let fields =
        entry.detail.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let detail = fields.map(|(key, value)| {
        let value = format::inline(value);
        let cut = if value.chars().count() > MAX_DETAIL_CHARS { "…" } else { "" };
        let value: String = value.chars().take(MAX_DETAIL_CHARS).collect();
        ui::span("pair", (ui::soft(key), " ", value + cut))
    });
    let cells = cells![
        ui::span("number", format::second(&entry.at.fixed_offset())),
        entry.actor.clone(),
        ui::span("reason", entry.action.clone()),
        entry.subject.clone(),
        detail.collect_view(),
    ];
    (entry.id.to_string(), cells)
}
