//! What is wrong with a definition, and where.

use std::cell::{Cell, RefCell};
use std::fmt;

use rota_message::{Message, messages};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_PROBLEMS, MAX_SHORT_TEXT_BYTES};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The path leads into the bundle, as `["tasks", "load", "depends_on", "0"]` does. It is empty
    /// for a problem with a whole file.
    pub path: Vec<String>,
    pub message: Message,
    pub place: Option<FilePosition>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FilePosition {
    /// The path begins with the project's folder as the user named it, so an editor can open it.
    pub file: String,
    /// Lines count from 1.
    pub line: usize,
    /// Columns count characters, from 1.
    pub column: usize,
}

impl Problem {
    pub fn new(
        path: impl IntoIterator<Item = impl Into<String>>,
        message: impl Into<Message>,
    ) -> Self {
        Self {
            path: path.into_iter().map(Into::into).collect(),
            message: message.into(),
            place: None,
        }
    }

    pub(crate) fn at(place: Option<FilePosition>, message: impl Into<Message>) -> Self {
        Self { path: Vec::new(), message: message.into(), place }
    }
}

/// The problem in one line, which begins with its place and its path.
impl From<&Problem> for Message {
    fn from(problem: &Problem) -> Self {
        let mut message = problem.message.clone();
        if !problem.path.is_empty() {
            message = definition_problem_at(&problem.path.join("."), &message);
        }
        match &problem.place {
            Some(place) => definition_problem_at(&place.to_string(), &message),
            None => message,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Message::from(self))
    }
}

impl fmt::Display for FilePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A problem that has not yet been given its place in a file, or its line for the API.
#[derive(Debug, PartialEq)]
pub(crate) struct Finding {
    pub problem: Problem,
    /// Where it lies in the SQL that the path leads to.
    pub in_script: Option<ScriptSpot>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ScriptSpot {
    pub line: usize,
    pub offset: usize,
}

/// Collects problems, each once, up to the limit.
#[derive(Default)]
pub(crate) struct Problems {
    found: RefCell<Vec<Finding>>,
    overflowed: Cell<bool>,
}

impl Problems {
    pub fn add(&self, problem: Problem) {
        self.add_finding(Finding { problem, in_script: None });
    }

    pub fn add_finding(&self, mut finding: Finding) {
        // A key can be as long as the request that it came in.
        for key in &mut finding.problem.path {
            key.truncate(key.floor_char_boundary(MAX_SHORT_TEXT_BYTES));
        }
        let mut found = self.found.borrow_mut();
        if found.contains(&finding) {
            return;
        }
        if found.len() < MAX_PROBLEMS { found.push(finding) } else { self.overflowed.set(true) }
    }

    /// The first problem within a definition.
    pub fn within(&self, section: &str, name: &str) -> Option<Problem> {
        let found = self.found.borrow();
        let mut problems = found.iter().map(|finding| &finding.problem);
        problems
            .find(|problem| matches!(&problem.path[..], [a, b, ..] if a == section && b == name))
            .cloned()
    }

    /// Nothing more would be reported, so long loops can stop.
    pub fn is_full(&self) -> bool {
        self.overflowed.get()
    }

    /// Gives the problems in order of place. Those without one stay in the order in which they were
    /// found.
    pub fn finish(self, locate: impl FnMut(Finding) -> Problem) -> Vec<Problem> {
        let mut problems: Vec<Problem> = self.found.into_inner().into_iter().map(locate).collect();
        problems.sort_by(|a, b| a.place.cmp(&b.place));
        if self.overflowed.get() {
            problems.push(Problem::at(None, project_too_many_problems(MAX_PROBLEMS)));
        }
        problems
    }
}

messages! {
    definition_problem_at(location: &str, problem: &Message) {
        en: "{location}: {problem}",
        zh: "{location}：{problem}",
    }
    project_too_many_problems(limit: usize) {
        en: "there are over {limit} problems: fix these to see the rest",
        zh: "问题超过 {limit} 个：请先修复这些，再查看其余的",
    }
}
