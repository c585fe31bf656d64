//! Previewing and carrying out an action.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::{
    Action, ActionPlan, ActionRefusal, Effect, Gap, MAX_ACTION_INSTANCES, Scheduler, Selection,
    Start, State, TaskName, When,
};
use rota_definitions::Problem;
use rota_store::rows;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::cautions::{self, Caution};
use crate::daemon::{Live, View, json};
use crate::{Caller, Error, MissingSlots, Result, Role, Select, Service, StateName, audit, time};

const MAX_LISTED: usize = 1000;
/// A backfill further ahead is a mistyped date, whose instances would wait for years.
const MAX_DAYS_AHEAD: i64 = 31;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ActionKind {
    Backfill,
    Rerun,
    Kill,
    #[serde(alias = "mark-success")]
    MarkSuccess,
    Freeze,
    Unfreeze,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ActionRequest {
    /// `tenant/project/task`, with `*` allowed.
    #[schema(example = json!(["retail/sales/*"]))]
    pub tasks: Vec<String>,
    /// The first business date.
    pub from: Option<NaiveDate>,
    /// The last business date.
    pub to: Option<NaiveDate>,
    /// One slot's time, instead of dates. Without an offset it is read in the tasks' zone.
    pub slot: Option<String>,
    /// Only instances in one of these states.
    #[serde(default)]
    #[schema(value_type = Vec<StateName>)]
    pub states: Vec<State>,
    /// Only stale successes.
    #[serde(default)]
    pub stale: bool,
    /// For a backfill: also run the upstream slots that have no instance.
    #[serde(default)]
    pub upstream: bool,
    /// For a backfill or a rerun: also run what reads these instances.
    #[serde(default)]
    pub downstream: bool,
    /// For a backfill or a rerun: scripts that stopped halfway go on from the failed statement.
    #[serde(default)]
    pub resume: bool,
    /// Or they start from the top, even where that drops the only copy of some rows.
    #[serde(default)]
    pub from_top: bool,
    /// Only show what it would do.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ActionResult {
    /// For following its progress. Null for a dry run.
    pub id: Option<i64>,
    pub action: ActionKind,
    /// The instances that it changes.
    pub changed: usize,
    /// Selected slots that it leaves alone.
    pub skipped: usize,
    /// Tasks that it freezes or unfreezes as a whole.
    pub whole_tasks: Vec<String>,
    /// By task and time. At most 1,000 groups, with those that change first.
    pub touched: Vec<Touched>,
    /// Groups left out of `touched`.
    pub more: usize,
    /// Tasks that it does not run, though they have read what it rewrites. They become stale.
    pub outdates: Vec<String>,
    /// Instances for which a start from the top is not the same as a first run. At most 100.
    pub cautions: Vec<Caution>,
}

/// Slots of one task that are in the same state and get the same treatment.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Touched {
    pub task: String,
    pub first: DateTime<FixedOffset>,
    pub last: DateTime<FixedOffset>,
    /// Their first business date.
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub count: usize,
    /// Before the action. Null for slots without an instance.
    #[schema(value_type = Option<StateName>)]
    pub state: Option<State>,
    /// `create`, `reopen`, `run_again`, `kill`, `mark_success`, `freeze` or `unfreeze`; or why
    /// they are left alone: `already_open`, `no_instance`, `future` or `wrong_state`.
    #[schema(value_type = String)]
    pub effect: Effect,
}

impl ActionRequest {
    fn action(&self, kind: ActionKind) -> Result<Action> {
        let Self { upstream, downstream, .. } = *self;
        match kind {
            ActionKind::Backfill => Ok(Action::Backfill { upstream, downstream }),
            _ if upstream => Err(Error::invalid("upstream", "is only for a backfill")),
            ActionKind::Rerun => Ok(Action::Rerun { downstream }),
            _ if downstream => {
                Err(Error::invalid("downstream", "is only for a backfill or a rerun"))
            }
            ActionKind::Kill => Ok(Action::Kill),
            ActionKind::MarkSuccess => Ok(Action::MarkSuccess),
            ActionKind::Freeze => Ok(Action::Freeze),
            ActionKind::Unfreeze => Ok(Action::Unfreeze),
        }
    }

