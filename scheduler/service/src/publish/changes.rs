//! From an edit and the stored definitions to the versions that it adds.

use std::collections::{BTreeMap, BTreeSet};

use rota_core::{ProjectName, TaskName};
use rota_definitions::limits::MAX_SHORT_TEXT_BYTES;
use rota_definitions::{Bundle, Problem, Project, Task};
use rota_store::{Store, rows};
use serde_json::{Value, json};

use super::environments::Remembered;
use super::{ChangeKind, DefinitionChange, Expected};
use crate::definitions::{Documents, Id, bundle_of, diff, documents_of};
use crate::{Caller, Definition, Error, Kind, Origin, Result, Service, time};

#[derive(Clone)]
pub(crate) enum Edit {
    Whole {
        bundle: Bundle,
        prune: bool,
    },
    /// Without a document, it removes the definition.
    One {
        id: Id,
        document: Option<Value>,
    },
}

/// A project's latest versions, removals included.
pub(crate) struct Stored {
    pub project: ProjectName,
    /// Zero for a project that has never been published.
    pub revision: i32,
    pub latest: BTreeMap<Id, Definition>,
    pub environment: Remembered,
}

pub(super) struct Changes {
    pub project: ProjectName,
    pub revision: i32,
    /// As the project will be.
    pub compiled: Project,
    pub removed_tasks: Vec<TaskName>,
    /// The new version of each task that gets one.
    pub task_versions: BTreeMap<String, i32>,
    pub rows: Vec<rows::Definition>,
    pub listed: Vec<DefinitionChange>,
    pub environment: Remembered,
    pub moves_environment: bool,
}

impl Service {
    pub(crate) async fn stored(&self, project: &ProjectName) -> Result<Stored> {
        Stored::read(&self.store, project).await
    }
}

impl Stored {
    pub async fn read(store: &Store, project: &ProjectName) -> Result<Self> {
        let (row, rows) = store.project(project.as_str()).await?.unzip();
        let (revision, rows) =
            (row.as_ref().map_or(0, |row| row.revision), rows.unwrap_or_default());
        let environment = row.as_ref().map(Remembered::read).transpose()?.unwrap_or_default();
        let read = |row| Definition::read(row).map(|own| ((own.kind, own.name.clone()), own));
        let latest =
            tokio::task::spawn_blocking(move || rows.into_iter().map(read).collect::<Result<_>>())
                .await??;
        Ok(Self { project: project.clone(), revision, latest, environment })
    }

    pub fn documents(&self) -> Documents {
        self.latest
            .iter()
            .filter_map(|(id, own)| Some((id.clone(), own.definition.clone()?)))
            .collect()
    }

    fn current(&self, id: &Id) -> Option<&Definition> {
        self.latest.get(id).filter(|own| own.definition.is_some())
    }
}

impl Edit {
    /// Refuses to replace any version but the one that the caller expects.
    pub(super) fn check_expected(&self, stored: &Stored, expected: Expected) -> Result<()> {
        let (what, version) = match self {
            Self::Whole { .. } => {
                ("the project", Some(stored.revision).filter(|&revision| revision > 0))
            }
            Self::One { id, .. } => ("the definition", stored.current(id).map(|own| own.version)),
        };
        match (expected, version) {
            (Expected::Unstated, _) => Ok(()),
            (Expected::Absent | Expected::Version(0), None) | (Expected::Any, Some(_)) => Ok(()),
            (Expected::Version(seen), Some(version)) if seen == version => Ok(()),
            (_, Some(version)) => Err(Error::Outdated(format!(
                "{what} is now at version {version}; read it again, and redo your change"
            ))),
            (_, None) => {
                Err(Error::Outdated(format!("{what} does not exist, or has been removed")))
            }
        }
    }
}

