//! Publishing definitions: a whole project or a single one, all or nothing.

mod changes;
mod edges;
mod engines;
mod environments;
mod notices;
mod plan;
mod reach;
mod refusals;
mod scripts;
mod tables;

use std::sync::Arc;

use rota_core::{ProjectName, Publication};
use rota_definitions::{Bundle, Task};
use rota_store::rows;
use serde_json::json;

use self::changes::Changes;
pub(crate) use self::changes::{Edit, Stored};
pub use self::environments::EnvironmentChange;
pub(crate) use self::notices::reads_itself;
pub use self::plan::{ChangeKind, DefinitionChange, EdgeChange, Plan, Reached, Warning};
pub(crate) use self::refusals::explain;
use crate::daemon::{Live, View, json};
use crate::lineage::{Derivation, Environment, Outcome, Rehearsed};
use crate::{Caller, Kind, Origin, Result, Role, Service, audit};

#[derive(Debug, Clone, Copy, Default)]
pub struct PublishOptions {
    /// Record that another system ran the slots from before the first publication.
    pub adopt: bool,
    /// Only show what would change.
    pub dry_run: bool,
    pub expected: Expected,
    /// The project may have been published with another environment, or with none.
    pub change_env: bool,
}

/// What the caller believes it is replacing: a definition's version, or a project's revision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Expected {
    #[default]
    Unstated,
    Absent,
    Any,
    Version(i32),
}

impl Service {
    /// With `prune`, definitions that the bundle lacks are removed; otherwise they stay.
    pub async fn publish(
        &self,
        caller: &Caller,
        project: ProjectName,
        bundle: Bundle,
        prune: bool,
        options: PublishOptions,
    ) -> Result<Plan> {
        self.edit(caller, project, Edit::Whole { bundle, prune }, Origin::Files, options).await
    }

    pub(crate) async fn edit(
        &self,
        caller: &Caller,
        project: ProjectName,
        edit: Edit,
        origin: Origin,
        options: PublishOptions,
    ) -> Result<Plan> {
        self.require_tenant(caller, project.tenant()).await?;
        caller.require_on_project(Role::Developer, &project)?;
        let (service, caller) = (self.clone(), caller.clone());
        // In a task of its own, so that a caller who hangs up cannot give its turn away halfway.
        tokio::spawn(
            async move { service.edit_in_turn(caller, project, edit, origin, options).await },
        )
        .await?
    }

    async fn edit_in_turn(
        &self,
        caller: Caller,
        project: ProjectName,
        edit: Edit,
        origin: Origin,
        options: PublishOptions,
    ) -> Result<Plan> {
        let notices = self.ask_engines(&caller, &project, &edit).await;
        let _turn = self.publishing.lock().await;
        let stored = self.stored(&project).await?;
        edit.check_expected(&stored, options.expected)?;
        let neighbours = self.store.projects(project.tenant()).await?;
        let installation = Installation { view: self.daemon.view().await?, neighbours };
        let author = caller.clone();
        let prepare = move || prepare(&author, stored, edit, origin, options, installation);
        let (changes, publication, derived, mut plan) =
            tokio::task::spawn_blocking(prepare).await??;
        // What is wrong in the files themselves is told first.
        plan.notices.extend(notices?);
        if options.dry_run {
            return Ok(plan);
        }
        let revision = changes.revision;
        self.daemon.ask(move |live| commit(live, &caller, changes, &publication, derived)).await?;
        Ok(Plan { published: true, revision, ..plan })
    }
}

/// A copy of what a publication is checked against.
struct Installation {
    view: Arc<View>,
    /// The tenant's projects.
    neighbours: Vec<rows::Project>,
}

