//! What a project's definitions say about tables, gathered before any is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rota_warehouse::{Name, TableName};

use super::nulls::Filter;
use super::partitions::ScriptWrites;
use super::types::Type;
use crate::problem::{Finding, ScriptSpot};
use crate::{Problem, Section};

/// Where something is written.
#[derive(Clone)]
pub(super) struct Site {
    pub section: Section,
    pub name: String,
    /// The keys below the definition.
    pub below: Vec<String>,
    pub spot: Option<ScriptSpot>,
}

impl Site {
    pub fn new(section: Section, name: &str, below: &[&str]) -> Self {
        let below = below.iter().map(|&key| key.to_owned()).collect();
        Self { section, name: name.to_owned(), below, spot: None }
    }

    pub fn finding(&self, message: String) -> Finding {
        let path = [self.section.into(), self.name.as_str()].into_iter();
        let problem = Problem::new(path.chain(self.below.iter().map(String::as_str)), message);
        Finding { problem, in_script: self.spot }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Relation {
    pub schema: Option<String>,
    pub table: String,
}

impl Relation {
    pub fn of(mut parts: Vec<String>) -> Self {
        Self { table: parts.pop().unwrap_or_default(), schema: parts.pop() }
    }

    /// A name without a schema may be in any.
    pub fn may_be(&self, other: &Self) -> bool {
        self.table == other.table
            && self.schema.as_ref().zip(other.schema.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

impl From<&TableName> for Relation {
    fn from(name: &TableName) -> Self {
        Self::of(name.parts().map(Name::to_string).collect())
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schema.iter().try_for_each(|schema| write!(f, "{schema}."))?;
        f.write_str(&self.table)
    }
}

/// Something that a statement says of a table, wherever that was created.
#[derive(PartialEq)]
pub(super) enum Said {
    /// On a column, or on the table.
    Comment(Option<String>),
    Property(String, String),
    /// A script gives it this column.
    Column(String),
    /// This column holds no NULL.
    NotNull(String),
    PartitionedBy(String),
    LogicalPartitions,
    /// Rota or a script drops its partitions after this many days.
    KeptDays(i64),
    Foreign,
    Analyzed,
    /// It is a partition of this table.
    ChildOf(Relation),
    /// It is renamed, or dropped by the script that made it.
    Staging,
    Dropped,
    /// A script creates it, or gives another table its name.
    Made,
}

pub(super) struct Column {
    pub name: String,
    pub data_type: Type,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Create,
    /// Only its new columns are known.
    Alter,
    Generated,
}

pub(super) struct Table {
    pub name: Relation,
    pub site: Site,
    pub origin: Origin,
    pub columns: Vec<Column>,
    pub key: Vec<String>,
    pub partition: Vec<String>,
}

/// A table or a view that the project gives its name.
pub(super) struct Named {
    pub name: Relation,
    pub site: Site,
    /// What follows its layer's pattern.
    pub suffix: &'static str,
    /// For a table that Rota builds, the key that sets its name.
    pub renamed_by: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct Facts {
    pub names: Vec<Named>,
    pub scripts: Vec<ScriptWrites>,
    pub tables: Vec<Table>,
    /// The tables of each FROM clause that has several.
    pub joins: Vec<Vec<(Relation, Site)>>,
    pub loads: Vec<(Relation, Site)>,
    pub filters: Vec<Filter>,
    /// The names of the columns that any table declares NOT NULL.
    pub never_null: BTreeSet<String>,
    /// The words of statements that could not be read, which may do anything to a table they name.
    pub unread_words: BTreeSet<String>,
    pub analyzes_all: bool,
    said: BTreeMap<String, Vec<(Relation, Said)>>,
}

impl Facts {
    pub fn say(&mut self, name: &Relation, said: Said) {
        self.said.entry(name.table.clone()).or_default().push((name.clone(), said));
    }

    /// Takes in an entry of `tables`.
    pub fn declare(&mut self, table: &rota_warehouse::Table) {
        let name = Relation::from(&table.name);
        table.key.iter().for_each(|key| self.say(&name, Said::NotNull(key.to_string())));
        if let Some(partition) = table.partition() {
            self.say(&name, Said::PartitionedBy(partition.column.to_string()));
        }
    }

    pub fn add_table(&mut self, table: Table) {
        for column in &table.partition {
            self.say(&table.name, Said::PartitionedBy(column.clone()));
        }
        self.tables.push(table);
    }

    pub fn forbid_null(&mut self, table: &Relation, column: String) {
        self.never_null.insert(column.clone());
        self.say(table, Said::NotNull(column));
    }

    pub fn about<'a>(&'a self, name: &'a Relation) -> impl Iterator<Item = &'a Said> {
        let all = self.said.get(&name.table).into_iter().flatten();
        all.filter(|(own, _)| own.may_be(name)).map(|(_, said)| said)
    }

    pub fn says(&self, name: &Relation, said: &Said) -> bool {
        self.about(name).any(|own| own == said)
    }

    /// The rules on tables skip staging tables, partitions and foreign tables.
    pub fn is_exempt(&self, name: &Relation) -> bool {
        self.about(name)
            .any(|said| matches!(said, Said::Staging | Said::ChildOf(_) | Said::Foreign))
    }

    pub fn partition_columns<'a>(&'a self, name: &'a Relation) -> impl Iterator<Item = &'a str> {
        self.about(name).filter_map(|said| match said {
            Said::PartitionedBy(column) => Some(column.as_str()),
            _ => None,
        })
    }

    /// `None` unless the project shows the column in one of these tables.
    pub fn is_nullable(&self, tables: &[Relation], column: &str) -> Option<bool> {
        let says = |said: Said| tables.iter().any(|table| self.says(table, &said));
        if says(Said::NotNull(column.into())) || says(Said::PartitionedBy(column.into())) {
            return Some(false);
        }
        says(Said::Column(column.into())).then_some(true)
    }

    /// Whether the project has tables of this name in several schemas.
    pub fn has_namesakes(&self, name: &Relation) -> bool {
        let all = self.said.get(&name.table).into_iter().flatten();
        all.filter_map(|own| own.0.schema.as_ref()).collect::<BTreeSet<_>>().len() > 1
    }

    pub fn property<'a>(&'a self, name: &'a Relation, key: &str) -> Option<&'a str> {
        let values = self.about(name).filter_map(|said| match said {
            Said::Property(own, value) if own == key && !value.is_empty() => Some(value.as_str()),
            _ => None,
        });
        values.last()
    }

    /// Whether a script drops a dated partition of the table without putting another in its place.
    pub fn drops_old_partitions(&self, parent: &Relation) -> bool {
        let prefix = format!("{}_", parent.table);
        let children = self
            .said
            .range(prefix.clone()..)
            .map_while(|(name, said)| Some((name.strip_prefix(&prefix)?, said)));
        children.filter(|(rest, _)| rest.contains(|c: char| c.is_ascii_digit())).any(|(_, said)| {
            let has = |wanted: Said| said.iter().any(|own| own.1 == wanted);
            has(Said::Dropped) && !has(Said::Made)
        })
    }
}