impl Changes {
    /// `current` gives a task as it is published now.
    pub fn new<'a>(
        stored: &Stored,
        edit: Edit,
        current: &dyn Fn(&TaskName) -> Option<&'a Task>,
        author: &str,
        origin: Origin,
    ) -> Result<Self> {
        let project = stored.project.clone();
        let environment = match &edit {
            Edit::Whole { bundle, .. } if origin == Origin::Files => {
                Remembered::Applied(bundle.environment.clone())
            }
            _ => stored.environment.clone(),
        };
        if let Some(name) = environment.name().filter(|name| name.len() > MAX_SHORT_TEXT_BYTES) {
            return Err(Error::invalid(
                "environment.name",
                format_args!("has {} bytes: use a shorter one", name.len()),
            ));
        }
        let (documents, kept) = edited(stored, edit)?;
        let compiled = compile(stored, &documents, &kept)?;
        let task_of = |(kind, name): &Id| {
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
            let old = before.and_then(|own| own.definition.as_ref());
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
            let version = stored.latest.get(id).map_or(0, |own| own.version)
                + i32::from(change != ChangeKind::Kept);
            listed.push(DefinitionChange {
                kind: *kind,
                name: name.clone(),
                change,
                version,
                diff: (change == ChangeKind::Changed).then(|| diff(old, new)),
                previous_author: stored.latest.get(id).map(|own| own.author.clone()),
                previous_origin: stored.latest.get(id).map(|own| own.origin),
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
                kind: kind.to_string(),
                name: name.clone(),
                version,
                latest: true,
                document: new.map(Value::to_string),
                revision: stored.revision + 1,
                origin: writer.map_or(origin, |own| own.origin).to_string(),
                author: writer.map_or(author, |own| &own.author).to_owned(),
                created_at: time::now_ms(),
            });
        }
        let revision = stored.revision + i32::from(!rows.is_empty());
        // A model that is no longer stored loses its task too.
        let gone = listed.iter().filter(|own| {
            own.kind != Kind::Settings
                && own.change != ChangeKind::Kept
                && compiled.task(&own.name).is_none()
        });
        let gone = gone.filter_map(|own| format!("{project}/{}", own.name).parse().ok());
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

    /// For a caller who has not said what they expect, and so may replace only their own text.
    pub fn check_authors(&self, caller: &Caller, what: &str) -> Result<()> {
        let mut replaced = self
            .listed
            .iter()
            .filter(|own| matches!(own.change, ChangeKind::Changed | ChangeKind::Removed))
            .filter_map(|own| Some((own.previous_author.as_ref()?, &own.name)));
        replaced.find(|(author, _)| **author != caller.name).map_or(Ok(()), |(author, name)| {
            Err(Error::VersionRequired(format!(
                "{author} last wrote {name}; read the {what}, and send its ETag as If-Match to replace that"
            )))
        })
    }

    pub fn is_touched(&self, task: &str) -> bool {
        self.task_versions.contains_key(task)
    }

    /// The refusals, each at the definition that it is about.
    pub fn refused(&self, problems: impl IntoIterator<Item = Problem>) -> Error {
        Error::Invalid(problems.into_iter().map(|own| self.compiled.relocate(own)).collect())
    }
}

/// Files give a fraction as the text that was typed, so the API's `1.5` is their `"1.5"`.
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

/// The project's documents after the edit, and those of them that a bundle left out.
pub(super) fn edited(stored: &Stored, edit: Edit) -> Result<(Documents, BTreeSet<Id>)> {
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
            documents
                .remove(&id)
                .ok_or_else(|| crate::definitions::no_such(&stored.project, &id))?;
        }
    }
    // The address of the request names the project, so the settings need not.
    if let Value::Object(settings) =
        documents.entry(Kind::settings_id()).or_insert_with(|| json!({}))
    {
        settings.entry("tenant").or_insert_with(|| stored.project.tenant().into());
        settings.entry("project").or_insert_with(|| stored.project.short().into());
    }
    Ok((documents, kept))
}

/// Whether the project had these very problems already, in definitions that stay as they are. An
/// upgrade can leave such, and they must not keep the others from being changed.
fn were_there(
    stored: &Stored,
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

fn compile(stored: &Stored, documents: &Documents, kept: &BTreeSet<Id>) -> Result<Project> {
    let (project, (compiled, mut problems)) =
        (&stored.project, rota_definitions::compile_partly(&bundle_of(documents.clone())));
    if !problems.is_empty() && !were_there(stored, documents, &compiled, &problems) {
        for problem in &mut problems {
            if let [kind, name, ..] = problem.path.as_slice()
                && kind.parse().is_ok_and(|kind| kept.contains(&(kind, name.clone())))
            {
                problem.message = format!(
                    "{} (this was published earlier and is not in the files; --prune removes it)",
                    problem.message
                )
                .into();
            }
        }
        return Err(Error::Invalid(problems));
    }
    if compiled.name != *project {
        return Err(Error::invalid(
            "settings.project",
            format_args!("the settings name {}, but the request is for {project}", compiled.name),
        ));
    }
    Ok(compiled)
}
