//! Finds where a stored model differs from its tables, among the rows that were edited.

use chrono::NaiveDate;
use rota_core::DaySet;
use rota_message::Message;

use super::guards::{EXAMPLES, FailureRule, Guards};
use crate::dialect::Dialect;
use crate::select::{ModelRows, RowScope, Scan, Select, When, With, messages, union_all};
use crate::{DayFormat, Days, Field, Model, Name, Table, TableName};

/// A table of the model that has `changed_at`.
pub(crate) struct EditedTable {
    pub alias: Name,
    /// The literal from which its rows may have been edited. Without one, any of them may have been.
    pub since: Option<String>,
    /// The table is not kept by day, and has changed since the last successful run.
    pub has_changed: bool,
    /// This condition keeps a query of its edited rows to the partitions that have any.
    pub in_partitions: Option<String>,
    /// The literal of the least value that an edited row has in its first key column.
    pub least_key: Option<String>,
}

impl EditedTable {
    pub fn recent(&self, table: &Table, sql: &dyn Dialect) -> Option<String> {
        let (column, since) = (sql.name(table.changed_at.as_ref()?), self.since.as_ref()?);
        Some(format!("({column} >= {since} OR {column} IS NULL)"))
    }

    /// The conditions that pick the edited rows.
    pub fn rows(&self, table: &Table, sql: &dyn Dialect) -> impl Iterator<Item = String> {
        self.recent(table, sql).into_iter().chain(self.in_partitions.clone())
    }
}

/// Writes the queries that compare a stored model with its edited tables.
pub(crate) struct EditQueries<'a> {
    pub model: &'a Model,
    pub stored: &'a TableName,
    pub edited: &'a [EditedTable],
    pub sql: &'a dyn Dialect,
}

