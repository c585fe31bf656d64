//! Columns and rows that a source gave, or why it did not.

use leptos::prelude::*;
use rota_protocol::{Error, Sample};
use serde_json::Value;

use super::form::text;
use crate::catalog::Catalog;
use crate::ui::{Block, Card, Preformatted, RowList, Small, Soft};

pub fn failure(t: &Catalog, error: &Error) -> AnyView {
    view! {
        <Block class="padded">
            <Soft text=t.author.source_failed/>
            <Preformatted class="error" text=t.say(&error.message())/>
        </Block>
    }
    .into_any()
}

pub fn card(t: &Catalog, sample: &rota_protocol::Result<Sample>) -> AnyView {
    let body = sample.as_ref().map_or_else(|error| failure(t, error), |sample| table(t, sample));
    view! { <Card id="sample" title=t.author.sample note=t.author.sample_hint>{body}</Card> }
        .into_any()
}

/// Lists a table's columns narrowly enough to stand beside a form. Each has a sample value, which
/// tells how a date is written.
pub fn columns(t: &Catalog, sample: &rota_protocol::Result<Sample>) -> AnyView {
    let list = |sample: &Sample| {
        let rows = sample.columns.iter().enumerate().map(|(position, column)| {
            let value = sample
                .rows
                .iter()
                .filter_map(|row| row.get(position))
                .find(|value| !value.is_null());
            view! {
                <li>
                    <Block>
                        {column.name.clone()}
                        <Small>{column.data_type.clone()}</Small>
                    </Block>
                    <code>{value.map(text)}</code>
                </li>
            }
            .into_any()
        });
        view! { <RowList rows=rows.collect()/> }.into_any()
    };
    let body = sample.as_ref().map_or_else(|error| failure(t, error), list);
    view! {
        <Card id="table-columns" title=t.author.columns note=t.author.columns_hint>{body}</Card>
    }
    .into_any()
}

fn table(t: &Catalog, sample: &Sample) -> AnyView {
    let headings = sample.columns.iter().map(|column| {
        view! { <th>{column.name.clone()}<Small>{column.data_type.clone()}</Small></th> }.into_any()
    });
    let cell = |value: &Value| {
        let body = if value.is_null() {
            view! { <Soft text="NULL"/> }.into_any()
        } else {
            text(value).into_any()
        };
        view! { <td>{body}</td> }.into_any()
    };
    let rows = sample
        .rows
        .iter()
        .map(|row| view! { <tr>{row.iter().map(cell).collect_view()}</tr> }.into_any());
    let table = view! {
        <table>
            <thead><tr>{headings.collect_view()}</tr></thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    };
    let none = sample
        .rows
        .is_empty()
        .then(|| view! { <Block class="padded soft">{t.author.no_rows}</Block> }.into_any());
    view! {
        <div class="sample" tabindex="0">{table.into_any()}</div>
        {none}
    }
    .into_any()
}
