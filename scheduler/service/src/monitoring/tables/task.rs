//! This module describes one task's tables, and what Rota has derived from them.

use rota_core::analysis::TableWrite;
use rota_core::{Edge, TaskName, Turn};
use rota_definitions::{Derived, DerivedEdge, Task};
use rota_protocol::{Result, TableId, TaskEdge, TaskLineage, TaskTable, TaskTurn, UnreadStatement};
use rota_runtime::{View, describe_edge};

use crate::access::Caller;
use crate::service::Service;

impl Service {
    /// A task that has been removed has no tables and no derived edges.
    pub async fn task_lineage(&self, caller: &Caller, name: TaskName) -> Result<TaskLineage> {
        let caller = caller.clone();
        let describe = move |view: &View| {
            let id = caller.visible_task(view, &name)?;
            let (task, nothing) = (&view.published(id).task, Derived::default());
            let is_current = !view.scheduler.task(id).is_retired();
            let derived = task.derived.as_deref().filter(|_| is_current);
            Ok(lineage_of_task(&caller, task, derived.unwrap_or(&nothing)))
        };
        self.daemon.read(describe).await
    }
}

fn lineage_of_task(caller: &Caller, task: &Task, derived: &Derived) -> TaskLineage {
    let table = |name: &str| TableId::used_by(task, name);
    let write =
        |write: &TableWrite| TaskTable { table: table(&write.table), role: write.role.into() };
    let written_edge = |edge: &Edge| {
        let name = produced_table(task, &edge.upstream);
        TaskEdge {
            upstream: Some(edge.upstream.to_string()),
            matching: describe_edge(edge),
            derived: name.is_some(),
            table: name.as_deref().map(table),
        }
    };
    let derived_edge = |DerivedEdge { edge, table: name }: &DerivedEdge| TaskEdge {
        upstream: caller.sees(&edge.upstream).then(|| edge.upstream.to_string()),
        matching: describe_edge(edge),
        derived: true,
        table: Some(table(name)),
    };
    let turn = |turn: &Turn| TaskTurn {
        table: (!turn.table.is_empty()).then(|| turn.table.to_string()),
        per_date: turn.is_per_date,
    };
    let mut edges: Vec<TaskEdge> = task.spec.edges.iter().map(written_edge).collect();
    edges.sort_by_key(|edge| edge.derived);
    edges.extend(derived.edges.iter().map(derived_edge));
    let unread = derived.doubts.iter();
    let unread = unread.map(|&(statement, _, doubt)| UnreadStatement { statement, doubt });
    TaskLineage {
        task: task.spec.name.to_string(),
        environment: derived.environment.clone(),
        reads: derived.usage.read_tables().map(table).collect(),
        writes: derived.usage.writes.iter().map(write).collect(),
        derives_edges: task.derives_edges(),
        edges,
        left_out: derived.left_out.iter().map(derived_edge).collect(),
        reads_itself: derived.reads_itself.clone(),
        turns: derived.turns.iter().map(turn).collect(),
        unread: unread.collect(),
    }
}

/// Returns the table for which `task` waits for `upstream`, or `None` if a user wrote that edge.
pub(crate) fn table_of_edge(task: &Task, upstream: &TaskName) -> Option<String> {
    let mut edges = task.derived.as_ref()?.edges.iter();
    let derived = edges.find(|derived| derived.edge.upstream == *upstream);
    derived.map(|derived| derived.table.clone()).or_else(|| produced_table(task, upstream))
}

/// Returns the table that a generated task reads from `producer`. Such edges are in the task's
/// spec, though no user wrote them.
fn produced_table(task: &Task, producer: &TaskName) -> Option<String> {
    let inputs = task.build.as_ref().filter(|_| task.spec.kind.is_generated())?.inputs();
    let input = inputs.iter().find(|input| input.producer.task == *producer)?;
    Some(task.derived.as_ref()?.context.full_name(&input.table.to_string()))
}
