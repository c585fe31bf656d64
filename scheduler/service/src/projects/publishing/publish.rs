//! This module checks an edit, and hands it to the loop.

use rota_core::{ProjectName, Publication};
use rota_definitions::{Bundle, Task};
use rota_message::Message;
use rota_protocol::{Expected, Kind, Origin, Plan, PublishOptions, Result, Role, Warning};
use rota_runtime::{
    CheckedPublication, Derivation, DerivedChanges, EditedEnvironment, Rehearsed, View, audit_entry,
};
use rota_store::{Json, rows};
use serde_json::json;

use super::changes::{Changes, Edit};
use super::refusals::explain_refusal;
use super::tables::{self, Surroundings};
use super::{edges, environments, notices, reach, scripts};
use crate::access::Caller;
use crate::projects::messages;
use crate::projects::stored::StoredProject;
use crate::service::Service;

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
        // The edit runs in its own task, so that a caller who hangs up cannot release the lock
        // halfway.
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
        let installation = Surroundings { view: self.daemon.view().await?, neighbours };
        let author = caller.clone();
        let prepare = move || prepare(&author, stored, edit, origin, options, installation);
        let (changes, publication, derived, mut plan) =
            tokio::task::spawn_blocking(prepare).await??;
        // The engines' errors are raised only now, so that errors in the files are reported first.
        plan.notices.extend(notices?);
        if options.dry_run {
            return Ok(plan);
        }
        let revision = changes.revision;
        let checked =
            tokio::task::spawn_blocking(move || checked(&caller, changes, publication, derived));
        self.daemon.publish(checked.await?).await?;
        Ok(Plan { published: true, revision, ..plan })
    }
}

/// Does all the checking, which is too slow to run on the loop.
fn prepare(
    caller: &Caller,
    stored: StoredProject,
    edit: Edit,
    origin: Origin,
    options: PublishOptions,
    installation: Surroundings,
) -> Result<(Changes, Publication, DerivedChanges, Plan)> {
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
        let short = task.spec.name.short();
        changes.is_touched(short)
            || single.as_ref().is_none_or(|(kind, name)| *kind == Kind::Settings || name == short)
    });
    let (all, named): (Vec<&Task>, Vec<&Task>) =
        (changes.compiled.tasks.iter().collect(), tasks.collect());
    let mut derivation = Derivation::new(
        view,
        &all,
        &changes.removed_tasks,
        EditedEnvironment::Is(changes.environment.name()),
    );
    derivation.link().map_err(|problem| changes.refused([problem]))?;
    environments::check_tables(caller, &changes, &derivation, view)?;
    let before = scheduler;
    let Rehearsed { publication, scheduler, missing } =
        derivation.rehearse(&named, changes.removed_tasks.clone(), options.adopt);
    let missing = missing.map_err(|refusals| {
        let may_name = edges::nameable(caller, before, &publication);
        changes.refused(
            refusals
                .into_iter()
                .map(|refusal| explain_refusal(refusal, &changes.project, &may_name)),
        )
    })?;
    let edges = edges::derived(caller, &derivation, &changes.project)?;
    let mut notices = notices::find(&changes, &scheduler, published);
    notices.extend(changes.compiled.cautions.iter().map(Message::from));
    notices.extend(
        changes.compiled.broken.iter().map(|((_, name), why)| messages::still_broken(name, why)),
    );
    notices.extend(notices::derived_modes(&derivation, &changes));
    let warnings = derivation.warnings(&named, &scheduler, &|name| caller.sees(name));
    notices.extend(
        warnings
            .into_iter()
            .map(|(task, problem, _)| messages::notice_about_task(task, &problem.message)),
    );
    let visible = missing
        .into_iter()
        .filter(|missing| caller.sees(&missing.task) || missing.upstream.is_in(&changes.project));
    let version = single.and_then(|id| {
        let changed =
            changes.listed.iter().find(|change| (change.kind, &change.name) == (id.0, &id.1));
        changed
            .map(|change| change.version)
            .or(stored.latest.get(&id).map(|definition| definition.version))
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

/// Builds what the loop stores for an edit that has passed its checks.
fn checked(
    caller: &Caller,
    changes: Changes,
    publication: Publication,
    derived: DerivedChanges,
) -> CheckedPublication {
    let project = &changes.project;
    let describe = |row: &rows::Definition| json!({ "kind": row.kind.0, "name": row.name, "version": row.version, "removed": row.document.is_none() });
    let versions: Vec<_> = changes.rows.iter().map(describe).collect();
    let detail = json!({ "revision": changes.revision, "adopt": publication.adopt, "environment": changes.environment.name(), "definitions": versions });
    CheckedPublication {
        is_change: !changes.rows.is_empty()
            || !derived.derived.is_empty()
            || changes.moves_environment
            || publication.adopt,
        entry: audit_entry(
            &caller.name,
            Some(project.tenant()),
            "publish",
            project.as_str(),
            &detail,
        ),
        project: rows::Project {
            name: project.to_string(),
            tenant: project.tenant().to_owned(),
            revision: changes.revision,
            tables: Json::of(&changes.compiled.tables),
            environment: changes.environment.stored(),
        },
        publication,
        derived,
        compiled: changes.compiled,
        task_versions: changes.task_versions,
        definitions: changes.rows,
        explain: |project, refusal| {
            project.relocate(explain_refusal(refusal, &project.name, &|_| true))
        },
    }
}
