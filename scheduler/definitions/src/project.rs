//! A compiled project.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono_tz::Tz;
use rota_core::sql::{Script, StatementKind};
use rota_core::{ProjectName, SourceName, TaskName, TaskSpec};
use rota_warehouse::{Build, Model, Table};
use serde::{Deserialize, Serialize};

use crate::{Derived, Hints, PartId, Problem, Remark, Section};

#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    pub name: ProjectName,
    /// Sorted by name, generated ones among the others.
    pub tasks: Vec<Task>,
    pub tables: Vec<Declaration>,
    pub zone: Tz,
    /// Logical ones too, each with the source that it is read from.
    pub models: BTreeMap<String, (Model, Option<SourceName>)>,
    /// What the table standards say, if they are on.
    pub remarks: Vec<Remark>,
    /// What compiles, but is likely not to mean what its author thinks.
    pub cautions: Vec<Problem>,
    /// The tables, models, indicators and summaries that have not compiled, with the reason.
    pub broken: BTreeMap<PartId, String>,
    /// Where each producer of a table is named.
    pub(crate) producers: BTreeMap<TaskName, Vec<String>>,
}

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub spec: TaskSpec,
    /// Where it is defined, under its own name.
    pub section: Section,
    pub script: Option<Script>,
    /// For a generated task, or an external one whose table Rota reads.
    pub build: Option<Box<Build>>,
    /// By name. They run after the script or the build.
    pub checks: Vec<Check>,
    #[serde(default, skip_serializing_if = "Hints::is_empty")]
    pub hints: Hints,
    /// Compiling leaves this out, since it depends on the source and on other tasks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub derived: Option<Arc<Derived>>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
}

/// A query that must return no rows. This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub script: Script,
    /// Its rows are logged, and do not fail the attempt.
    pub warn: bool,
}

impl Check {
    pub const NOT_ONE_QUERY: &str =
        "a check may not write: make it one query, which returns the bad rows";

    pub fn is_one_query(script: &Script) -> bool {
        script.kinds().eq([StatementKind::Read])
    }
}

/// An entry of `tables`. This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    pub key: String,
    pub table: Table,
    /// The project's default source, and that of each task which reads it.
    pub sources: Vec<SourceName>,
}

impl Project {
    pub fn task(&self, short: &str) -> Option<&Task> {
        let found = self.tasks.binary_search_by(|task| task.spec.name.short().cmp(short));
        found.ok().map(|position| &self.tasks[position])
    }

    /// Moves a problem about a generated task, or a derived edge, to where that is written.
    pub fn relocate(&self, mut problem: Problem) -> Problem {
        let [top, name, rest @ ..] = problem.path.as_slice() else { return problem };
        let Some(task) =
            self.task(name).filter(|task| top == "tasks" && task.section != Section::Tasks)
        else {
            return problem;
        };
        let edge = match rest {
            [key, index] if key == "depends_on" => {
                index.parse().ok().and_then(|at: usize| task.spec.edges.get(at))
            }
            _ => None,
        };
        match edge.and_then(|edge| self.producers.get(&edge.upstream)) {
            Some(path) => problem.path.clone_from(path),
            None => problem.path[0] = task.section.to_string(),
        }
        problem
    }
}
