//! One indicator or summary.

use axum::extract::{Path, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_service::{IndicatorDetail, IndicatorEntry, IndicatorKind, Role};

use super::lineage;
use crate::App;
use crate::catalog::Catalog;
use crate::pages::explore::{View, ranges};
use crate::paths::{self, TaskPath};
use crate::problem::Result;
use crate::ui::{self, Page, Section, format};
use crate::visit::Visit;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(path): Path<TaskPath>,
) -> Result<Html<String>> {
    let (t, words, name) = (visit.t, &visit.t.indicators, path.task()?);
    let detail = app.service.indicator(visit.caller(), &name).await?;
    let drawing = lineage::draw(t, &detail.entry.project, &detail.lineage).await?;

    let entry = &detail.entry;
    let crumbs = vec![
        ui::link(words.title, paths::INDICATORS.into()),
        ui::link(
            &entry.project,
            paths::with_query(paths::INDICATORS, [("project", &entry.project)]),
        ),
    ];
    let may_edit = visit.caller().role_on(&entry.project) >= Some(Role::Developer);
    let section = if entry.kind == IndicatorKind::Summary { "summaries" } else { "indicators" };
    let editor = paths::under("/edit", &format!("{}/{section}/{}", entry.project, entry.name));
    let actions = (
        entry.table.as_ref().map(|_| ui::button(t.terms.task, paths::task(name.as_str()), false)),
        may_edit.then(|| ui::button(words.edit, editor, false)),
        ui::button(t.explorer.open, View::of(entry).href(), true),
    );
    let heading = ui::heading(crumbs, &entry.name, ui::tag((words.kind_name)(entry.kind)), actions);
    let sentence = ui::block("padded sentence", (words.define)(&entry.meaning, &entry.by));
    let beside =
        (ui::soft(words.lineage_hint), detail.lineage.is_cut.then(|| ui::tag(words.lineage_cut)));
    let body = (
        heading,
        ui::about(entry.title.as_deref(), entry.description.as_deref()),
        facts(t, entry),
        ui::card("definition", words.definition, (), sentence),
        ui::card("lineage", words.lineage, beside, ui::block("lineage", drawing)),
        parts(t, &detail),
    );
    Ok(Page::new(&entry.name, body).within(Section::Indicators).live().show(&visit))
}

fn facts(t: &Catalog, entry: &IndicatorEntry) -> AnyView {
    let (words, freshness) = (&t.indicators, &entry.freshness);
    let text = |value: Option<String>| value.map(IntoAny::into_any);
    let computed = freshness.latest.map(|latest| match freshness.first {
        Some(first) => format::dates(first, latest),
        None => (words.through)(latest),
    });
    ui::facts(vec![
        (t.instance.owner, text(entry.owner.clone())),
        (words.freshness, Some(super::freshness(t, entry))),
        (words.computed, text(computed)),
        (words.gaps, text(ranges(t, &freshness.gaps))),
        (words.stale_dates, text(ranges(t, &freshness.stale))),
        (words.table, text(entry.table.clone())),
    ])
}

fn parts(t: &Catalog, detail: &IndicatorDetail) -> Option<AnyView> {
    let words = &t.indicators;
    let dimension = |name: &String| {
        let mut view = View::of(&detail.entry);
        view.request.by = vec![name.clone()];
        view! { <li>{ui::link(name, view.href())}</li> }.into_any()
    };
    let field = |(name, about): (&String, &String)| {
        view! { <li><code>{name.clone()}</code>{ui::soft(about)}</li> }.into_any()
    };
    let dimensions =
        ui::list(detail.dimensions.iter().map(dimension).collect(), words.no_dimensions);
    let fields = ui::list(detail.fields.iter().map(field).collect(), "");
    let cards = (
        (!detail.fields.is_empty())
            .then(|| ui::block("", ui::card("fields", words.fields, (), fields))),
        (detail.entry.kind != IndicatorKind::Summary)
            .then(|| ui::block("", ui::card("dimensions", words.dimensions, (), dimensions))),
    );
    (cards.0.is_some() || cards.1.is_some()).then(|| ui::block("columns", cards))
}
