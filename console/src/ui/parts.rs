//! Links, cards, tables and the other boxes that pages are made of.

use leptos::prelude::*;

use super::format;
use crate::catalog::Catalog;

pub fn link(text: impl Into<String>, href: String) -> AnyView {
    view! { <a href=href>{text.into()}</a> }.into_any()
}

pub fn button(text: impl Into<String>, href: String, is_primary: bool) -> AnyView {
    let class = if is_primary { "button primary" } else { "button" };
    view! { <a class=class href=href>{text.into()}</a> }.into_any()
}

pub fn span(class: &'static str, body: impl IntoAny) -> AnyView {
    view! { <span class=class>{body.into_any()}</span> }.into_any()
}

pub fn soft(text: impl Into<String>) -> AnyView {
    span("soft", text.into())
}

pub fn small(body: impl IntoAny) -> AnyView {
    view! { <small>{body.into_any()}</small> }.into_any()
}

pub fn block(class: &'static str, body: impl IntoAny) -> AnyView {
    view! { <div class=class>{body.into_any()}</div> }.into_any()
}

pub fn footer(body: impl IntoAny) -> AnyView {
    view! { <footer>{body.into_any()}</footer> }.into_any()
}

pub fn pre(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <pre class=class tabindex="0">{text.into()}</pre> }.into_any()
}

/// A page's title, with what stands above it, beside it, and at the far side.
pub fn heading(
    crumbs: Vec<AnyView>,
    title: impl Into<String>,
    beside: impl IntoAny,
    side: impl IntoAny,
) -> AnyView {
    let crumbs =
        (!crumbs.is_empty()).then(|| view! { <nav class="crumbs">{crumbs}</nav> }.into_any());
    let title = block("row", (view! { <h1>{title.into()}</h1> }.into_any(), beside.into_any()));
    view! { <header id="heading" class="heading"><div>{crumbs}{title}</div>{block("row", side)}</header> }
        .into_any()
}

pub fn card(
    id: &'static str,
    title: impl Into<String>,
    beside: impl IntoAny,
    body: impl IntoAny,
) -> AnyView {
    let header = view! { <header><h2>{title.into()}</h2>{beside.into_any()}</header> }.into_any();
    view! { <section id=id class="card">{header}{body.into_any()}</section> }.into_any()
}

pub fn panel(id: &'static str, body: impl IntoAny) -> AnyView {
    view! { <section id=id class="card">{body.into_any()}</section> }.into_any()
}

/// On a phone each row becomes a block, and each cell takes its heading with it.
pub fn table(headings: &[&'static str], rows: Vec<(String, Vec<AnyView>)>) -> AnyView {
    let row = |(id, cells): (String, Vec<AnyView>)| {
        let cells = headings.iter().zip(cells);
        let cells =
            cells.map(|(&label, cell)| view! { <td data-label=label>{cell}</td> }.into_any());
        view! { <tr data-id=id>{cells.collect_view()}</tr> }.into_any()
    };
    let rows = rows.into_iter().map(row).collect_view();
    let headings = headings.iter().map(|&text| view! { <th>{text}</th> }.into_any()).collect_view();
    view! { <table class="stacks"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table> }
        .into_any()
}

/// A table's cells, which may be of any types.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$(leptos::prelude::IntoAny::into_any($cell)),*] };
}
pub(crate) use cells;

/// The link that `j` and `k` stop at, with a line under it.
pub fn row_link(text: impl Into<String>, href: String, under: impl IntoAny) -> AnyView {
    view! { <a href=href data-row="">{text.into()}</a>{small(under)} }.into_any()
}

/// A task's short name over its project and title.
pub fn task_link(task: &str, title: Option<&str>, href: String) -> AnyView {
    let (project, name) = format::split_name(task);
    let about = title.iter().fold(project.to_owned(), |about, title| about + " · " + title);
    let hint = format!("{name}\n{about}");
    view! { <div class="named" title=hint>{row_link(name, href, about)}</div> }.into_any()
}

/// Those without a value are left out.
pub fn facts(facts: Vec<(&'static str, Option<AnyView>)>) -> AnyView {
    let facts = facts.into_iter().filter_map(|(name, value)| {
        value.map(|value| view! { <div><dt>{name}</dt><dd>{value}</dd></div> }.into_any())
    });
    view! { <dl id="facts" class="facts">{facts.collect_view()}</dl> }.into_any()
}

pub fn blank(title: impl Into<String>, hint: &'static str, way_out: impl IntoAny) -> AnyView {
    block("blank", view! { <h2>{title.into()}</h2><p>{hint}</p>{way_out.into_any()} })
}

pub fn errors(lines: impl IntoIterator<Item = String>) -> AnyView {
    let lines = lines.into_iter().map(|line| view! { <p>{line}</p> }.into_any()).collect_view();
    view! { <div class="notice failed" role="alert">{lines}</div> }.into_any()
}

/// Pages count from 0 here. Nothing, if all fits on the first.
pub fn pager(
    t: &Catalog,
    (page, size): (usize, usize),
    total: usize,
    href: impl Fn(usize) -> String,
) -> Option<AnyView> {
    let (first, last) = ((page * size + 1).min(total), ((page + 1) * size).min(total));
    let previous = page.checked_sub(1).map(|page| button(t.list.previous_page, href(page), false));
    let next = (last < total).then(|| button(t.list.next_page, href(page + 1), false));
    (page > 0 || total > size)
        .then(|| footer((span("grow", (t.list.range)(first, last, total)), previous, next)))
}

/// For a list that is paged by cursor.
pub fn onward(
    t: &Catalog,
    is_first: bool,
    next: Option<&str>,
    href: impl Fn(Option<&str>) -> String,
) -> Option<AnyView> {
    let first = (!is_first).then(|| button(t.list.first_page, href(None), false));
    let next = next.map(|cursor| button(t.list.next_page, href(Some(cursor)), false));
    (first.is_some() || next.is_some()).then(|| footer((span("grow", ()), first, next)))
}
