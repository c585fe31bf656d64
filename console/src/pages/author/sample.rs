//! Columns and rows that a source gave, or why it did not.

use leptos::prelude::*;
use rota_service::{Error, Sample};
use serde_json::Value;

use super::form::text;
use crate::catalog::Catalog;
use crate::ui;

pub fn failure(t: &Catalog, error: &Error) -> AnyView {
    ui::block("padded", (ui::soft(t.author.source_failed), ui::pre("error", error.to_string())))
}

pub fn card(t: &Catalog, sample: &rota_service::Result<Sample>) -> AnyView {
    let body = sample.as_ref().map_or_else(|error| failure(t, error), |sample| table(t, sample));
    ui::card("sample", t.author.sample, ui::soft(t.author.sample_hint), body)
}

/// Narrow enough to stand beside a form. The value tells how a date is written.
pub fn columns(t: &Catalog, sample: &rota_service::Result<Sample>) -> AnyView {
    let list = |sample: &Sample| {
        let rows = sample.columns.iter().enumerate().map(|(position, column)| {
            let value =
                sample.rows.iter().filter_map(|row| row.get(position)).find(|value| !value.is_null());
            let name = ui::block("", (column.name.clone(), ui::small(column.data_type.clone())));
            view! { <li>{name}<code>{value.map(text)}</code></li> }.into_any()
        });
        ui::list(rows.collect(), "")
    };
    let body = sample.as_ref().map_or_else(|error| failure(t, error), list);
    ui::card("table-columns", t.author.columns, ui::soft(t.author.columns_hint), body)
}

fn table(t: &Catalog, sample: &Sample) -> AnyView {
    let headings = sample.columns.iter().map(|column| {
        view! { <th>{column.name.clone()}{ui::small(column.data_type.clone())}</th> }.into_any()
    });
    let cell = |value: &Value| {
        let body = if value.is_null() { ui::soft("NULL") } else { text(value).into_any() };
        view! { <td>{body}</td> }.into_any()
    };
    let rows = sample
        .rows
        .iter()
        .map(|row| view! { <tr>{row.iter().map(cell).collect_view()}</tr> }.into_any());
    let table = view! { <table><thead><tr>{headings.collect_view()}</tr></thead><tbody>{rows.collect_view()}</tbody></table> };
    let none = sample.rows.is_empty().then(|| ui::block("padded soft", t.author.no_rows));
    (view! { <div class="sample" tabindex="0">{table.into_any()}</div> }.into_any(), none)
        .into_any()
}
