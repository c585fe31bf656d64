//! What is known of a query's result: the tables that it comes from, and its columns.

use crate::analysis::access::Access;
use crate::analysis::rows::{MAX_RANGES, Range};
use crate::analysis::value::Term;

/// The list needs a limit, since CTEs that each read the one before twice double it at every step.
const MAX_SOURCES: usize = 256;

#[derive(Debug, Clone, Default)]
pub(super) struct Relation {
    pub sources: Vec<Source>,
    /// It is `None` if a `*` hides the columns.
    pub columns: Option<Vec<Column>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Source {
    pub access: Access,
    /// These columns of the table reach the result unchanged, so a condition on the result is one
    /// on the table. `None` means all of them.
    pub passes: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Column {
    pub name: Option<String>,
    /// Where its value lies in every row, if that is known.
    pub values: Option<Vec<Range<Term>>>,
}

impl Source {
    pub fn opaque(access: Access) -> Self {
        Self { access, passes: Some(Vec::new()) }
    }

    pub fn passes(&self, column: &str) -> bool {
        self.passes.as_ref().is_none_or(|names| names.iter().any(|name| name == column))
    }
}

impl Relation {
    pub fn of(access: Access) -> Self {
        Self { sources: vec![Source { access, passes: None }], columns: None }
    }

    /// Stops conditions on the result from reaching its tables, since its rows or names do not
    /// follow theirs one by one.
    pub fn make_opaque(&mut self) {
        self.sources.iter_mut().for_each(|source| source.passes = Some(Vec::new()));
    }

    /// Applies the column names of an alias such as `AS t (a, b)`.
    pub fn rename_columns(&mut self, names: Vec<String>) {
        if !names.is_empty() {
            self.make_opaque();
            let mut names = names.into_iter();
            self.columns.iter_mut().flatten().for_each(|column| column.name = names.next());
        }
    }

    pub fn bounded(mut self) -> Self {
        if self.sources.len() > MAX_SOURCES {
            let widened = self.sources.iter().map(|source| Source::opaque(source.access.widened()));
            self.sources = widened.collect();
            self.sources.sort_by(|a, b| a.access.table.cmp(&b.access.table));
        }
        self.sources.dedup();
        self
    }

    /// Adds the rows of another branch of a UNION.
    pub fn unite(&mut self, mut other: Self) {
        let names = |relation: &Self| -> Option<Vec<Option<String>>> {
            Some(relation.columns.as_ref()?.iter().map(|column| column.name.clone()).collect())
        };
        match (names(self), names(&other)) {
            (None, None) => {}
            // Branches are matched by position, so only a column in the same place is the same.
            (Some(ours), Some(theirs)) => {
                let same = ours.into_iter().zip(theirs).filter(|(ours, theirs)| ours == theirs);
                let same: Vec<String> = same.filter_map(|names| names.0).collect();
                for source in &mut other.sources {
                    source.passes.get_or_insert_default().retain(|name| same.contains(name));
                }
            }
            _ => other.make_opaque(),
        }
        self.sources.append(&mut other.sources);
        let mut theirs = other.columns.into_iter().flatten();
        for column in self.columns.iter_mut().flatten() {
            let added = theirs.next().and_then(|column| column.values);
            column.values = column.values.take().zip(added).and_then(|(mut all, added)| {
                all.extend(
                    added.into_iter().filter(|range| !all.contains(range)).collect::<Vec<_>>(),
                );
                (all.len() <= MAX_RANGES).then_some(all)
            });
        }
    }
}
