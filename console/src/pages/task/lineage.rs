//! A task's tables and edges, and the rest of what Rota has read in its SQL.

use leptos::prelude::*;
use rota_protocol::{TableId, TaskEdge, TaskLineage, TaskTurn, UnreadStatement};

use crate::catalog::Catalog;
use crate::pages::tables;
use crate::ui::{Block, Card, Footer, Link, Mark, More, NoticeBox, RowList, Small, Span, Tag};
use crate::{format, paths};

const MAX_ROWS: usize = 200;
const MAX_UNREAD: usize = 20;

pub fn cards(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let (left, right) = (used_tables(t, lineage), (edges(t, lineage), turns(t, lineage)));
    view! {
        <Block class="columns even">
            <Block>{left}</Block>
            <Block>{right}</Block>
        </Block>
    }
    .into_any()
}

pub fn unread(t: &Catalog, lineage: &TaskLineage) -> Option<AnyView> {
    let line = |unread: &UnreadStatement| {
        format!(
            "{} · {}",
            (t.instance.statement)(unread.statement),
            (t.scripts.doubt)(unread.doubt)
        )
    };
    let mut lines: Vec<String> = lineage.unread.iter().take(MAX_UNREAD).map(line).collect();
    let more = lineage.unread.len() - lines.len();
    lines.extend((more > 0).then(|| (t.terms.more)(more)));
    let lines = lines.join("\n");
    (!lines.is_empty()).then(|| {
        view! { <NoticeBox mark=Mark::Stale notice=&t.tables.unread verbatim=Some(&lines)/> }
            .into_any()
    })
}

fn rows(t: &Catalog, mut rows: Vec<AnyView>, none: &'static str) -> AnyView {
    let more = rows.split_off(rows.len().min(MAX_ROWS)).len();
    view! {
        <Block class="users"><RowList rows=rows empty=none/></Block>
        <More t=t count=more/>
    }
    .into_any()
}

fn row(main: impl IntoAny, tag: Option<&'static str>) -> AnyView {
    view! {
        <li>
            <Block class="grow">{main.into_any()}</Block>
            <Block class="tags">{tag.map(|text| view! { <Tag text=text/> })}</Block>
        </li>
    }
    .into_any()
}

fn used_tables(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let words = &t.tables;
    let writes = lineage.writes.iter().map(|write| (&write.table, (words.role)(write.role)));
    let all = writes.chain(lineage.reads.iter().map(|table| (table, words.reads)));
    let all = all.map(|(table, usage)| row(tables::link(table), Some(usage))).collect();
    let environment = lineage.environment.as_deref().map(words.environment);
    let environment = environment.map(|text| view! { <Tag text=text/> }.into_any());
    view! {
        <Card id="tables" title=words.title beside=environment>
            {rows(t, all, words.no_tables)}
        </Card>
    }
    .into_any()
}

fn edges(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let (words, project) = (&t.tables, format::split_name(&lineage.task).0);
    let describe = |edge: &TaskEdge| {
        let upstream = match &edge.upstream {
            Some(task) => {
                view! { <Link text=format::name_within(task, project) href=paths::task(task)/> }
                    .into_any()
            }
            None => words.hidden_task.into_any(),
        };
        let keys = (!edge.matching.is_empty()).then(|| {
            view! {
                " "
                <code>{edge.matching.clone()}</code>
            }
            .into_any()
        });
        (
            view! { <Span class="reason">{upstream}</Span> }.into_any(),
            keys,
            edge.table
                .as_ref()
                .map(|table| view! { <Small>{tables::link(table)}</Small> }.into_any()),
        )
    };
    let in_force = lineage.edges.iter().map(|edge| {
        row(describe(edge), Some(if edge.derived { words.derived } else { words.written }))
    });
    let left_out = (lineage.left_out.iter()).map(|edge| {
        row(
            (describe(edge), view! { <Small>{words.left_out_hint}</Small> }.into_any()),
            Some(words.left_out),
        )
    });
    let own_run = lineage.reads_itself.iter().map(|table| {
        let about = (
            view! { <Small>{table_name(lineage, table)}</Small> }.into_any(),
            view! { <Small>{words.reads_itself_hint}</Small> }.into_any(),
        );
        row(
            (view! { <Span class="reason">{words.own_previous_run}</Span> }.into_any(), about),
            Some(words.derived),
        )
    });
    let all = left_out.chain(own_run).chain(in_force).collect();
    let hint = !lineage.derives_edges && !lineage.reads.is_empty();
    let hint = hint.then(|| view! { <Footer>{words.not_deriving}</Footer> });
    view! { <Card id="edges" title=words.edges>{rows(t, all, words.no_edges)}{hint}</Card> }
        .into_any()
}

fn turns(t: &Catalog, lineage: &TaskLineage) -> Option<AnyView> {
    let words = &t.tables;
    let turn = |turn: &TaskTurn| {
        let table = turn.table.as_ref().map(|table| table_name(lineage, table));
        row(
            table.unwrap_or(words.unknown_tables.into_any()),
            turn.per_date.then_some(words.turn_per_date),
        )
    };
    let all: Vec<AnyView> = lineage.turns.iter().map(turn).collect();
    (!all.is_empty()).then(|| {
        view! {
            <Card id="turns" title=words.turns>
                {rows(t, all, "")}
                <Footer>{words.turns_hint}</Footer>
            </Card>
        }
        .into_any()
    })
}

/// A scratch table that the script drops again has no page to link to.
fn table_name(lineage: &TaskLineage, name: &str) -> AnyView {
    let mut known = lineage.writes.iter().map(|write| &write.table).chain(&lineage.reads);
    let known: Option<&TableId> = known.find(|table| table.name == name);
    known.map_or_else(
        || view! { <Span class="table-name">{name.to_owned()}</Span> }.into_any(),
        tables::link,
    )
}
