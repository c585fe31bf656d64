//! The statements that put rows into a table.

use sqlparser::tokenizer::Token;

use super::reader::Reader;
use super::relation::{Column, Relation};
use super::tokens::{Cursor, is, string};
use crate::analysis::access::{Access, How};
use crate::analysis::rows::{Condition, Range, Rows};
use crate::analysis::value::Term;

/// This stands for a partition column that the statement does not name.
pub(in crate::analysis) const PARTITION: &str = "(partition)";
/// These words can follow the columns of a SELECT that has no FROM of its own.
const AFTER_COLUMNS: &[&str] = &[
    "lateral",
    "where",
    "group",
    "having",
    "window",
    "order",
    "cluster",
    "distribute",
    "sort",
    "limit",
];

/// A `PARTITION (..)` clause.
pub(super) struct Partition {
    pub rows: Rows<Term>,
    /// These columns take their values from the last columns of the query.
    dynamic: Vec<String>,
    named: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn partition(&mut self, rest: &mut Cursor) -> Partition {
        let mut partition = Partition { rows: Rows::ALL, dynamic: Vec::new(), named: Vec::new() };
        let list = rest.take(&["partition"]).then(|| rest.group()).flatten();
        for item in list.into_iter().flat_map(Cursor::items) {
            let name = { item }.name().unwrap_or_default().concat();
            partition.named.push(name.clone());
            if item.0.len() == 1 {
                partition.dynamic.push(name);
                partition.rows.is_exact = false;
                continue;
            }
            let limit = self.parse(item.0, |parser| parser.parse_expr());
            let rows = limit.map(|limit| self.filter(&limit).rows_of(""));
            partition.rows.is_exact &= rows.as_ref().is_some_and(|rows| rows.is_exact);
            partition.rows.conditions.extend(rows.into_iter().flat_map(|rows| rows.conditions));
        }
        partition
    }

    pub(super) fn unnamed_partition(&self, value: &str) -> Rows<Term> {
        let ranges = vec![Range::One(Term::Text(self.dates.parts(value)))];
        Rows { conditions: vec![Condition { column: PARTITION.into(), ranges }], is_exact: true }
    }

    /// Reads Hive's `FROM t INSERT .. SELECT .. INSERT .. SELECT ..`.
    pub(super) fn multi_insert(&mut self, mut rest: Cursor) -> Option<()> {
        let from = rest.until_word(&["insert"]);
        while rest.take(&["insert"]) {
            self.insert(rest.until_word(&["insert"]), from.0, false)?;
        }
        Some(())
    }

    /// Reads an INSERT from just after its verb. `from` is the FROM clause of a multi-insert.
    pub(super) fn insert(
        &mut self,
        mut rest: Cursor,
        from: &[Token],
        replaces: bool,
    ) -> Option<()> {
        let mut replaces_by_key = replaces || rest.take_all(&["or", "replace"]);
        let skips_known = rest.take_all(&["or", "ignore"]);
        if rest.take(&["or"]) {
            rest.next();
        }
        let overwrites = rest.take(&["overwrite"]);
        rest.take(&["into"]);
        let folder = rest.0.iter().take(3).skip_while(|token| !is(token, &["directory"])).nth(1);
        let table = match folder.filter(|_| overwrites) {
            Some(path) => {
                rest.until(Cursor::begins_query);
                self.other(string(path).unwrap_or("a folder"))
            }
            None => {
                rest.take(&["table"]);
                self.table(&rest.name()?)
            }
        };
        let alias = rest.take(&["as"]).then(|| rest.name()).flatten();
        let mut names = column_list(&mut rest);
        let mut partition = self.partition(&mut rest);
        partition.rows.is_exact &= !rest.take_all(&["if", "not", "exists"]);
        names = names.or_else(|| column_list(&mut rest));
        let is_by_name = rest.take_all(&["by", "name"]);
        replaces_by_key |= rest.until(Cursor::begins_query).has(&["replace"]);

        let mut query =
            rest.until(|mut at| at.is_at(&["returning"]) || at.take_all(&["on", "conflict"]));
        let (mut columns, mut loose_dates) = (Vec::new(), None);
        // `DEFAULT VALUES` has no query.
        if query.0.len() > 1 {
            let head = if from.is_empty() { Cursor(&[]) } else { query.until_word(AFTER_COLUMNS) };
            let mut relation = self.relation(&[head.0, from, query.0].concat());
            loose_dates = dates_in(&relation);
            columns = relation.columns.take().filter(|_| !is_by_name).unwrap_or_default();
            self.take_in(relation);
        }
        let written = self.written_rows(&table, &partition, names, &columns);

        if rest.has(&["update"]) || replaces_by_key {
            self.upsert(&table, &written, alias, rest);
        } else if overwrites {
            let dynamic = written.conditions.into_iter();
            let dynamic = dynamic.filter(|known| partition.dynamic.contains(&known.column));
            partition.rows.conditions.extend(dynamic);
            self.write(table.narrowed(partition.rows), How::Replace);
        } else if self.is_overwritten(&table) {
            // Trino keeps a table's partition columns last.
            let last = columns.pop().and_then(|column| column.values);
            let last = last.map(|ranges| Condition { column: PARTITION.into(), ranges });
            let mut conditions = written.conditions;
            conditions.extend(last.filter(|_| conditions.is_empty()));
            conditions.retain(Condition::is_dated);
            self.write(table.narrowed(Rows { conditions, is_exact: false }), How::Replace);
        } else {
            if skips_known || rest.take_all(&["on", "conflict"]) {
                self.step.contested =
                    Some(keyed(&table, &written, column_list(&mut rest).as_deref()));
            }
            let mut table = table.narrowed(written);
            table.loose_dates = loose_dates;
            self.write(table, How::Append);
        }
        Some(())
    }

