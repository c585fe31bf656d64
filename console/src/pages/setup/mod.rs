//! Sources, users, tokens, alert channels and the audit log.

pub mod audit;
pub mod channels;
pub mod source;
pub mod sources;
pub mod tokens;
pub mod users;

use std::collections::BTreeMap;

use axum::response::{Html, IntoResponse, Redirect, Response};
use leptos::prelude::*;
use rota_service::{Error, Page, PageRequest, Role, Secret};
use serde::Deserialize;

use crate::App;
use crate::catalog::Catalog;
use crate::problem::{Problem, Result};
use crate::ui::{self, form};
use crate::visit::Visit;

/// A form's fields. It cannot be printed, since some are secrets.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Typed(BTreeMap<String, String>);

impl Typed {
    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |text| text.trim())
    }

    fn secret(&self, name: &str) -> Option<Secret> {
        self.0.get(name).filter(|text| !text.is_empty()).map(|text| text.clone().into())
    }
}

/// A form that was refused, to be shown again with what was typed. By default there is none.
#[derive(Default)]
pub struct Refusal {
    typed: Typed,
    error: Option<String>,
}

impl Refusal {
    fn notice(&self, t: &Catalog) -> Option<AnyView> {
        self.error.as_ref().map(|text| ui::errors(text.lines().map(t.frame.refusal)))
    }
}

/// Goes on to `next`, or shows the form's page again if what was typed can be corrected.
async fn conclude<T, Again: Future<Output = Result<Html<String>>>>(
    result: rota_service::Result<T>,
    next: &str,
    typed: Typed,
    again: impl FnOnce(Refusal) -> Again,
) -> Result<Response> {
    match result {
        Ok(_) => Ok(Redirect::to(next).into_response()),
        Err(error @ (Error::Invalid(_) | Error::Conflict(_) | Error::NotFound(_))) => {
            let page = again(Refusal { typed, error: Some(error.to_string()) }).await?;
            Ok((Problem::from(error).status(), page).into_response())
        }
        Err(error) => Err(error.into()),
    }
}

/// Every page of a list that is short by nature.
async fn all<T, Next: Future<Output = rota_service::Result<Page<T>>>>(
    read: impl Fn(PageRequest) -> Next,
) -> rota_service::Result<Vec<T>> {
    let (mut items, mut cursor) = (Vec::new(), None);
    loop {
        let page = read(PageRequest { cursor, limit: Some(1000) }).await?;
        items.extend(page.items);
        cursor = page.next;
        if cursor.is_none() {
            return Ok(items);
        }
    }
}

async fn tenants(app: &App, visit: &Visit) -> Result<Vec<String>> {
    let tenants =
        all(|page| async move { app.service.tenants(visit.caller(), &page).await }).await?;
    Ok(tenants.into_iter().map(|tenant| tenant.name).collect())
}

/// Those on which the visitor is an admin.
async fn administered(app: &App, visit: &Visit) -> Result<Vec<String>> {
    let mut tenants = tenants(app, visit).await?;
    tenants.retain(|tenant| visit.caller().role_on(tenant) == Some(Role::Admin));
    Ok(tenants)
}

fn tenant_form(t: &Catalog, path: &str, tenants: Vec<(String, String)>, chosen: &str) -> AnyView {
    let select = form::field(t.sources.tenant, "tenant").select(tenants, chosen);
    form::get("filters", "filters", path.into(), (select, form::submit(t.list.apply, "")))
}

fn choices<T: ToString>(values: impl IntoIterator<Item = T>) -> Vec<(String, String)> {
    values.into_iter().map(|value| (value.to_string(), value.to_string())).collect()
}

/// A form that stays folded until it is wanted, or has been refused.
fn folded(id: &'static str, title: &'static str, is_open: bool, form: AnyView) -> AnyView {
    view! { <details id=id class="card" open=is_open><summary>{title}</summary>{form}</details> }
        .into_any()
}
