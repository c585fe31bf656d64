//! This module compares an edit with the stored definitions, to find the versions that it adds.

use std::collections::{BTreeMap, BTreeSet};

use rota_core::{ProjectName, TaskName};
use rota_definitions::limits::MAX_SHORT_TEXT_BYTES;
use rota_definitions::{Bundle, Problem, Project, Task};
use rota_protocol::{
    ChangeKind, DefinitionChange, DefinitionId, Documents, Error, Expected, Kind, Origin, Result,
    bundle_of, diff, documents_of, time,
};
use rota_store::{Json, Named, rows};
use serde_json::{Value, json};

use crate::access::Caller;
use crate::projects::messages;
use crate::projects::remembered::RememberedEnvironment;
use crate::projects::stored::{StoredProject, no_such_definition};

#[derive(Clone)]
pub(crate) enum Edit {
    Whole {
        bundle: Bundle,
        prune: bool,
    },
    /// This edits one definition, or removes it if there is no document.
    One {
        id: DefinitionId,
        document: Option<Value>,
    },
}

pub(super) struct Changes {
    pub project: ProjectName,
    pub revision: i32,
    /// This is the project after the edit.
    pub compiled: Project,
    pub removed_tasks: Vec<TaskName>,
    /// The new version of each task that gets one.
    pub task_versions: BTreeMap<String, i32>,
    pub rows: Vec<rows::Definition>,
    pub listed: Vec<DefinitionChange>,
    pub environment: RememberedEnvironment,
    pub moves_environment: bool,
}

impl Edit {
    /// Refuses to replace any version but the one that the caller expects.
    pub(super) fn check_expected(&self, stored: &StoredProject, expected: Expected) -> Result<()> {
        let (what, version) = match self {
            Self::Whole { .. } => {
                (messages::the_project(), Some(stored.revision).filter(|&revision| revision > 0))
            }
            Self::One { id, .. } => (
                messages::the_definition(),
                stored.current(id).map(|definition| definition.version),
            ),
        };
        match (expected, version) {
            (Expected::Unstated, _) => Ok(()),
            (Expected::Absent | Expected::Version(0), None) | (Expected::Any, Some(_)) => Ok(()),
            (Expected::Version(seen), Some(version)) if seen == version => Ok(()),
            (_, Some(version)) => Err(Error::Outdated(messages::version_outdated(&what, version))),
            (_, None) => Err(Error::Outdated(messages::version_gone(&what))),
        }
    }
}

impl Changes {
    /// `current` gives a task as it is published now.
    pub fn new<'a>(
        stored: &StoredProject,
        edit: Edit,
        current: &dyn Fn(&TaskName) -> Option<&'a Task>,
        author: &str,
        origin: Origin,
    ) -> Result<Self> {
        let project = stored.project.clone();
        let environment = match &edit {
            Edit::Whole { bundle, .. } if origin == Origin::Files => {
                RememberedEnvironment::Applied(bundle.environment.clone())
            }
            _ => stored.environment.clone(),
        };
        if let Some(name) = environment.name().filter(|name| name.len() > MAX_SHORT_TEXT_BYTES) {
            return Err(Error::invalid(
                "environment.name",
                messages::environment_name_too_long(name.len()),
            ));
        }
        let (documents, kept) = edited(stored, edit)?;
        let compiled = compile(stored, &documents, &kept)?;
        let task_of = |(kind, name): &DefinitionId| {
            compiled.task(name).filter(|task| kind.section() == Some(task.section))
        };
        let affected: BTreeSet<&str> = compiled
            .tasks
            .iter()
            .filter(|&task| current(&task.spec.name).is_none_or(|old| !old.is_defined_as(task)))
            .map(|task| task.spec.name.short())
            .collect();

        let (mut rows, mut listed, mut task_versions) = (Vec::new(), Vec::new(), BTreeMap::new());
        for id @ (kind, name) in
            documents.keys().chain(stored.latest.keys()).collect::<BTreeSet<_>>()
        {
            let (before, new) = (stored.current(id), documents.get(id));
            let old = before.and_then(|definition| definition.definition.as_ref());
            let change = match (old, new) {
                (None, None) => continue,
                (None, Some(_)) => ChangeKind::Added,
                (Some(_), None) => ChangeKind::Removed,
                (Some(old), Some(new)) if !is_same(old, new) => ChangeKind::Changed,
                _ if task_of(id).is_some() && affected.contains(name.as_str()) => {
                    ChangeKind::Affected
                }
                _ if kept.contains(id) => ChangeKind::Kept,
                _ => continue,
            };
            let version = stored.latest.get(id).map_or(0, |definition| definition.version)
                + i32::from(change != ChangeKind::Kept);
            listed.push(DefinitionChange {
                kind: *kind,
                name: name.clone(),
                change,
                version,
                diff: (change == ChangeKind::Changed).then(|| diff(old, new)),
                previous_author: stored.latest.get(id).map(|definition| definition.author.clone()),
                previous_origin: stored.latest.get(id).map(|definition| definition.origin),
            });
            if change == ChangeKind::Kept {
                continue;
            }
            if task_of(id).is_some() {
                task_versions.insert(name.clone(), version);
            }
            // A change of settings does not make its author the author of every task.
            let writer = before.filter(|_| change == ChangeKind::Affected);
            rows.push(rows::Definition {
                project: project.to_string(),
                kind: Named(*kind),
                name: name.clone(),
                version,
                latest: true,
                document: new.map(Json::of),
                revision: stored.revision + 1,
                origin: Named(writer.map_or(origin, |definition| definition.origin)),
                author: writer.map_or(author, |definition| &definition.author).to_owned(),
                created_at: time::now_ms(),
            });
        }
        let revision = stored.revision + i32::from(!rows.is_empty());
        // A model that is no longer stored loses its task too.
        let gone = listed.iter().filter(|change| {
            change.kind != Kind::Settings
                && change.change != ChangeKind::Kept
                && compiled.task(&change.name).is_none()
        });
        let gone = gone.filter_map(|change| format!("{project}/{}", change.name).parse().ok());
        let removed_tasks: BTreeSet<TaskName> =
            gone.filter(|name| current(name).is_some()).collect();
        let removed_tasks = removed_tasks.into_iter().collect();
        let moves_environment = environment != stored.environment;
        Ok(Self {
            moves_environment,
            project,
            revision,
            compiled,
            removed_tasks,
            task_versions,
            rows,
            listed,
            environment,
        })
    }

    /// Refuses to replace another author's text. This applies when the caller has not said which
    /// version they expect.
    pub fn check_authors(&self, caller: &Caller, what: &str) -> Result<()> {
        let mut replaced = self
            .listed
            .iter()
            .filter(|change| matches!(change.change, ChangeKind::Changed | ChangeKind::Removed))
            .filter_map(|change| Some((change.previous_author.as_ref()?, &change.name)));
        replaced.find(|(author, _)| **author != caller.name).map_or(Ok(()), |(author, name)| {
            Err(Error::VersionRequired(messages::version_required(author, name, what)))
        })
    }

    pub fn is_touched(&self, task: &str) -> bool {
        self.task_versions.contains_key(task)
    }

    /// Turns problems into an error, placing each at the definition that it is about.
    pub fn refused(&self, problems: impl IntoIterator<Item = Problem>) -> Error {
        Error::Invalid(
            problems.into_iter().map(|problem| self.compiled.relocate(problem)).collect(),
        )
    }
}

