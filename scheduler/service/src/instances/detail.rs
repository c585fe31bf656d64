//! One instance, with its edges and attempts.

use std::collections::BTreeMap;

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::analysis::Hazard;
use rota_core::{CrossCycle, Key, NeedKind, Scheduler, Span, State, TaskId, TaskName};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AttemptSummary, Found, InstanceView, Reason};
use crate::daemon::{View, row_key};
use crate::select::slot_time;
use crate::tables::table_of_edge;
use crate::{Caller, Error, Result, Role, Service, time};

/// Beyond this many on one side, the rest are only counted.
const MAX_EDGES: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InstanceDetail {
    pub instance: InstanceView,
    pub description: Option<String>,
    pub owner: Option<String>,
    /// An IANA name.
    pub zone: String,
    /// Null for a task without SQL.
    pub source: Option<String>,
    pub priority: u8,
    #[schema(value_type = String)]
    pub cross_cycle: CrossCycle,
    /// The task's present version.
    pub version: i32,
    /// The task has been removed from its project, and only its history is left.
    pub removed: bool,
    /// The caller may rerun, kill, mark or freeze it.
    pub may_operate: bool,
    /// Why a start from the top would not be the same as a first run, as in an action's `cautions`.
    #[schema(value_type = Option<Object>)]
    pub hazard: Option<Hazard>,
    /// A table that holds the only copy of rows that its script moved.
    pub only_copy: Option<String>,
    /// What it waits for, met or not.
    pub needs: Vec<EdgeView>,
    /// The instances that read it.
    pub readers: Vec<EdgeView>,
    /// Edges left out of those two lists, which hold 500 each.
    pub more_edges: usize,
    pub attempts: Vec<AttemptSummary>,
}

/// The far side of an edge: consecutive slots of one task.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = Edge)]
pub struct EdgeView {
    /// `upstream`, `self`, `downstream` or `turn`.
    #[schema(value_type = String)]
    pub kind: NeedKind,
    pub task: String,
    pub first: DateTime<FixedOffset>,
    pub last: DateTime<FixedOffset>,
    /// Their first business date.
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub slots: usize,
    /// How many are in each state. The rest have no instance.
    #[schema(value_type = BTreeMap<String, usize>)]
    pub states: BTreeMap<State, usize>,
    /// Slots without an instance impose no wait.
    pub optional: bool,
    /// The caller may open these instances.
    pub visible: bool,
    /// Rota derived it from the SQL, and nobody wrote it.
    pub derived: bool,
    /// The table that it was derived from, or for a `turn` the table that the two would share.
    pub table: Option<String>,
}

impl EdgeView {
    fn new(scheduler: &Scheduler, caller: &Caller, kind: NeedKind, id: TaskId, span: Span) -> Self {
        let (task, status) = (scheduler.task(id), scheduler.edge_status(id, span));
        Self {
            kind,
            task: task.spec().name.to_string(),
            first: time::scheduled(task, span.first),
            last: time::scheduled(task, span.last),
            from: span.first.bizdate(),
            to: span.last.bizdate(),
            slots: status.slots,
            states: status.states,
            optional: false,
            visible: caller.sees(&task.spec().name),
            derived: false,
            table: None,
        }
    }

    fn derived_from(self, table: Option<String>) -> Self {
        Self { derived: table.is_some(), table, ..self }
    }
}

impl Service {
    /// `slot` is the instance's scheduled time.
    pub async fn instance(
        &self,
        caller: &Caller,
        name: TaskName,
        slot: String,
    ) -> Result<InstanceDetail> {
        let caller = caller.clone();
        let find = move |live: &View| {
            let id = live.visible_task(&caller, &name)?;
            let task = live.scheduler.task(id);
            let found = task.calendar().slot_at(slot_time(&slot, &live.scheduler, &[id])?);
            let found = found.filter(|&slot| task.state(slot).is_some());
            let key = Key {
                task: id,
                slot: found
                    .ok_or_else(|| Error::NotFound(format!("{name} has no instance at {slot}")))?,
            };
            Ok((Found::new(live, key), describe(live, &caller, key)))
        };
        let (found, detail) = self.daemon.read(find).await?;
        let rows = self.store.attempts(&[row_key(found.key)]).await?;
        let attempts = (1..)
            .zip(&rows)
            .map(|(number, row)| AttemptSummary::new(row, number, found.zone))
            .collect();
        Ok(InstanceDetail { instance: found.complete(&rows), attempts, ..detail })
    }
}

/// All but what comes from the attempts.
fn describe(live: &View, caller: &Caller, key: Key) -> InstanceDetail {
    let (scheduler, published) = (&live.scheduler, live.published(key.task));
    let (task, spec) = (scheduler.task(key.task), &published.task.spec);
    let (needs, readers): (Vec<_>, _) = (scheduler.needs(key).collect(), scheduler.readers(key));
    let more_edges =
        needs.len().saturating_sub(MAX_EDGES) + readers.len().saturating_sub(MAX_EDGES);
    let instance = Found::new(live, key).complete(&[]);
    let turn_table = instance.waiting.iter().find_map(|reason| match reason {
        Reason::Turn { table, .. } => table.clone(),
        _ => None,
    });
    let needs = needs.into_iter().take(MAX_EDGES).map(|need| {
        let edge = EdgeView::new(scheduler, caller, need.kind, need.task, need.span);
        let edge = EdgeView { optional: need.optional, ..edge };
        match need.kind {
            NeedKind::Upstream | NeedKind::Own => {
                edge.derived_from(table_between(live, key.task, need.task))
            }
            NeedKind::Turn => EdgeView { table: turn_table.clone(), ..edge },
            NeedKind::Downstream => edge,
        }
    });
    let readers = readers.into_iter().take(MAX_EDGES).map(|(id, span)| {
        let kind = if id == key.task { NeedKind::Own } else { NeedKind::Downstream };
        let edge = EdgeView::new(scheduler, caller, kind, id, span);
        let table = table_between(live, id, key.task).filter(|_| edge.visible);
        edge.derived_from(table)
    });
    let leftover = task.instance(key.slot).and_then(|instance| instance.leftover);
    let (hazard, only_copy) =
        leftover.map_or((None, None), |left| (Some(left.hazard), left.only_copy));
    InstanceDetail {
        instance,
        description: published.task.description.clone(),
        owner: published.task.owner.clone(),
        zone: task.calendar().local(key.slot).timezone().name().to_owned(),
        source: spec.source.as_ref().map(ToString::to_string),
        priority: spec.priority,
        cross_cycle: task.spec().cross_cycle,
        version: published.version,
        removed: task.is_retired(),
        may_operate: !task.is_retired() && caller.has(Role::Operator, spec.name.as_str()),
        hazard,
        only_copy,
        needs: needs.collect(),
        readers: readers.collect(),
        more_edges,
        attempts: Vec::new(),
    }
}

/// The table for which `reader` has a derived edge to `writer`, or to itself a derived mode.
fn table_between(live: &View, reader: TaskId, writer: TaskId) -> Option<String> {
    let task = &live.published(reader).task;
    match reader == writer {
        true => task.derived.as_ref()?.reads_itself.clone(),
        false => table_of_edge(task, &live.published(writer).task.spec.name),
    }
}
