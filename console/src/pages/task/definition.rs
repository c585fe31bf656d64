//! A task's definition, its versions, and what one of them changed.

use leptos::prelude::*;
use rota_service::{Definition, Diff, Page, PageRequest};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::paths;
use crate::ui;
use crate::ui::format::inline;

/// A line is an element, and a script may be very long.
const MAX_DIFF_LINES: usize = 2000;

pub fn card(t: &Catalog, shown: &Definition) -> AnyView {
    let keys = shown.definition.as_ref().and_then(Value::as_object).into_iter().flatten();
    let (scripts, settings): (Vec<_>, Vec<_>) = keys.partition(|(key, value)| {
        *key == "sql" || value.as_str().is_some_and(|text| text.contains('\n'))
    });
    let entry = |(key, value): &(&String, &Value)| {
        view! { <dt>{key.to_string()}</dt><dd>{inline(value)}</dd> }.into_any()
    };
    let is_empty = scripts.is_empty() && settings.is_empty();
    let settings = (!settings.is_empty()).then(|| {
        view! { <dl class="settings">{settings.iter().map(entry).collect_view()}</dl> }.into_any()
    });
    let scripts = scripts.into_iter().map(|(key, value)| {
        view! { <figure class="statement"><figcaption>{key.clone()}</figcaption>{ui::pre("", inline(value))}</figure> }.into_any()
    });
    let none = if shown.definition.is_some() { t.task.all_defaults } else { t.task.removal };
    let body = (settings, scripts.collect_view(), is_empty.then(|| ui::block("padded soft", none)));
    ui::card("definition", t.task.definition, ui::soft((t.task.version)(shown.version)), body)
}

pub fn diff_lines(t: &Catalog, diff: &str) -> AnyView {
    let lines = diff.lines().take(MAX_DIFF_LINES).map(|line| {
        let class = match line.chars().next() {
            Some('+') => "success",
            Some('-') => "failed",
            Some('@') => "soft",
            _ => "",
        };
        ui::block(class, line.to_owned())
    });
    let more = diff.lines().count().checked_sub(MAX_DIFF_LINES).filter(|&more| more > 0);
    let more = more.map(|count| ui::footer((t.terms.more)(count)));
    (ui::block("diff", lines.collect_view()), more).into_any()
}

pub fn changes(t: &Catalog, diff: &Diff) -> AnyView {
    let body = match diff.diff.is_empty() {
        true => ui::block("padded soft", t.task.same_text),
        false => diff_lines(t, &diff.diff),
    };
    ui::card("changes", (t.task.changes)(diff.from, diff.to), (), body)
}

pub fn versions(
    t: &Catalog,
    task: &str,
    versions: &Page<Definition>,
    page: &PageRequest,
    chosen: i32,
) -> AnyView {
    let href = |version: Option<i32>, older: Option<&str>| {
        let pairs = version.map(|version| ("version", version.to_string())).into_iter();
        paths::with_query(
            &paths::task(task),
            pairs.chain(older.map(|cursor| ("older", cursor.to_owned()))),
        )
    };
    let items = versions.items.iter().map(|definition| {
        let link = ui::row_link((t.task.version)(definition.version), href(Some(definition.version), page.cursor.as_deref()), definition.author.clone());
        let current = (definition.version == chosen).then_some("true");
        view! { <li aria-current=current>{ui::block("grow", link)}{ui::time(&definition.created.fixed_offset())}</li> }.into_any()
    });
    let pager =
        ui::onward(t, page.cursor.is_none(), versions.next.as_deref(), |cursor| href(None, cursor));
    ui::card("versions", t.task.versions, (), (ui::list(items.collect(), ""), pager))
}