/// Compares two documents. Files keep a fraction as the typed text, so the API's `1.5` equals their
/// `"1.5"`.
fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Number(number), Value::String(text)) if number.is_f64() => {
            number.to_string() == *text
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len()
                && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_same(old, new)))
        }
        _ => old == new,
    }
}

/// Returns the project's documents after the edit, and those that were kept although the bundle
/// left them out.
pub(super) fn edited(
    stored: &StoredProject,
    edit: Edit,
) -> Result<(Documents, BTreeSet<DefinitionId>)> {
    let mut documents = stored.documents();
    let mut kept = BTreeSet::new();
    match edit {
        Edit::Whole { bundle, prune } => {
            let given = documents_of(bundle);
            documents.retain(|id, _| !prune && !given.contains_key(id));
            kept.extend(documents.keys().cloned());
            documents.extend(given);
        }
        Edit::One { id, document: Some(document) } => drop(documents.insert(id, document)),
        Edit::One { id, document: None } => {
            documents.remove(&id).ok_or_else(|| no_such_definition(&stored.project, &id))?;
        }
    }
    // The request's URL names the project, so the settings need not.
    if let Value::Object(settings) =
        documents.entry(Kind::settings_id()).or_insert_with(|| json!({}))
    {
        settings.entry("tenant").or_insert_with(|| stored.project.tenant().into());
        settings.entry("project").or_insert_with(|| stored.project.short().into());
    }
    Ok((documents, kept))
}

/// Returns whether the project already had these problems, in definitions that stay unchanged. An
/// upgrade can leave such problems, and they must not block changes to other definitions.
fn were_there(
    stored: &StoredProject,
    documents: &Documents,
    compiled: &Project,
    problems: &[Problem],
) -> bool {
    let old = stored.documents();
    let is_unchanged = |section: &str, name: &str| {
        let id = section.parse().ok().filter(|kind| !matches!(kind, Kind::Tasks | Kind::Settings));
        id.map(|kind| (kind, name.to_owned())).is_some_and(|id| old.get(&id) == documents.get(&id))
    };
    let is_in_unchanged = |problem: &Problem| matches!(&problem.path[..], [section, name, ..] if is_unchanged(section, name));
    if !problems.iter().all(is_in_unchanged)
        || !compiled.broken.keys().all(|(section, name)| is_unchanged((*section).into(), name))
    {
        return false;
    }
    let (before, known) = rota_definitions::compile_partly(&bundle_of(old.clone()));
    problems.iter().all(|problem| known.contains(problem))
        && compiled.broken.keys().all(|id| before.broken.contains_key(id))
}

fn compile(
    stored: &StoredProject,
    documents: &Documents,
    kept: &BTreeSet<DefinitionId>,
) -> Result<Project> {
    let (project, (compiled, mut problems)) =
        (&stored.project, rota_definitions::compile_partly(&bundle_of(documents.clone())));
    if !problems.is_empty() && !were_there(stored, documents, &compiled, &problems) {
        for problem in &mut problems {
            if let [kind, name, ..] = problem.path.as_slice()
                && kind.parse().is_ok_and(|kind| kept.contains(&(kind, name.clone())))
            {
                problem.message = messages::problem_in_kept_definition(&problem.message);
            }
        }
        return Err(Error::Invalid(problems));
    }
    if compiled.name != *project {
        return Err(Error::invalid(
            "settings.project",
            messages::project_mismatch(&compiled.name, project),
        ));
    }
    Ok(compiled)
}
