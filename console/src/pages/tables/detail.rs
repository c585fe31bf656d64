//! One table: who writes it, who reads it, and its lineage.

use axum::extract::{Path, Query, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_protocol::{TableDetail, TableId, TableUser, WriteRole};
use serde::Deserialize;

use super::{graph, source_label, traits};
use crate::app::App;
use crate::catalog::Catalog;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    Block, Card, Crumb, Fact, Facts, Footer, Heading, Link, Page, RowList, Section, Tag, TaskLink,
};
use crate::visit::Visit;

#[derive(Deserialize)]
pub struct Params {
    table: String,
    source: Option<String>,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(tenant): Path<String>,
    Query(Params { table, source }): Query<Params>,
) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.tables);
    let detail = app.service.table(visit.caller(), TableId { name: table, tenant, source }).await?;
    let lineage = graph::card(t, &detail.graph).await?;

    let table = &detail.table;
    let source = match table.source {
        Some(_) => {
            view! { <Link text=table.place() href=paths::source(&table.place())/> }.into_any()
        }
        None => source_label(t, table).into_any(),
    };
    let latest = detail.latest_date.map_or(words.not_written.into(), |date| date.to_string());

    let crumbs = vec![Crumb::new(words.title, paths::TABLES)];
    let writers = writers(t, &detail);
    let readers = readers(t, &detail);
    let body = view! {
        <Heading crumbs=crumbs title=&table.name/>
        <Facts>
            <Fact label=t.instance.source value=Some(source)/>
            <Fact label=words.latest_date value=Some(latest.into_any())/>
        </Facts>
        <Block class="columns even">
            <Block>{writers}</Block>
            <Block>{readers}</Block>
        </Block>
        {lineage}
    };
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
    view! {
        <Card id="writers" title=words.writers>
            {users(t, &detail.writers, words.no_writers, notes)}
        </Card>
    }
    .into_any()
}

fn readers(t: &Catalog, detail: &TableDetail) -> AnyView {
    let (words, notes) = (&t.tables, unlisted(t, detail.more_readers, detail.hidden_readers));
    view! {
        <Card id="readers" title=words.readers>
            {users(t, &detail.readers, words.no_readers, notes)}
        </Card>
    }
    .into_any()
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
        let tags = user.role.map(|role| (t.tables.role)(role).to_owned()).into_iter();
        let tags = tags.chain(traits(t, user)).map(|text| view! { <Tag text=text/> });
        let latest = user.latest_date.map(|date| {
            view! { <time title=t.tables.latest_date>{date.to_string()}</time> }
        });
        view! {
            <li data-id=user.task.clone()>
                <TaskLink task=&user.task title=user.title.as_deref() href=paths::task(&user.task)/>
                <Block class="tags">{tags.collect_view()}{latest}</Block>
            </li>
        }
        .into_any()
    };
    let notes: Vec<AnyView> =
        notes.map(|note| view! { <Block>{note}</Block> }.into_any()).collect();
    let notes = (!notes.is_empty()).then(|| {
        view! {
            <Footer>
                <Block>{notes}</Block>
            </Footer>
        }
        .into_any()
    });
    view! {
        <Block class="users">
            <RowList rows=users.iter().map(row).collect() empty=none/>
        </Block>
        {notes}
    }
    .into_any()
}
