//! One table: who writes it, who reads it, and its lineage.

use axum::extract::{Path, Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{TableDetail, TableId, TableUser, WriteRole};
use serde::Deserialize;

use super::{graph, place};
use crate::catalog::Catalog;
use crate::problem::Result;
use crate::ui::{self, Page, Section};
use crate::visit::Visit;
use crate::{App, paths};

#[derive(Deserialize)]
pub struct Named {
    table: String,
    source: Option<String>,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(tenant): Path<String>,
    Query(Named { table, source }): Query<Named>,
) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.tables);
    let detail = app.service.table(visit.caller(), TableId { name: table, tenant, source }).await?;
    let lineage = graph::card(t, &detail.graph).await?;

    let table = &detail.table;
    let source = match table.source {
        Some(_) => ui::link(table.place(), paths::source(&table.place())),
        None => place(t, table).into_any(),
    };
    let latest = detail.latest_date.map_or(words.not_written.into(), |date| date.to_string());
    let facts =
        vec![(t.instance.source, Some(source)), (words.latest_date, Some(latest.into_any()))];
    let crumbs = vec![ui::link(words.title, paths::TABLES.into())];
    let users = (ui::block("", writers(t, &detail)), ui::block("", readers(t, &detail)));
    let body = (
        ui::heading(crumbs, &table.name, (), ()),
        ui::facts(facts),
        ui::block("columns even", users),
        lineage,
    );
    Ok(Page::new(&table.name, body).within(Section::Tables).live().show(&visit))
}

fn writers(t: &Catalog, detail: &TableDetail) -> AnyView {
    let words = &t.tables;
    let is_not_awaited = |user: &TableUser| user.manual || user.role == Some(WriteRole::Tidies);
    let mut environments =
        detail.writers.iter().chain(&detail.readers).map(|user| &user.environment);
    let first = environments.next();
    let hints = [
        detail.writers.iter().any(is_not_awaited).then_some(words.not_awaited),
        environments
            .any(|environment| Some(environment) != first)
            .then_some(words.environments_apart),
    ];
    let hints = hints.into_iter().flatten().map(String::from);
    let notes = unlisted(t, detail.more_writers, detail.hidden_writers).chain(hints);
    ui::card("writers", words.writers, (), users(t, &detail.writers, words.no_writers, notes))
}

fn readers(t: &Catalog, detail: &TableDetail) -> AnyView {
    let (words, notes) = (&t.tables, unlisted(t, detail.more_readers, detail.hidden_readers));
    ui::card("readers", words.readers, (), users(t, &detail.readers, words.no_readers, notes))
}

fn unlisted(t: &Catalog, more: usize, hidden: usize) -> impl Iterator<Item = String> {
    let more = (more > 0).then(|| (t.terms.more)(more));
    more.into_iter().chain((hidden > 0).then(|| (t.tables.hidden)(hidden)))
}

fn users(
    t: &Catalog,
    users: &[TableUser],
    none: &'static str,
    notes: impl Iterator<Item = String>,
) -> AnyView {
    let row = |user: &TableUser| {
        let link = ui::task_link(&user.task, user.title.as_deref(), paths::task(&user.task));
        let tags = user.role.map(|role| (t.tables.role)(role).to_owned()).into_iter();
        let tags = tags.chain(traits(t, user)).map(|text| ui::span("tag", text));
        let latest = user.latest_date.map(|date| {
            view! { <time title=t.tables.latest_date>{date.to_string()}</time> }.into_any()
        });
        let about = ui::block("tags", (tags.collect_view(), latest));
        view! { <li data-id=user.task.clone()>{link}{about}</li> }.into_any()
    };
    let notes: Vec<AnyView> = notes.map(|note| ui::block("", note)).collect();
    let notes = (!notes.is_empty()).then(|| ui::footer(ui::block("", notes)));
    (ui::block("users", ui::list(users.iter().map(row).collect(), none)), notes).into_any()
}

/// What sets a task apart from a scheduled SQL task of a project without an environment.
pub(super) fn traits(t: &Catalog, user: &TableUser) -> impl Iterator<Item = String> {
    let words = &t.tables;
    let kinds = [
        (user.generated, words.generated),
        (user.external, words.external),
        (user.manual, words.manual),
    ];
    let kinds = kinds.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned());
    user.environment.as_deref().map(words.environment).into_iter().chain(kinds)
}
