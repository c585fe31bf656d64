//! The commands by which operators and other systems change instances.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use rota_core::{ActionPlan, Key, Scheduler, State};
use rota_protocol::{ActionKind, BackfillChange, Result, time};
use rota_store::{Json, Named, rows};
use serde_json::json;

use super::daemon::Daemon;
use super::live::LiveState;
use crate::audit::audit_entry;
use crate::view::View;

impl Daemon {
    /// Carries out the action that `plan` finds in the present state. Returns the operation's id,
    /// and what else `plan` has worked out.
    pub async fn act<T: Send + 'static>(
        &self,
        actor: String,
        kind: ActionKind,
        plan: impl FnOnce(&Scheduler) -> Result<(ActionPlan, T)> + Send + 'static,
    ) -> Result<(i64, T)> {
        self.ask(move |live| {
            let (plan, result) = plan(&live.scheduler)?;
            Ok((carry_out(live, &actor, kind, plan), result))
        })
        .await
    }

    /// Pauses, resumes or cancels those instances of a backfill that `choose` finds.
    pub async fn steer(
        &self,
        actor: String,
        choose: impl FnOnce(&Scheduler) -> Result<(Vec<Key>, BackfillChange)> + Send + 'static,
    ) -> Result<BackfillChange> {
        self.ask(move |live| {
            let (keys, change) = choose(&live.scheduler)?;
            audit_steering(live, &actor, &change, &keys);
            live.scheduler.steer(change.action.into(), &keys);
            Ok(change)
        })
        .await
    }

    /// Records another system's result for the instance that `choose` finds. Returns that instance,
    /// and the state just after the report.
    pub async fn report(
        &self,
        reporter: String,
        state: State,
        message: Option<String>,
        choose: impl FnOnce(&View) -> Result<Key> + Send + 'static,
    ) -> Result<(Key, View)> {
        self.ask(move |live| {
            let key = choose(live)?;
            let task = live.view.scheduler.task(key.task);
            let (name, detail) = (
                &task.spec().name,
                json!({ "scheduled": time::scheduled(task, key.slot), "state": state }),
            );
            live.batch.audit.push(audit_entry(
                &reporter,
                Some(name.tenant()),
                "report",
                name.as_str(),
                &detail,
            ));
            live.record_report(key, state == State::Success, &reporter, message);
            Ok((key, live.view.clone()))
        })
        .await
    }

    /// Stores an audit entry for something that changes no state, but must be on record before it
    /// happens.
    pub async fn audit(&self, entry: rows::AuditEntry) -> Result<()> {
        self.ask(|live| {
            live.batch.audit.push(entry);
            Ok(())
        })
        .await
    }
}

/// Applies an action's plan, and returns the operation's id.
fn carry_out(live: &mut LiveState, actor: &str, action: ActionKind, mut plan: ActionPlan) -> i64 {
    live.last_operation_id += 1;
    let (id, scheduler) = (live.last_operation_id, &live.view.scheduler);
    live.batch.operations.push(rows::Operation {
        id,
        // The scheduler's time is used, so that attempts that start at once do not seem earlier.
        at: scheduler.now().timestamp_millis(),
        actor: actor.to_owned(),
        action: Named(action),
        targets: Json::of(&scheduler.targets(&plan)),
    });

    // Each project gets its own entry, so that a tenant's admins read only of their own tasks.
    let mut projects: BTreeMap<_, (BTreeSet<&str>, BTreeSet<NaiveDate>, usize)> = BTreeMap::new();
    let changed = plan.steps.iter().filter(|step| step.effect.changes_anything());
    let changed = changed.map(|step| (step.key.task, Some(step.key.slot.bizdate())));
    for (task, bizdate) in changed.chain(plan.whole_tasks.iter().map(|&id| (id, None))) {
        let name = &scheduler.task(task).spec().name;
        let (tasks, dates, count) = projects.entry(name.project()).or_default();
        tasks.insert(name.short());
        dates.extend(bizdate);
        *count += usize::from(bizdate.is_some());
    }
    for (project, (tasks, dates, count)) in projects {
        let detail = json!({ "id": id, "tasks": tasks, "from": dates.first(), "to": dates.last(), "instances": count });
        live.batch.audit.push(audit_entry(
            actor,
            Some(project.tenant()),
            &action.to_string(),
            project.as_str(),
            &detail,
        ));
    }
    plan.operation = Some(id);
    live.scheduler.act(&plan);
    id
}

/// Writes one entry for each project, so that a tenant's admins read only of their own tasks.
fn audit_steering(live: &mut LiveState, actor: &str, change: &BackfillChange, keys: &[Key]) {
    let mut projects = BTreeMap::<_, usize>::new();
    for keys in keys.chunk_by(|a, b| a.task == b.task) {
        let project = live.scheduler.task(keys[0].task).spec().name.project();
        *projects.entry(project).or_default() += keys.len();
    }
    for (project, count) in projects {
        live.batch.audit.push(audit_entry(
            actor,
            Some(project.tenant()),
            &format!("backfill.{}", change.action),
            project.as_str(),
            &json!({ "id": change.id, "instances": count }),
        ));
    }
}