    fn start(&self, kind: ActionKind) -> Result<Option<Start>> {
        let field = if self.resume { "resume" } else { "from_top" };
        match (self.resume, self.from_top) {
            (false, false) => Ok(None),
            (true, true) => Err(Error::invalid(field, "cannot go with `from_top`: choose one")),
            _ if !matches!(kind, ActionKind::Backfill | ActionKind::Rerun) => {
                Err(Error::invalid(field, "is only for a backfill or a rerun"))
            }
            (resume, _) => Ok(Some(if resume { Start::Resume } else { Start::Top })),
        }
    }

    fn selection(
        self,
        kind: ActionKind,
        scheduler: &Scheduler,
        caller: &Caller,
    ) -> Result<Selection> {
        let Self { tasks, from, to, slot, states, stale, .. } = self;
        let select = Select { tasks, from, to, slot, states, stale };
        let mut selection = select.resolve(scheduler, caller)?;
        selection.tasks.retain(|&id| !scheduler.task(id).is_retired());
        if selection.tasks.is_empty() {
            return Err(Error::NotFound(format!(
                "no published task that you can see matches {:?}",
                select.tasks.join(" ")
            )));
        }
        for &id in &selection.tasks {
            caller.require_on_task(Role::Operator, &scheduler.task(id).spec().name)?;
        }
        let is_narrowed =
            select.stale || !(select.states.is_empty() || select.states.contains(&State::Success));
        let needs_dates = match kind {
            ActionKind::Backfill => true,
            ActionKind::Freeze | ActionKind::Unfreeze => false,
            _ => !is_narrowed,
        };
        if needs_dates && selection.when == When::Any {
            return Err(Error::invalid(
                "from",
                "is needed, with `to`, unless a `slot` says which instances",
            ));
        }
        Ok(selection)
    }
}

impl Service {
    pub async fn act(
        &self,
        caller: &Caller,
        kind: ActionKind,
        request: ActionRequest,
    ) -> Result<ActionResult> {
        let dry_run = request.dry_run;
        self.act_on_all(caller, kind, vec![request], dry_run).await
    }

    /// One action on all that the requests select, so that what they share is touched once.
    pub async fn act_on_all(
        &self,
        caller: &Caller,
        kind: ActionKind,
        requests: Vec<ActionRequest>,
        dry_run: bool,
    ) -> Result<ActionResult> {
        let caller = caller.clone();
        if dry_run {
            let preview = move |view: &View| Ok(plan(&view.scheduler, &caller, kind, requests)?.1);
            return self.daemon.read(preview).await;
        }
        let act = move |live: &mut Live| {
            let (plan, result) = plan(&live.scheduler, &caller, kind, requests)?;
            cautions::require_choices(&result.cautions)?;
            Ok(ActionResult { id: Some(carry_out(live, &caller, kind, plan)), ..result })
        };
        self.daemon.ask(act).await
    }
}

fn plan(
    scheduler: &Scheduler,
    caller: &Caller,
    kind: ActionKind,
    requests: Vec<ActionRequest>,
) -> Result<(ActionPlan, ActionResult)> {
    let may_operate = |name: &TaskName| caller.has(Role::Operator, name.as_str());
    let mut all: Option<ActionPlan> = None;
    for request in requests {
        let (action, start) = (request.action(kind)?, request.start(kind)?);
        let plan =
            scheduler.plan(action, &request.selection(kind, scheduler, caller)?, &may_operate);
        let plan = plan.map(|plan| plan.starting(start));
        let plan = plan.and_then(|plan| all.into_iter().try_fold(plan, ActionPlan::with));
        all = Some(plan.map_err(|refusal| explain(scheduler, refusal, &may_operate))?);
    }
    let plan = all.ok_or_else(|| Error::invalid("tasks", "is needed"))?;
    refuse_far_future(scheduler, &plan)?;
    let result = summarize(scheduler, kind, &plan);
    Ok((plan, result))
}

