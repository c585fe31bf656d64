//! What a project's definitions say about tables. All of it is gathered before any table is judged.

use std::collections::{BTreeMap, BTreeSet};

use super::relation::Relation;
use super::site::Site;
use super::types::Type;
use super::writes::ScriptWrites;

/// Something that a statement says of a table, wherever that table was created.
#[derive(PartialEq)]
pub(super) enum Fact {
    /// There is a comment on this column, or with `None` on the table.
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
pub(super) struct NamedTable {
    pub name: Relation,
    pub site: Site,
    /// What follows its layer's pattern.
    pub suffix: &'static str,
    /// For a table that Rota builds, the key that sets its name.
    pub renamed_by: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NullTest {
    /// `a = ''`, which misses NULL.
    EqualsEmpty,
    /// `a <> 'x'`, `NOT IN` or `NOT LIKE`, which drop NULL too.
    Excludes,
}

/// A comparison that may mishandle NULL. It is judged once every table's columns are known.
pub(super) struct Filter {
    pub kind: NullTest,
    /// The name in the condition, which for an indicator is a field of its model.
    pub written: String,
    pub column: String,
    /// The column may be in any of these tables.
    pub tables: Vec<Relation>,
    pub site: Site,
}

#[derive(Default)]
pub(super) struct Facts {
    pub names: Vec<NamedTable>,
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
    by_table: BTreeMap<String, Vec<(Relation, Fact)>>,
}

impl Facts {
    pub fn record(&mut self, name: &Relation, fact: Fact) {
        self.by_table.entry(name.table.clone()).or_default().push((name.clone(), fact));
    }

    /// Takes in an entry of `tables`.
    pub fn declare(&mut self, table: &rota_warehouse::Table) {
        let name = Relation::from(&table.name);
        table.key.iter().for_each(|key| self.record(&name, Fact::NotNull(key.to_string())));
        if let Some(partition) = table.partition() {
            self.record(&name, Fact::PartitionedBy(partition.column.to_string()));
        }
    }

    pub fn add_table(&mut self, table: Table) {
        for column in &table.partition {
            self.record(&table.name, Fact::PartitionedBy(column.clone()));
        }
        self.tables.push(table);
    }

    pub fn forbid_null(&mut self, table: &Relation, column: String) {
        self.never_null.insert(column.clone());
        self.record(table, Fact::NotNull(column));
    }

    pub fn about<'a>(&'a self, name: &'a Relation) -> impl Iterator<Item = &'a Fact> {
        let all = self.by_table.get(&name.table).into_iter().flatten();
        all.filter(|(table, _)| table.may_be(name)).map(|(_, fact)| fact)
    }

    pub fn has(&self, name: &Relation, fact: &Fact) -> bool {
        self.about(name).any(|known| known == fact)
    }

    /// The rules on tables skip staging tables, partitions and foreign tables.
    pub fn is_exempt(&self, name: &Relation) -> bool {
        self.about(name)
            .any(|fact| matches!(fact, Fact::Staging | Fact::ChildOf(_) | Fact::Foreign))
    }

    pub fn partition_columns<'a>(&'a self, name: &'a Relation) -> impl Iterator<Item = &'a str> {
        self.about(name).filter_map(|fact| match fact {
            Fact::PartitionedBy(column) => Some(column.as_str()),
            _ => None,
        })
    }

    /// Returns `None` unless the project shows the column in one of these tables.
    pub fn is_nullable(&self, tables: &[Relation], column: &str) -> Option<bool> {
        let has = |fact: Fact| tables.iter().any(|table| self.has(table, &fact));
        if has(Fact::NotNull(column.into())) || has(Fact::PartitionedBy(column.into())) {
            return Some(false);
        }
        has(Fact::Column(column.into())).then_some(true)
    }

    /// Whether the project has tables of this name in several schemas.
    pub fn has_namesakes(&self, name: &Relation) -> bool {
        let all = self.by_table.get(&name.table).into_iter().flatten();
        all.filter_map(|(table, _)| table.schema.as_ref()).collect::<BTreeSet<_>>().len() > 1
    }

    pub fn property<'a>(&'a self, name: &'a Relation, key: &str) -> Option<&'a str> {
        let values = self.about(name).filter_map(|fact| match fact {
            Fact::Property(known, value) if known == key && !value.is_empty() => {
                Some(value.as_str())
            }
            _ => None,
        });
        values.last()
    }

    /// Whether a script drops a dated partition of the table without putting another in its place.
    pub fn drops_old_partitions(&self, parent: &Relation) -> bool {
        let prefix = format!("{}_", parent.table);
        let children = self
            .by_table
            .range(prefix.clone()..)
            .map_while(|(name, facts)| Some((name.strip_prefix(&prefix)?, facts)));
        children.filter(|(rest, _)| rest.contains(|c: char| c.is_ascii_digit())).any(
            |(_, facts)| {
                let has = |wanted: Fact| facts.iter().any(|(_, known)| *known == wanted);
                has(Fact::Dropped) && !has(Fact::Made)
            },
        )
    }
}