    fn is_overwritten(&self, table: &Access) -> bool {
        match table.table.split('.').collect::<Vec<_>>()[..] {
            [catalog, _, _] => self.overwriting.contains(catalog),
            _ => !self.overwriting.is_empty(),
        }
    }

    /// Returns what is certain of every row that goes in. Columns go in by position, so a name in
    /// the query proves nothing.
    fn written_rows(
        &self,
        table: &Access,
        partition: &Partition,
        names: Option<Vec<String>>,
        columns: &[Column],
    ) -> Rows<Term> {
        let defined = || {
            let mut names = self.columns.get(&*table.table)?.clone();
            names.retain(|name| !partition.named.contains(name));
            Some([names, partition.dynamic.clone()].concat())
        };
        let names = names.or_else(defined).filter(|names| names.len() == columns.len());
        let names = names.unwrap_or_else(|| partition.dynamic.clone());
        let mut rows = Rows { is_exact: false, ..partition.rows.clone() };
        for (column, values) in names.into_iter().rev().zip(columns.iter().rev()) {
            if let Some(ranges) = values.values.clone() {
                rows.narrow(Condition { column, ranges });
            }
        }
        rows
    }

    /// An upsert changes the rows that have the same keys, so only conditions on the key's columns
    /// hold for them.
    fn upsert(
        &mut self,
        table: &Access,
        written: &Rows<Term>,
        alias: Option<Vec<String>>,
        mut rest: Cursor,
    ) {
        rest.take_all(&["on", "conflict"]);
        let key = column_list(&mut rest);
        let changed = keyed(table, written, key.as_deref());
        // The upsert builds on the old row, unless each new value is a constant or the new row's.
        rest.until_word(&["set"]);
        rest.next();
        let is_fresh = |mut assignment: Cursor| {
            assignment.until(|at| at.0[0] == Token::Eq);
            assignment.next();
            let first = assignment.name().and_then(|name| name.into_iter().next());
            assignment.0.len() <= 2 && first.is_none_or(|name| name == "excluded" || name == "now")
        };
        let builds_on_old =
            alias.is_some_and(|alias| rest.has(&[&alias.concat()])) || !rest.items().all(is_fresh);
        self.subqueries(rest.0);
        if builds_on_old {
            self.step.reads.push(changed.as_target());
        }
        // The engine enforces a unique key that ON CONFLICT names. Otherwise there may be none.
        let is_repeatable = key.is_some() && !builds_on_old;
        self.write(changed, if is_repeatable { How::Replace } else { How::Update });
    }

    /// Reads Hive's `LOAD DATA`, which moves its files unless they are local.
    pub(super) fn load(&mut self, mut rest: Cursor) -> Option<()> {
        rest.take(&["data"]).then_some(())?;
        let is_local = rest.take(&["local"]);
        rest.take(&["inpath"]);
        let files = self.other(string(rest.next()?)?);
        let how = if rest.take(&["overwrite"]) { How::Replace } else { How::Append };
        rest.take_all(&["into", "table"]);
        let table = self.table(&rest.name()?).narrowed(self.partition(&mut rest).rows);
        self.write(table, how);
        if !is_local {
            self.write(files, How::Alter);
        }
        Some(())
    }

    pub(super) fn copy(&mut self, mut rest: Cursor) -> Option<()> {
        if let Some(query) = rest.group() {
            let relation = self.relation(query.0);
            self.take_in(relation);
        } else {
            let name = rest.name()?;
            rest.group();
            if rest.is_at(&["from"]) {
                self.write(self.table(&name).inexact(), How::Append);
                return Some(());
            }
            self.take_in(self.relation_named(&name));
        }
        rest.take(&["to"]).then_some(())?;
        self.write(self.other(string(rest.next()?)?), How::Replace);
        Some(())
    }
}

/// Returns the rows that can have the same `key` as those that are written.
fn keyed(table: &Access, written: &Rows<Term>, key: Option<&[String]>) -> Access {
    let mut keyed = written.clone();
    keyed.conditions.retain(|known| key.is_some_and(|key| key.contains(&known.column)));
    table.clone().narrowed(keyed)
}

fn column_list(rest: &mut Cursor) -> Option<Vec<String>> {
    let list = Some(*rest).filter(|rest| !rest.begins_query()).and_then(|_| rest.group())?;
    Some(list.items().filter_map(|mut item| item.name()?.pop()).collect())
}

fn dates_in(relation: &Relation) -> Option<Vec<Condition<Term>>> {
    let dated =
        |ranges| Some(Condition { column: String::new(), ranges }).filter(Condition::is_dated);
    let dates: Vec<_> = match (&relation.columns, relation.sources.as_slice()) {
        (Some(columns), _) => {
            columns.iter().filter_map(|column| dated(column.values.clone()?)).collect()
        }
        // A `*` brings the columns that its first table's conditions are about.
        (None, [first, ..]) => {
            let passed =
                first.access.rows.conditions.iter().filter(|known| first.passes(&known.column));
            passed.filter_map(|known| dated(known.ranges.clone())).collect()
        }
        (None, []) => Vec::new(),
    };
    (!dates.is_empty() || relation.sources.is_empty()).then_some(dates)
}
