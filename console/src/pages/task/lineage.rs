//! A task's tables and edges, and the rest of what Rota has read in its SQL.

use leptos::prelude::*;
use rota_service::{TableId, TaskEdge, TaskLineage, TaskTurn, UnreadStatement};

use crate::catalog::Catalog;
use crate::pages::tables;
use crate::paths;
use crate::ui::{self, Mark, format};

const MAX_ROWS: usize = 200;
const MAX_UNREAD: usize = 20;

pub fn cards(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let (left, right) = (used_tables(t, lineage), (edges(t, lineage), turns(t, lineage)));
    ui::block("columns even", (ui::block("", left), ui::block("", right)))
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
    (!lines.is_empty()).then(|| ui::notice(Mark::Stale, &t.tables.unread, Some(&lines.join("\n"))))
}

fn rows(t: &Catalog, mut rows: Vec<AnyView>, none: &'static str) -> AnyView {
    let more = rows.split_off(rows.len().min(MAX_ROWS)).len();
    let more = (more > 0).then(|| ui::footer((t.terms.more)(more)));
    (ui::block("users", ui::list(rows, none)), more).into_any()
}

fn row(main: impl IntoAny, tag: Option<&'static str>) -> AnyView {
    view! { <li>{ui::block("grow", main)}{ui::block("tags", tag.map(ui::tag))}</li> }.into_any()
}

fn used_tables(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let words = &t.tables;
    let writes = lineage.writes.iter().map(|write| (&write.table, (words.role)(write.role)));
    let all = writes.chain(lineage.reads.iter().map(|table| (table, words.reads)));
    let all = all.map(|(table, usage)| row(tables::link(table), Some(usage))).collect();
    let environment = lineage.environment.as_deref().map(words.environment);
    let environment = environment.map(|text| ui::span("tag", text));
    ui::card("tables", words.title, environment, rows(t, all, words.no_tables))
}

fn edges(t: &Catalog, lineage: &TaskLineage) -> AnyView {
    let (words, project) = (&t.tables, format::split_name(&lineage.task).0);
    let describe = |edge: &TaskEdge| {
        let upstream = match &edge.upstream {
            Some(task) => ui::link(format::name_within(task, project), paths::task(task)),
            None => words.hidden_task.into_any(),
        };
        let keys = (!edge.matching.is_empty())
            .then(|| (" ", view! { <code>{edge.matching.clone()}</code> }).into_any());
        (
            ui::span("reason", upstream),
            keys,
            edge.table.as_ref().map(|table| ui::small(tables::link(table))),
        )
    };
    let in_force = lineage.edges.iter().map(|edge| {
        row(describe(edge), Some(if edge.derived { words.derived } else { words.written }))
    });
    let left_out = (lineage.left_out.iter())
        .map(|edge| row((describe(edge), ui::small(words.left_out_hint)), Some(words.left_out)));
    let own_run = lineage.reads_itself.iter().map(|table| {
        let about = (ui::small(table_name(lineage, table)), ui::small(words.reads_itself_hint));
        row((ui::span("reason", words.own_previous_run), about), Some(words.derived))
    });
    let all = left_out.chain(own_run).chain(in_force).collect();
    let hint = !lineage.derives_edges && !lineage.reads.is_empty();
    let hint = hint.then(|| ui::footer(words.not_deriving));
    ui::card("edges", words.edges, (), (rows(t, all, words.no_edges), hint))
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
        ui::card("turns", words.turns, (), (rows(t, all, ""), ui::footer(words.turns_hint)))
    })
}

/// A scratch table that the script drops again has no page to link to.
fn table_name(lineage: &TaskLineage, name: &str) -> AnyView {
    let mut known = lineage.writes.iter().map(|write| &write.table).chain(&lineage.reads);
    let known: Option<&TableId> = known.find(|table| table.name == name);
    known.map_or_else(|| ui::span("table-name", name.to_owned()), tables::link)
}
