//! The result of reading a script: one step for each statement, with its reads and writes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::access::{Access, Write};
use crate::sql::StatementKind;

/// A statement with more words and signs than this is not parsed.
pub const MAX_PARSED_TOKENS: usize = 200_000;

/// A statement with more levels of parentheses than this is not parsed.
pub const MAX_PARSED_DEPTH: usize = 64;

#[derive(Debug, Clone, Default)]
pub struct Analysis {
    /// There is one step for each statement.
    pub(super) steps: Vec<Step>,
    pub(super) declared_reads: Vec<Access>,
    pub(super) declared_writes: Vec<Access>,
    /// The lasting views that the script creates, each with the tables under it.
    pub(super) views: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub kind: StatementKind,
    /// The statement starts here in the script as written.
    pub offset: usize,
    pub reads: Vec<Access>,
    /// What the statement reads goes into what it writes, unlike in a bare query or a view's
    /// definition.
    pub feeds: bool,
    pub writes: Vec<Write>,
    /// The statement inserts only keys that these rows lack, so the first run to come wins.
    pub contested: Option<Access>,
    /// The statement only sets up the session, so a new session must run it again.
    pub is_setting: bool,
    pub doubt: Option<Doubt>,
    /// The statement is in doubt, and may replace tables that it does not name.
    pub may_replace: bool,
}

/// Why a statement may touch more than the analysis found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Unparsed,
    /// The statement is past [`MAX_PARSED_TOKENS`] or [`MAX_PARSED_DEPTH`].
    TooLarge,
    /// The statement runs code that is kept on the engine, such as a procedure.
    Hidden,
}

impl Analysis {
    /// Returns each statement that is in doubt: its number, its offset in the script as written,
    /// and why.
    pub fn doubts(&self) -> impl Iterator<Item = (usize, usize, Doubt)> {
        (1..).zip(&self.steps).filter_map(|(number, step)| Some((number, step.offset, step.doubt?)))
    }

    pub(super) fn writes(&self) -> impl Iterator<Item = &Write> {
        self.steps.iter().flat_map(|step| &step.writes)
    }
}

impl Step {
    pub(super) fn empty(kind: StatementKind, offset: usize) -> Self {
        Self {
            kind,
            offset,
            reads: Vec::new(),
            feeds: kind == StatementKind::Write,
            writes: Vec::new(),
            contested: None,
            is_setting: false,
            doubt: None,
            may_replace: false,
        }
    }

    /// Returns whether the statement may write or read more than its `writes` and `reads` show.
    pub(super) fn is_opaque(&self) -> bool {
        self.doubt.is_some() && matches!(self.kind, StatementKind::Write | StatementKind::Commit)
    }
}
