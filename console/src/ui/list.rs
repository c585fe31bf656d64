//! Tables, lists, and the footers that lead to the rest of them.

use leptos::prelude::*;

use super::content::Content;
use super::layout::{Block, Footer};
use super::link::LinkButton;
use super::text::Span;
use crate::catalog::Catalog;

/// Each line of a diff is an element, and a script may be very long.
const MAX_DIFF_LINES: usize = 2000;

/// Shows rows, each an id for live updates and its cells. On a phone each row becomes a block,
/// and each cell takes its heading with it.
#[component]
pub fn DataTable(
    #[prop(into)] headings: Vec<&'static str>,
    rows: Vec<(String, Vec<AnyView>)>,
) -> AnyView {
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

/// Shows a card's rows, or the text `empty` if there are none.
#[component]
pub fn RowList(
    #[prop(optional)] rows: Vec<AnyView>,
    #[prop(optional)] empty: &'static str,
) -> AnyView {
    match rows.is_empty() {
        true => view! { <Block class="padded soft">{empty}</Block> }.into_any(),
        false => view! { <ul class="rows">{rows}</ul> }.into_any(),
    }
}

/// Shows a row of a [`RowList`] whose children take its whole width.
#[component]
pub fn ListRow(children: Content) -> AnyView {
    view! { <li><Block class="grow">{children.view()}</Block></li> }.into_any()
}

/// Holds the [`Fact`]s of a page.
#[component]
pub fn Facts(children: Content) -> AnyView {
    view! { <dl id="facts" class="facts">{children.view()}</dl> }.into_any()
}

/// Shows a labelled value, or nothing if there is no value.
#[component]
pub fn Fact(label: &'static str, value: Option<AnyView>) -> AnyView {
    value.map(|value| view! { <div><dt>{label}</dt><dd>{value}</dd></div> }.into_any()).into_any()
}

/// Shows a unified diff, with added and removed lines in colour.
#[component]
pub fn DiffLines<'a>(t: &'a Catalog, diff: &'a str) -> AnyView {
    let lines = diff.lines().take(MAX_DIFF_LINES).map(|line| {
        let class = match line.chars().next() {
            Some('+') => "success",
            Some('-') => "failed",
            Some('@') => "soft",
            _ => "",
        };
        view! { <Block class=class>{line.to_owned()}</Block> }.into_any()
    });
    view! {
        <Block class="diff">{lines.collect_view()}</Block>
        <More t=t count=diff.lines().count().saturating_sub(MAX_DIFF_LINES)/>
    }
    .into_any()
}

/// Says how many rows were left out, if any were.
#[component]
pub fn More<'a>(t: &'a Catalog, count: usize) -> AnyView {
    (count > 0).then(|| view! { <Footer>{(t.terms.more)(count)}</Footer> }.into_any()).into_any()
}

/// Links to the pages around `page`, which counts from 0. It shows nothing if all fits on one page.
#[component]
pub fn Pager<'a>(
    t: &'a Catalog,
    page: usize,
    size: usize,
    total: usize,
    href: impl Fn(usize) -> String,
) -> AnyView {
    let (first, last) = ((page * size + 1).min(total), ((page + 1) * size).min(total));
    let previous = page.checked_sub(1).map(|page| page_button(t.list.previous_page, href(page)));
    let next = (last < total).then(|| page_button(t.list.next_page, href(page + 1)));
    let range = (t.list.range)(first, last, total);
    (page > 0 || total > size)
        .then(|| {
            view! {
                <Footer>
                    <Span class="grow">{range}</Span>
                    {previous}
                    {next}
                </Footer>
            }
            .into_any()
        })
        .into_any()
}

/// Links to the first and the next page of a list that is paged by cursor.
#[component]
pub fn CursorPager<'a>(
    t: &'a Catalog,
    is_first: bool,
    next: Option<&'a str>,
    href: impl Fn(Option<&str>) -> String,
) -> AnyView {
    let first = (!is_first).then(|| page_button(t.list.first_page, href(None)));
    let next = next.map(|cursor| page_button(t.list.next_page, href(Some(cursor))));
    (first.is_some() || next.is_some())
        .then(|| {
            view! {
                <Footer>
                    <Span class="grow"/>
                    {first}
                    {next}
                </Footer>
            }
            .into_any()
        })
        .into_any()
}

fn page_button(text: &'static str, href: String) -> AnyView {
    view! { <LinkButton text=text href=href/> }.into_any()
}
