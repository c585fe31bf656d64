//! One instance, with its edges and attempts.

use rota_core::{Key, NeedKind, Scheduler, Span, TaskId, TaskName};
use rota_protocol::{EdgeView, Error, InstanceDetail, Reason, Result, Role, time};
use rota_runtime::{View, row_key};

use super::attempts::attempt_summary;
use super::list::FoundInstance;
use crate::access::Caller;
use crate::monitoring::messages;
use crate::monitoring::select::slot_time;
use crate::monitoring::tables::table_of_edge;
use crate::service::Service;

/// Beyond this many on one side, the rest are only counted.
const MAX_EDGES: usize = 500;

fn edge_view(
    scheduler: &Scheduler,
    caller: &Caller,
    kind: NeedKind,
    id: TaskId,
    span: Span,
) -> EdgeView {
    let (task, status) = (scheduler.task(id), scheduler.edge_status(id, span));
    EdgeView {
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

impl Service {
    /// `slot` is the instance's scheduled time.
    pub async fn instance(
        &self,
        caller: &Caller,
        name: TaskName,
        slot: String,
    ) -> Result<InstanceDetail> {
        let caller = caller.clone();
        let find = move |view: &View| {
            let id = caller.visible_task(view, &name)?;
            let task = view.scheduler.task(id);
            let found = task.calendar().slot_at(slot_time(&slot, &view.scheduler, &[id])?);
            let found = found.filter(|&slot| task.state(slot).is_some());
            let key = Key {
                task: id,
                slot: found
                    .ok_or_else(|| Error::NotFound(messages::instance_not_found(&name, &slot)))?,
            };
            Ok((FoundInstance::new(view, key), describe(view, &caller, key)))
        };
        let (found, detail) = self.daemon.read(find).await?;
        let rows = self.store.attempts(&[row_key(found.key)]).await?;
        let attempts = (1..)
            .zip(&rows)
            .map(|(number, row)| attempt_summary(row, number, found.zone))
            .collect();
        Ok(InstanceDetail { instance: found.complete(&rows), attempts, ..detail })
    }
}

/// Describes an instance, without the parts that come from its attempts.
fn describe(view: &View, caller: &Caller, key: Key) -> InstanceDetail {
    let (scheduler, published) = (&view.scheduler, view.published(key.task));
    let (task, spec) = (scheduler.task(key.task), &published.task.spec);
    let (needs, readers): (Vec<_>, _) = (scheduler.needs(key).collect(), scheduler.readers(key));
    let more_edges =
        needs.len().saturating_sub(MAX_EDGES) + readers.len().saturating_sub(MAX_EDGES);
    let instance = FoundInstance::new(view, key).complete(&[]);
    let turn_table = instance.waiting.iter().find_map(|reason| match reason {
        Reason::Turn { table, .. } => table.clone(),
        _ => None,
    });
    let needs = needs.into_iter().take(MAX_EDGES).map(|need| {
        let edge = edge_view(scheduler, caller, need.kind, need.task, need.span);
        let edge = EdgeView { optional: need.optional, ..edge };
        match need.kind {
            NeedKind::Upstream | NeedKind::Own => {
                edge.derived_from(table_between(view, key.task, need.task))
            }
            NeedKind::Turn => EdgeView { table: turn_table.clone(), ..edge },
            NeedKind::Downstream => edge,
        }
    });
    let readers = readers.into_iter().take(MAX_EDGES).map(|(id, span)| {
        let kind = if id == key.task { NeedKind::Own } else { NeedKind::Downstream };
        let edge = edge_view(scheduler, caller, kind, id, span);
        let table = table_between(view, id, key.task).filter(|_| edge.visible);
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

/// Returns the table behind `reader`'s derived edge to `writer`. If they are the same task, it
/// returns the table behind the task's derived mode.
fn table_between(view: &View, reader: TaskId, writer: TaskId) -> Option<String> {
    let task = &view.published(reader).task;
    match reader == writer {
        true => task.derived.as_ref()?.reads_itself.clone(),
        false => table_of_edge(task, &view.published(writer).task.spec.name),
    }
}