impl EditQueries<'_> {
    fn tables(&self) -> impl Iterator<Item = (&EditedTable, &Table)> {
        let table =
            |edited: &EditedTable| self.model.tables().find(|(alias, _)| **alias == edited.alias);
        self.edited.iter().filter_map(move |edited| Some((edited, table(edited)?.1)))
    }

    /// The tables that can be why a day differs.
    fn causes(&self, only_edited: bool) -> impl Iterator<Item = (&EditedTable, &Table)> {
        self.tables().filter(move |(edited, _)| {
            edited.has_changed || (!only_edited && edited.alias == self.model.fact_alias)
        })
    }

    fn fact(&self) -> Option<(&EditedTable, &Table)> {
        self.tables().find(|(edited, _)| edited.alias == self.model.fact_alias)
    }

    /// The keys of some of a table's rows, deleted ones included.
    fn keys(&self, table: &Table, conditions: impl IntoIterator<Item = String>) -> String {
        let keys = Select::of(&table.key, self.sql.table(&table.name), self.sql);
        keys.filter(conditions).group(table.key.len()).body(self.sql)
    }

    fn on_keys(&self, table: &Table, keys: &str, other: impl Fn(&Name) -> String) -> String {
        let on =
            table.key.iter().map(|key| format!("{keys}.{} = {}", self.sql.name(key), other(key)));
        on.collect::<Vec<_>>().join(" AND ")
    }

    /// Checks that each edited fact has a key of its own. The guards of joins check the other
    /// tables.
    pub fn guard(&self, guards: &mut Guards) {
        let (Some((edited, table)), sql) = (self.fact(), self.sql) else { return };
        let scan =
            Scan { table, when: When::Days(Days::default()), alias: Some(&edited.alias), sql };
        let keys = || table.key.iter().map(|key| (scan.column(key), key.clone())).collect();
        let nulls: Vec<String> =
            table.key.iter().map(|key| format!("{} IS NULL", scan.column(key))).collect();
        let unkeyed = scan.conditions().into_iter().chain(edited.rows(table, sql));
        let unkeyed = Select::new(keys(), scan.from())
            .filter(unkeyed.chain([format!("({})", nulls.join(" OR "))]));
        let mut with = With::new(sql, [&table.name]);
        let recent = with.add("rota_edited", self.keys(table, edited.rows(table, sql)));
        // Keys mostly grow, so this lets an engine pass over the files of old days.
        let bound = edited
            .least_key
            .iter()
            .map(|least| format!("{} >= {least}", scan.column(&table.key[0])));
        let from = format!(
            "{}\nJOIN {recent} ON {}",
            scan.from(),
            self.on_keys(table, &recent, |key| scan.column(key))
        );
        let repeated = Select::new(keys(), from).and("count(*)", Name::folded("copies"));
        let repeated = repeated
            .filter(scan.conditions().into_iter().chain(bound))
            .group(table.key.len())
            .then("HAVING count(*) > 1");
        for select in [unkeyed, with.finish(repeated)] {
            guards.add(
                messages::step_check_edited_keys(&table.name),
                select.then(EXAMPLES),
                FailureRule::FailsOnRows(
                    messages::guard_key_null_or_repeated(&table.name),
                    messages::guard_keep_one_row(),
                ),
            );
        }
    }

    /// The stored days that differ, each with a key of each edited table as an example. With
    /// `only_edited`, it compares just the rows that were joined to edited or deleted ones.
    pub fn days(&self, scope: &RowScope, only_edited: bool) -> Select {
        let (mut with, day) = (self.with(), Name::own("day"));
        let differences = self.differences(scope, only_edited, &mut with);
        let mut select = Select::of([&day], differences, self.sql);
        for (edited, _) in self.causes(only_edited) {
            let example = Name::own(format_args!("edited_{}", edited.alias));
            // Not every type of key has a least value: PostgreSQL's uuid has none.
            select = select.and(
                format!("min(CAST({} AS {}))", self.sql.name(&example), self.sql.text_type()),
                example,
            );
        }
        with.finish(select.group(1))
    }

    /// Says why a day is restated, from the examples in a row of [`Self::days`].
    pub fn reason(&self, examples: &[String], only_edited: bool) -> Message {
        let causes = self.causes(only_edited).zip(examples).filter(|(_, key)| !key.is_empty());
        let causes: Vec<Message> = causes
            .map(|((_, table), key)| {
                messages::restate_edited_table(&table.name, &table.key[0], key)
            })
            .collect();
        if causes.is_empty() {
            messages::restate_rows_changed()
        } else {
            messages::restate_rows_edited(&Message::join(causes, " and ", "、"))
        }
    }

    /// A day among these on which an edited row is stored, and that row's key.
    pub fn moved_out_of(&self, days: &DaySet) -> Option<Select> {
        let (edited, table) = self.fact().filter(|_| !days.is_empty())?;
        let (sql, partition, mut with) = (self.sql, self.model.partition(), self.with());
        let stored_column = |name: &Name| format!("rota_stored.{}", sql.name(name));
        let kept = |key: &Name| stored_column(&Model::key_field(&edited.alias, key));
        // The fact may still have the days that it is about to drop.
        let fact = table
            .partition()
            .map(|day| format!("NOT ({})", day.format.in_set(&sql.name(&day.column), days, sql)));
        let keys = with.add("rota_edited", self.keys(table, edited.rows(table, sql).chain(fact)));
        let from = format!(
            "{} AS rota_stored\nJOIN {keys} ON {}",
            sql.table(self.stored),
            self.on_keys(table, &keys, kept)
        );
        let day = partition.format.digits(&stored_column(&partition.column), sql);
        let select = Select::new(
            vec![(day, Name::own("day")), (kept(&table.key[0]), Name::own("key"))],
            from,
        );
        Some(
            with.finish(
                select
                    .filter([partition.format.in_set(&stored_column(&partition.column), days, sql)])
                    .then("LIMIT 1"),
            ),
        )
    }

    /// The days, old and new, that differing rows have on a time dimension. A day is replaced
    /// whole, so every row is compared, edited or not.
    pub fn days_on(&self, time: &Field, format: DayFormat, scope: &RowScope) -> Select {
        let mut with = self.with();
        let differences = self.differences(scope, false, &mut with);
        let mut day = format.digits(&self.sql.name(&time.name), self.sql);
        // A window takes the members of a right join from the stored day on which it ends.
        if self.model.right_join().is_some() {
            let (has_fact, stored) = (Model::has_fact_column(), Name::own("day"));
            day = format!("CASE WHEN {has_fact} = 0 THEN {stored} ELSE {day} END");
        }
        with.finish(Select::new(vec![(day, Name::own("day"))], differences).group(1))
    }

    /// The stored days that hold a fact which is not known to be still in its table.
    pub fn days_with_lost_rows(&self, days: Days) -> Select {
        let (model, sql, partition, mut with) =
            (self.model, self.sql, self.model.partition(), self.with());
        let stored_column = |name: &Name| format!("rota_stored.{}", sql.name(name));
        let mut from = format!("{} AS rota_stored", sql.table(self.stored));
        let mut conditions = partition.format.within(&stored_column(&partition.column), days, sql);
        conditions.extend(
            model.right_join().map(|_| format!("{} = 1", stored_column(&Model::has_fact_column()))),
        );
        if model.fact.changed_at.is_some() {
            let keys = with.add("rota_present", self.keys(&model.fact, None));
            let kept = |key: &Name| stored_column(&Model::key_field(&model.fact_alias, key));
            from += &format!("\nLEFT JOIN {keys} ON {}", self.on_keys(&model.fact, &keys, kept));
            conditions.push(format!("{keys}.{} IS NULL", sql.name(&model.fact.key[0])));
        }
        let day = partition.format.digits(&stored_column(&partition.column), sql);
        with.finish(Select::new(vec![(day, Name::own("day"))], from).filter(conditions).group(1))
    }

    fn with(&self) -> With<'_> {
        With::new(self.sql, self.model.tables().map(|(_, table)| &table.name).chain([self.stored]))
    }

    /// The rows that differ between the stored model and its tables. An unchanged row is on both
    /// sides and cancels out, so looking too far back is harmless.
    fn differences(&self, scope: &RowScope, only_edited: bool, with: &mut With) -> String {
        let (sql, partition) = (self.sql, self.model.partition());
        let (day, side) = (Name::own("day"), Name::own("side"));
        let rows = ModelRows { model: self.model, scope, sql };
        let fresh = rows.to_store(with);
        let names: Vec<Name> = fresh.columns.iter().map(|column| column.1.clone()).collect();
        let digits = |day: NaiveDate| DayFormat::COMPACT.literal(day, sql);
        let fresh_day = match rows.fact_partition() {
            Some((value, format)) if scope.fact.only().is_none() => format.digits(&value, sql),
            _ => digits(scope.last),
        };
        let column = sql.name(&partition.column);
        let stored = Select::of(&names, sql.table(self.stored), sql)
            .and(partition.format.digits(&column, sql), day.clone())
            .and("-1", side.clone())
            .filter([partition.format.in_set(
                &column,
                scope.partitions.as_ref().unwrap_or(&scope.fact.set()),
                sql,
            )]);
        let fresh = fresh.and(fresh_day, day.clone()).and("1", side.clone());
        let both = with.add("sides", union_all(&[fresh, stored], sql));

        let side_column = |name: &Name| (format!("{both}.{}", sql.name(name)), name.clone());
        let mut columns: Vec<_> = names.iter().chain([&day]).map(side_column).collect();
        let (mut from, mut suspect) = (both.clone(), Vec::new());
        for (edited, table) in self.causes(only_edited) {
            // A key that is not among the untouched ones has been edited, or deleted for good.
            let mut untouched = vec![
                edited.recent(table, sql).map_or("1 = 0".into(), |recent| format!("NOT {recent}")),
            ];
            if !edited.has_changed {
                untouched.extend(Scan { alias: None, ..rows.fact_scan() }.by_day());
            }
            let keys = with.add(format!("untouched_{}", edited.alias), self.keys(table, untouched));
            let example = Name::own(format_args!("edited_{}", edited.alias));
            let (joined, kept) = (sql.name(&example), |key: &Name| {
                side_column(&Model::key_field(&edited.alias, key)).0
            });
            from += &format!(
                "\nLEFT JOIN {keys} AS {joined} ON {}",
                self.on_keys(table, &joined, kept)
            );
            let key = format!(
                "CASE WHEN {joined}.{} IS NULL THEN {} END",
                sql.name(&table.key[0]),
                kept(&table.key[0])
            );
            suspect.push(format!("{key} IS NOT NULL"));
            columns.push((key, example));
        }
        let count = columns.len();
        let select = Select::new(columns, from)
            .filter(only_edited.then(|| suspect.join(" OR ")))
            .group(count);
        with.add("differences", select.then(format!("HAVING sum({side}) <> 0")).body(sql))
    }
}
