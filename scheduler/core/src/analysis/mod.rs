//! What a script reads and writes, and all that follows from it.
//!
//! A script is read once, with its dates left open. Retries, turns, edges and the lineage all ask
//! that one [`Analysis`]. Where it is in doubt, it takes a statement to touch more, never less.

mod access;
mod dated_writes;
mod dates;
mod edges;
mod only_copy;
mod other_runs;
mod reach;
mod read;
mod restart;
mod rows;
mod usage;
mod value;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::access::{Access, Write};
pub use self::access::{How, bare_name, may_be_same};
pub use self::dated_writes::{Age, DateIn, DatedWrite};
pub use self::dates::{Dates, Probes};
pub use self::edges::{is_covered, matchings};
pub use self::other_runs::Turn;
pub use self::reach::Reach;
pub use self::restart::{Hazard, HazardKind, Leftover, Progress, Restart};
pub use self::usage::{Role, TableRead, TableWrite, Usage};
use crate::sql::{Moment, Script, StatementKind, Syntax};

/// A statement with more words and signs than this is not parsed.
pub const MAX_PARSED_TOKENS: usize = 200_000;
/// Nor is one with more levels of parentheses.
pub const MAX_PARSED_DEPTH: usize = 64;

/// What a script's text does not say about its tables. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// `None` without a server, which alone knows the engine.
    pub syntax: Option<Syntax>,
    /// The source's, for names that leave them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// On SQLite, the schema `temp` holds the tables that end with the session.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_temp_schema: bool,
    /// The views that other tasks create, each with the tables under it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub views: BTreeMap<String, Vec<String>>,
}

impl Context {
    /// A table's name as the lineage has it.
    pub fn full_name(&self, table: &str) -> String {
        let declared = Declared { reads: vec![table.to_owned()], writes: Vec::new() };
        Analysis::new(None, &declared, self).declared_reads[0].table.to_string()
    }

    /// The script as this source's engine splits it, if it can.
    pub fn split<'s>(&self, script: &'s Script) -> Option<Cow<'s, Script>> {
        script.read_as(self.syntax.unwrap_or(script.syntax())).ok()
    }

    pub fn is_of_same_source(&self, other: &Self) -> bool {
        let Self { syntax, catalog, schema, has_temp_schema, views: _ } = self;
        (syntax, catalog, schema, has_temp_schema)
            == (&other.syntax, &other.catalog, &other.schema, &other.has_temp_schema)
    }
}

/// A task's own `reads` and `writes`, for what its SQL hides. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

impl Declared {
    pub fn is_empty(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Analysis {
    /// One for each statement.
    steps: Vec<Step>,
    declared_reads: Vec<Access>,
    declared_writes: Vec<Access>,
    /// The lasting views that the script creates, each with the tables under it.
    views: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone)]
struct Step {
    kind: StatementKind,
    /// Where it starts in the script as written.
    offset: usize,
    reads: Vec<Access>,
    /// What it reads goes into what it writes, unlike in a bare query or a view's definition.
    feeds: bool,
    writes: Vec<Write>,
    /// It inserts only keys that these rows lack, so the first run to come wins.
    contested: Option<Access>,
    /// It only sets up the session, so a new session must run it again.
    is_setting: bool,
    doubt: Option<Doubt>,
    /// It is in doubt, and may replace tables that it does not name.
    may_replace: bool,
}

/// Why a statement may touch more than the analysis found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Unparsed,
    /// It is past [`MAX_PARSED_TOKENS`] or [`MAX_PARSED_DEPTH`].
    TooLarge,
    /// It runs code that is kept on the engine, such as a procedure.
    Hidden,
}

/// What one statement does for one slot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StatementEffect {
    pub reads: Vec<Touch>,
    pub writes: Vec<Touch>,
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub table: String,
    /// `None` for a read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub how: Option<How>,
    /// A condition that holds for every row it touches, if the SQL gives one.
    pub rows: Option<String>,
}

impl Analysis {
    /// The script must have been split by its engine's rules.
    pub fn new(script: Option<&Script>, declared: &Declared, context: &Context) -> Self {
        read::script(script, declared, context)
    }

    pub fn effects(&self, moment: Moment) -> Vec<StatementEffect> {
        let touch = |access: &Access, how| {
            let region = access.at(moment);
            Touch { rows: region.rows.describe(), table: region.name, how }
        };
        let effect = |step: &Step| {
            let mut reads: Vec<Touch> = step.reads.iter().map(|read| touch(read, None)).collect();
            reads.dedup();
            let writes = step.writes.iter().map(|write| touch(&write.access, Some(write.how)));
            StatementEffect { reads, writes: writes.collect(), doubt: step.doubt }
        };
        self.steps.iter().map(effect).collect()
    }

    /// Each statement that is in doubt: its number, its offset in the script as written, and why.
    pub fn doubts(&self) -> impl Iterator<Item = (usize, usize, Doubt)> {
        (1..).zip(&self.steps).filter_map(|(number, step)| Some((number, step.offset, step.doubt?)))
    }

    fn writes(&self) -> impl Iterator<Item = &Write> {
        self.steps.iter().flat_map(|step| &step.writes)
    }
}

impl Step {
    /// Whether it may have written what is not among its `writes`, or from what is not in `reads`.
    fn is_opaque(&self) -> bool {
        self.doubt.is_some() && matches!(self.kind, StatementKind::Write | StatementKind::Commit)
    }
}
