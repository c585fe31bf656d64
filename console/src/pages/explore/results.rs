//! An answer: a chart for each indicator, the table, and the SQL.

use leptos::prelude::*;
use rota_core::DaySet;
use rota_service::explore::{Bucket, DateGrain, Sent, Status, Table};
use rota_service::{Comparison, Exploration, IndicatorEntry, Meaning};
use serde_json::Value;

use super::{View, chart, numbers, table};
use crate::catalog::Catalog;
use crate::paths;
use crate::ui::{self, Mark, format};

const MOST_RANGES: usize = 4;

/// One indicator's part of the answer.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub entry: &'a IndicatorEntry,
    /// Positions among the series.
    pub current: usize,
    pub prior: Option<usize>,
}

impl Column<'_> {
    pub fn is_rate(&self) -> bool {
        matches!(self.entry.meaning, Meaning::Comparison { form: Comparison::Rate, .. })
    }
}

pub fn all(t: &Catalog, view: &View, exploration: &Exploration, answer: &Table) -> AnyView {
    let columns = exploration.indicators.iter().filter_map(|entry| {
        let find = |is_prior| {
            answer
                .series
                .iter()
                .position(|series| series.indicator == entry.name && series.is_prior == is_prior)
        };
        Some(Column { entry, current: find(false)?, prior: find(true) })
    });
    let columns: Vec<Column> = columns.collect();
    let keys = chart::Keys::largest(answer);
    let cards = columns.iter().map(|&column| card(t, view, answer, column, &keys)).collect_view();
    let table = table::card(t, view, &exploration.question, answer, &columns);
    (ui::block("plots", cards), table, sql(t, &answer.sent)).into_any()
}

fn card(t: &Catalog, view: &View, answer: &Table, column: Column, keys: &chart::Keys) -> AnyView {
    let (words, entry, series) = (&t.explorer, column.entry, &answer.series[column.current]);
    let name =
        ui::link(&entry.name, paths::indicator(&format!("{}/{}", entry.project, entry.name)));
    let origin = [
        (words.basis)(series.basis, view.request.grain).to_owned(),
        series.table.as_deref().map_or(words.from_model.to_owned(), words.from_table),
        if view.request.yoy && column.prior.is_none() { words.is_comparison } else { "" }
            .to_owned(),
    ];
    let origin = origin.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
    let about = entry.title.clone().unwrap_or_else(|| (t.indicators.define)(&entry.meaning, &[]));
    let header =
        view! { <header><h2>{name}</h2>{ui::span("soft grow", about)}{ui::small(origin)}</header> };
    let notes = [Status::Missing, Status::Stale, Status::Incomplete].map(|status| {
        let mut days = DaySet::default();
        let buckets = answer.buckets.iter().zip(&series.statuses).filter(|pair| *pair.1 == status);
        buckets.for_each(|(bucket, _)| days.insert(bucket.first, bucket.last));
        let days = ranges(t, &days)?;
        Some(ui::block(
            "row",
            (badge(t, status), ui::span("", days), ui::soft((words.status_meaning)(status))),
        ))
    });
    let partial = answer.buckets.iter().filter(|bucket| bucket.is_partial).map(|bucket| {
        ui::block(
            "row",
            (ui::tag(words.partial), ui::span("", format::dates(bucket.first, bucket.last))),
        )
    });
    let notes: Vec<AnyView> = notes.into_iter().flatten().chain(partial).collect();
    let notes = (!notes.is_empty()).then(|| ui::footer(ui::block("notes", notes)));
    let plot = chart::draw(t, view, answer, column, keys);
    view! { <section class="card" data-id=entry.name.clone()>{header.into_any()}{plot}{notes}</section> }.into_any()
}

fn sql(t: &Catalog, sent: &[Sent]) -> AnyView {
    let words = &t.explorer;
    let of = |is_check| {
        let statements = sent.iter().filter(|statement| statement.is_check == is_check);
        statements.map(|statement| ui::pre("error", statement.sql.clone() + ";")).collect::<Vec<_>>()
    };
    let checks =
        Some(of(true)).filter(|all| !all.is_empty()).map(|all| (ui::soft(words.checks), all));
    let body = ui::block(
        "padded",
        (sent.is_empty().then(|| ui::soft(words.nothing_sent)), of(false), checks),
    );
    view! { <details id="sql" class="card"><summary>{words.sql}</summary>{body}</details> }
        .into_any()
}

/// Nothing for a number that is in order.
pub fn badge(t: &Catalog, status: Status) -> Option<AnyView> {
    let mark = match status {
        Status::Fresh => return None,
        Status::Incomplete => Mark::State(rota_core::State::Waiting),
        Status::Stale => Mark::Stale,
        Status::Missing => Mark::NoInstance,
    };
    Some(mark.worded((t.explorer.status)(status)))
}

pub fn ranges(t: &Catalog, days: &DaySet) -> Option<String> {
    let all = days.ranges();
    let listed = all.iter().take(MOST_RANGES).map(|&(first, last)| format::dates(first, last));
    let more = (all.len() > MOST_RANGES).then(|| (t.terms.more)(all.len() - MOST_RANGES));
    (!all.is_empty()).then(|| listed.chain(more).collect::<Vec<_>>().join(", "))
}

pub fn bucket_name(bucket: &Bucket, grain: DateGrain) -> String {
    match grain {
        DateGrain::Month if !bucket.is_partial => bucket.first.format("%Y-%m").to_string(),
        _ => format::dates(bucket.first, bucket.last),
    }
}

pub fn key_part(t: &Catalog, value: &Value) -> String {
    match value {
        Value::Null => t.explorer.null.to_owned(),
        _ if value == "" => "\"\"".into(),
        _ => numbers::text(value),
    }
}