/// All the checking, which is too slow for the loop.
fn prepare(
    caller: &Caller,
    stored: Stored,
    edit: Edit,
    origin: Origin,
    options: PublishOptions,
    installation: Installation,
) -> Result<(Changes, Publication, Outcome, Plan)> {
    let view = &*installation.view;
    let View { scheduler, tasks: published, sources, .. } = view;
    let single = match &edit {
        Edit::Whole { .. } => None,
        Edit::One { id, .. } => Some(id.clone()),
    };
    let current = |name: &_| Some(&view.current(name)?.task);
    let mut changes = Changes::new(&stored, edit, &current, &caller.name, origin)?;
    if options.expected == Expected::Unstated && !options.dry_run {
        changes.check_authors(caller, if single.is_some() { "definition" } else { "project" })?;
    }
    let environment =
        stored.environment.change_to(&changes.environment, &changes.project, options.change_env)?;
    edges::check_roles(caller, scheduler, &changes)?;
    scripts::check(&mut changes, sources)?;
    tables::check(caller, &changes, &installation)?;

    // What the edit names is published even if it is unchanged, so that it can be adopted later
    // and each plan repeats the warnings that still hold. Settings name the whole project.
    let tasks = changes.compiled.tasks.iter().filter(|task| {
        let own = task.spec.name.short();
        changes.is_touched(own)
            || single.as_ref().is_none_or(|(kind, name)| *kind == Kind::Settings || name == own)
    });
    let (all, named): (Vec<&Task>, Vec<&Task>) =
        (changes.compiled.tasks.iter().collect(), tasks.collect());
    let mut derivation = Derivation::new(
        view,
        &all,
        &changes.removed_tasks,
        Environment::Is(changes.environment.name()),
    );
    derivation.link().map_err(|problem| changes.refused([problem]))?;
    environments::check_tables(caller, &changes, &derivation, view)?;
    let before = scheduler;
    let Rehearsed { publication, scheduler, missing } =
        derivation.rehearse(&named, changes.removed_tasks.clone(), options.adopt);
    let missing = missing.map_err(|refusals| {
        let may_name = edges::nameable(caller, before, &publication);
        changes.refused(refusals.into_iter().map(|own| explain(own, &changes.project, &may_name)))
    })?;
    let edges = edges::derived(caller, &derivation, &changes.project)?;
    let mut notices = notices::find(&changes, &scheduler, published);
    notices.extend(changes.compiled.cautions.iter().map(ToString::to_string));
    notices.extend(
        changes
            .compiled
            .broken
            .iter()
            .map(|((_, name), why)| format!("{name} is still broken: {why}")),
    );
    notices.extend(notices::derived_modes(&derivation, &changes));
    let warnings = derivation.warnings(&named, &scheduler, &|name| caller.sees(name));
    notices.extend(
        warnings.into_iter().map(|(task, problem, _)| format!("{task}: {}", problem.message)),
    );
    let visible = missing
        .into_iter()
        .filter(|missing| caller.sees(&missing.task) || missing.upstream.is_in(&changes.project));
    let version = single.and_then(|id| {
        let changed = changes.listed.iter().find(|own| (own.kind, &own.name) == (id.0, &id.1));
        changed.map(|own| own.version).or(stored.latest.get(&id).map(|own| own.version))
    });
    let plan = Plan {
        version,
        project: changes.project.to_string(),
        revision: stored.revision,
        published: false,
        adopt: options.adopt,
        changes: changes.listed.clone(),
        warnings: visible.map(Warning::from).collect(),
        notices,
        edges,
        environment,
        standards: changes.compiled.remarks.iter().map(Into::into).collect(),
        reach: reach::find(caller, &changes, &derivation, scheduler, view),
    };
    let derived = derivation.finish();
    Ok((changes, publication, derived, plan))
}

fn commit(
    live: &mut Live,
    caller: &Caller,
    changes: Changes,
    publication: &Publication,
    derived: Outcome,
) -> Result<()> {
    // Since the rehearsal, only an attempt starting in a task to remove can have got in the way.
    live.scheduler.publish(publication).map_err(|refusals| {
        changes.refused(refusals.into_iter().map(|own| explain(own, &changes.project, &|_| true)))
    })?;
    let project = &changes.project;
    if changes.rows.is_empty()
        && derived.derived.is_empty()
        && !changes.moves_environment
        && !publication.adopt
    {
        return Ok(());
    }
    let versions: Vec<_> = changes.rows.iter().map(|row| json!({ "kind": row.kind, "name": row.name, "version": row.version, "removed": row.document.is_none() })).collect();
    let detail = json!({ "revision": changes.revision, "adopt": publication.adopt, "environment": changes.environment.name(), "definitions": versions });
    live.batch.audit.push(audit::entry(
        &caller.name,
        Some(project.tenant()),
        "publish",
        project.as_str(),
        &detail,
    ));
    live.batch.projects.push(rows::Project {
        name: project.to_string(),
        tenant: project.tenant().to_owned(),
        revision: changes.revision,
        tables: json(&changes.compiled.tables),
        environment: changes.environment.stored(),
    });
    reach::outdate(&mut live.view.scheduler, &changes, &live.view.tasks);
    let with_version = |task: Task| {
        let version = *changes.task_versions.get(task.spec.name.short())?;
        Some((task, version))
    };
    live.store_tasks(
        changes.compiled.tasks.into_iter().filter_map(with_version).collect(),
        derived,
    );
    live.batch.definitions.extend(changes.rows);
    Ok(())
}
