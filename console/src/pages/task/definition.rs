//! A task's definition, its versions, and what one of them changed.

use leptos::prelude::*;
use rota_protocol::{Definition, Diff, Page, PageRequest};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::format::inline;
use crate::paths;
use crate::ui::{Block, Card, CursorPager, DiffLines, Preformatted, RowLink, RowList, Timestamp};

pub fn card(t: &Catalog, shown: &Definition) -> AnyView {
    let keys = shown.definition.as_ref().and_then(Value::as_object).into_iter().flatten();
    let (scripts, settings): (Vec<_>, Vec<_>) = keys.partition(|(key, value)| {
        *key == "sql" || value.as_str().is_some_and(|text| text.contains('\n'))
    });
    let entry = |(key, value): &(&String, &Value)| {
        view! {
            <dt>{key.to_string()}</dt>
            <dd>{inline(value)}</dd>
        }
        .into_any()
    };
    let is_empty = scripts.is_empty() && settings.is_empty();
    let settings = (!settings.is_empty()).then(|| {
        view! { <dl class="settings">{settings.iter().map(entry).collect_view()}</dl> }
    });
    let scripts = scripts.into_iter().map(|(key, value)| {
        view! {
            <figure class="statement">
                <figcaption>{key.clone()}</figcaption>
                <Preformatted text=inline(value)/>
            </figure>
        }
    });
    let none = if shown.definition.is_some() { t.task.all_defaults } else { t.task.removal };
    view! {
        <Card id="definition" title=t.task.definition note=(t.task.version)(shown.version)>
            {settings}
            {scripts.collect_view()}
            {is_empty.then(|| view! { <Block class="padded soft">{none}</Block> })}
        </Card>
    }
    .into_any()
}

pub fn changes(t: &Catalog, diff: &Diff) -> AnyView {
    let body = match diff.diff.is_empty() {
        true => view! { <Block class="padded soft">{t.task.same_text}</Block> }.into_any(),
        false => view! { <DiffLines t=t diff=&diff.diff/> }.into_any(),
    };
    view! { <Card id="changes" title=(t.task.changes)(diff.from, diff.to)>{body}</Card> }.into_any()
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
        let current = (definition.version == chosen).then_some("true");
        view! {
            <li aria-current=current>
                <Block class="grow">
                    <RowLink
                        text=(t.task.version)(definition.version)
                        href=href(Some(definition.version), page.cursor.as_deref())
                    >
                        {definition.author.clone()}
                    </RowLink>
                </Block>
                <Timestamp at=definition.created.fixed_offset()/>
            </li>
        }
        .into_any()
    });
    let pager = view! {
        <CursorPager
            t=t
            is_first=page.cursor.is_none()
            next=versions.next.as_deref()
            href={|cursor| href(None, cursor)}
        />
    };
    view! {
        <Card id="versions" title=t.task.versions>
            <RowList rows=items.collect()/>
            {pager}
        </Card>
    }
    .into_any()
}
