//! What is wrong with a definition, and where.

use std::cell::{Cell, RefCell};
use std::fmt;

use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_PROBLEMS, MAX_SHORT_TEXT_BYTES};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Into the bundle, such as `["tasks", "load", "depends_on", "0"]`. Empty for a whole file.
    pub path: Vec<String>,
    pub message: Message,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Begins with the project's folder as the user named it, so an editor can open it.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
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

    pub(crate) fn at(place: Option<Place>, message: impl Into<Message>) -> Self {
        Self { path: Vec::new(), message: message.into(), place }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path.join("."))?;
        }
        write!(f, "{}", self.message)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A problem before it is worded for a folder or for the API.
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

    /// In order of place; those with none stay as they were found.
    pub fn finish(self, word: impl FnMut(Finding) -> Problem) -> Vec<Problem> {
        let mut problems: Vec<Problem> = self.found.into_inner().into_iter().map(word).collect();
        problems.sort_by(|a, b| a.place.cmp(&b.place));
        if self.overflowed.get() {
            let more = format!("there are over {MAX_PROBLEMS} problems: fix these to see the rest");
            problems.push(Problem::at(None, more));
        }
        problems
    }
}