fn refuse_far_future(scheduler: &Scheduler, plan: &ActionPlan) -> Result<()> {
    let limit = scheduler.now() + chrono::TimeDelta::days(MAX_DAYS_AHEAD);
    let created = plan.steps.iter().filter(|step| step.effect == Effect::Create);
    match created.map(|step| step.key.slot).max().filter(|slot| slot.time() > limit) {
        None => Ok(()),
        Some(slot) => Err(Error::invalid(
            "",
            format_args!(
                "the business date {} is over {MAX_DAYS_AHEAD} days ahead, and a backfill never starts a slot before its time: check the dates",
                slot.bizdate()
            ),
        )),
    }
}

fn explain(
    scheduler: &Scheduler,
    refusal: ActionRefusal,
    may_operate: &dyn Fn(&TaskName) -> bool,
) -> Error {
    let ActionRefusal::MissingUpstream(gaps) = refusal else {
        return Error::invalid(
            "",
            format_args!(
                "one action takes at most {MAX_ACTION_INSTANCES} instances; choose fewer tasks or dates"
            ),
        );
    };
    let problems = gaps.into_iter().take(MAX_LISTED).map(|(id, span, gap)| {
        let task = scheduler.task(id);
        let missing = MissingSlots::new(task, span, gap);
        let way_out = match (may_operate(&task.spec().name), gap) {
            (false, _) => format!(
                "Ask an operator of {} to backfill or mark them",
                task.spec().name.project()
            ),
            (true, Gap::Ended) => {
                format!("Mark them first: rota mark-success {}", missing.arguments())
            }
            (true, _) if missing.is_built => "Add --upstream to run them too".into(),
            (true, _) => format!(
                "Add --upstream to run them too, or mark them first: rota mark-success {}",
                missing.arguments()
            ),
        };
        Problem::new(None::<String>, format!("the backfill needs {missing}. {way_out}"))
    });
    Error::Invalid(problems.collect())
}

fn summarize(scheduler: &Scheduler, action: ActionKind, plan: &ActionPlan) -> ActionResult {
    let changed = plan.steps.iter().filter(|step| step.effect.changes_anything()).count();
    let alike = plan
        .steps
        .chunk_by(|a, b| (a.key.task, a.state, a.effect) == (b.key.task, b.state, b.effect));
    let mut groups: Vec<_> = alike.collect();
    let name = |id| &scheduler.task(id).spec().name;
    groups.sort_by_key(|group| (!group[0].effect.changes_anything(), name(group[0].key.task)));
    let touched = groups.iter().take(MAX_LISTED).map(|group| {
        let (first, last) = (group[0], group[group.len() - 1].key.slot);
        let task = scheduler.task(first.key.task);
        Touched {
            task: task.spec().name.to_string(),
            first: time::scheduled(task, first.key.slot),
            last: time::scheduled(task, last),
            from: first.key.slot.bizdate(),
            to: last.bizdate(),
            count: group.len(),
            state: first.state,
            effect: first.effect,
        }
    });
    ActionResult {
        id: None,
        action,
        changed,
        skipped: plan.steps.len() - changed,
        whole_tasks: plan.whole_tasks.iter().map(|&id| name(id).to_string()).collect(),
        touched: touched.collect(),
        outdates: scheduler
            .readers_left_out(plan)
            .into_iter()
            .take(MAX_LISTED)
            .map(|id| name(id).to_string())
            .collect(),
        cautions: cautions::list(scheduler, plan),
        more: groups.len().saturating_sub(MAX_LISTED),
    }
}

/// Returns the operation's id.
fn carry_out(live: &mut Live, caller: &Caller, action: ActionKind, mut plan: ActionPlan) -> i64 {
    live.last_operation_id += 1;
    let (id, scheduler) = (live.last_operation_id, &live.view.scheduler);
    live.batch.operations.push(rows::Operation {
        id,
        // The attempts that it starts at once have this time too, and must not seem earlier.
        at: scheduler.now().timestamp_millis(),
        actor: caller.name.clone(),
        action: action.to_string(),
        targets: json(&scheduler.targets(&plan)),
    });

    // One entry for each project, so that a tenant's admins read of their own tasks alone.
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
        live.batch.audit.push(audit::entry(
            &caller.name,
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
