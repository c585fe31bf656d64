//! A statement's use of one table.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rows::{Condition, NAME_DATE, Range, Rows};
use super::value::{Term, Value, render};
use crate::sql::{Moment, Part};

/// How a statement writes a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Append,
    Replace,
    Clear,
    /// The statement changes rows in a way that builds on what they were.
    Update,
    Create,
    CreateIfMissing,
    Drop,
    DropIfExists,
    /// The statement changes the table's shape, and fails if it runs twice.
    Alter,
    /// The statement registers partitions whose files are there already.
    Register,
}

impl How {
    pub(super) fn destroys(self) -> bool {
        matches!(self, Self::Replace | Self::Clear | Self::Update) || self.drops()
    }

    pub(super) fn drops(self) -> bool {
        matches!(self, Self::Drop | Self::DropIfExists)
    }

    /// Returns whether such a write can put rows into the table.
    pub(super) fn fills(self) -> bool {
        !matches!(self, Self::Clear | Self::Alter) && !self.drops()
    }

    /// Returns whether such a write leaves the same rows, whatever was there before.
    pub(super) fn resets(self) -> bool {
        matches!(self, Self::Replace | Self::Clear | Self::Create) || self.drops()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Table,
    /// The table ends with the session.
    Temporary,
    /// The object is a folder, a schema, a function or the like, which the lineage leaves out.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Access {
    /// The name is in lower case, with `${date}` for any date in it.
    pub table: Arc<str>,
    /// These are the parts of the name if it has a date, and are empty otherwise.
    dated_name: Vec<Part>,
    pub kind: Kind,
    pub rows: Rows<Term>,
    /// A condition names its column without a table, and may be about another one.
    pub is_ambiguous: bool,
    /// These are the dates that an append puts into columns whose names are not known. It is `None`
    /// if the rows come from a table, and nothing says which dates they have.
    pub loose_dates: Option<Vec<Condition<Term>>>,
    /// The read may find rows that the script has not itself put there.
    pub is_input: bool,
    /// The read only finds the rows that its statement changes.
    pub is_target: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Write {
    pub access: Access,
    pub how: How,
}

/// A region is an access with the dates of one slot filled in.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Region {
    pub name: String,
    pub kind: Kind,
    pub rows: Rows<Value>,
}

impl Access {
    /// Makes an access to all the rows of the table with this name.
    pub fn new(name: Vec<Part>, kind: Kind) -> Self {
        let shown = name.iter().map(|part| match part {
            Part::Text(text) => text.as_str(),
            Part::Date(_) => "${date}",
        });
        let (table, mut rows) = (shown.collect::<String>().into(), Rows::ALL);
        let dates = name.iter().filter(|part| matches!(part, Part::Date(_)));
        let dates: Vec<Part> = dates.cloned().collect();
        let dated_name = if dates.is_empty() { Vec::new() } else { name };
        if !dates.is_empty() {
            let ranges = vec![Range::One(Term::Text(dates))];
            rows.narrow(Condition { column: NAME_DATE.into(), ranges });
        }
        Self {
            table,
            dated_name,
            kind,
            rows,
            is_ambiguous: false,
            loose_dates: None,
            is_input: true,
            is_target: false,
        }
    }

    pub fn named(table: &str) -> Self {
        Self::new(vec![Part::Text(table.to_owned())], Kind::Table)
    }

    pub fn narrowed(mut self, rows: Rows<Term>) -> Self {
        self.rows.is_exact &= rows.is_exact;
        rows.conditions.into_iter().for_each(|condition| self.rows.narrow(condition));
        self
    }

    /// Notes that the access may leave out some of the rows that meet its conditions.
    pub fn inexact(mut self) -> Self {
        self.rows.is_exact = false;
        self
    }

    /// Returns an access that may touch any rows of the same table.
    pub fn widened(&self) -> Self {
        let mut access = self.clone().inexact();
        access.rows.conditions.retain(|condition| condition.column == NAME_DATE);
        access
    }

    pub fn as_target(&self) -> Self {
        Self { is_target: true, ..self.clone() }
    }

    pub fn lasts(&self) -> bool {
        self.kind != Kind::Temporary
    }

    pub fn is_same_table(&self, other: &Self) -> bool {
        (&self.table, &self.dated_name, self.kind) == (&other.table, &other.dated_name, other.kind)
    }

    pub fn may_be_same_table(&self, other: &Self) -> bool {
        self.kind == other.kind && may_be_same(&self.table, &other.table)
    }

    pub fn at(&self, moment: Moment) -> Region {
        let name = match self.dated_name.as_slice() {
            [] => self.table.to_string(),
            parts => render(parts, moment),
        };
        Region { name, kind: self.kind, rows: self.rows.at(moment) }
    }
}

impl Region {
    pub fn may_be_same_table(&self, other: &Self) -> bool {
        self.kind == other.kind && may_be_same(&self.name, &other.name)
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        self.may_be_same_table(other) && self.rows.may_overlap(&other.rows)
    }

    pub fn covers(&self, other: &Self) -> bool {
        (&self.name, self.kind) == (&other.name, other.kind) && self.rows.covers(&other.rows)
    }
}

/// A name that leaves out its schema or its catalog may stand for one that gives them.
pub fn may_be_same(a: &str, b: &str) -> bool {
    a.rsplit('.').zip(b.rsplit('.')).all(|(a, b)| a == b)
}

/// Returns a table's name without its schema.
pub fn bare_name(table: &str) -> &str {
    table.rsplit('.').next().unwrap_or(table)
}
