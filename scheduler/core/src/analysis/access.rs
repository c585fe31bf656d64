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
    /// Changes rows in a way that builds on what they were.
    Update,
    Create,
    CreateIfMissing,
    Drop,
    DropIfExists,
    /// Changes the table's shape, and fails if it is done twice.
    Alter,
    /// Makes known partitions whose files are there already.
    Register,
}

impl How {
    pub(super) fn destroys(self) -> bool {
        matches!(self, Self::Replace | Self::Clear | Self::Update) || self.drops()
    }

    pub(super) fn drops(self) -> bool {
        matches!(self, Self::Drop | Self::DropIfExists)
    }

    /// Whether it can put rows into the table.
    pub(super) fn fills(self) -> bool {
        !matches!(self, Self::Clear | Self::Alter) && !self.drops()
    }

    /// Whether what it leaves in its rows is the same, whatever was there.
    pub(super) fn resets(self) -> bool {
        matches!(self, Self::Replace | Self::Clear | Self::Create) || self.drops()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Table,
    /// It ends with the session.
    Temporary,
    /// A folder, a schema, a function or the like, which the lineage leaves out.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Access {
    /// In lower case, with `${date}` for any date in it.
    pub table: Arc<str>,
    /// The name's parts, if it has a date.
    dated_name: Vec<Part>,
    pub kind: Kind,
    pub rows: Rows<Term>,
    /// A condition names its column without a table, and may be about another one.
    pub is_ambiguous: bool,
    /// For an append: the dates in its rows whose columns are not known. `None` if it takes rows
    /// from a table, and nothing says which dates they have.
    pub loose_dates: Option<Vec<Condition<Term>>>,
    /// For a read: the script has not itself put there all that it finds.
    pub is_input: bool,
    /// For a read: it is only of the rows that its statement changes.
    pub is_target: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Write {
    pub access: Access,
    pub how: How,
}

/// An access for one slot.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Region {
    pub name: String,
    pub kind: Kind,
    pub rows: Rows<Value>,
}

impl Access {
    /// To all the rows of the table with this name.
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

    /// To some of its rows, but not certainly all.
    pub fn inexact(mut self) -> Self {
        self.rows.is_exact = false;
        self
    }

    /// To any rows of the table.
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

/// A table's name without its schema.
pub fn bare_name(table: &str) -> &str {
    table.rsplit('.').next().unwrap_or(table)
}
