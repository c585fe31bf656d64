//! Queries that look for data which would make the numbers wrong.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rota_message::Message;

use crate::dialect::Dialect;
use crate::known::Known;
use crate::select::{ModelRows, RowScope, Scan, Select, When, indented, messages};
use crate::{
    Aggregate, AsOf, DayFormat, Days, EARLIEST, Field, JoinKind, Model, Name, Table, TableKind,
    TableName, Target, Validity,
};

pub(super) const EXAMPLES: &str = "LIMIT 3";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Guard {
    pub title: Message,
    pub sql: String,
    pub rule: FailureRule,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FailureRule {
    /// Any row is an example of the fault in the first message. The second says what to do.
    FailsOnRows(Message, Message),
    FailsIfEmpty(Message),
    /// Each value must be a day in this format.
    Days {
        format: DayFormat,
        column: Message,
    },
}

/// A survey finds most empty snapshots and a guard finds the rest, so they share these messages.
impl Table {
    fn snapshot_name(&self, day: Option<NaiveDate>) -> Message {
        self.partition().zip(day).map_or_else(
            messages::guard_latest_snapshot,
            |(partition, day)| {
                messages::guard_snapshot_of_day(&partition.column, &partition.format.write(day))
            },
        )
    }

    pub(crate) fn empty_snapshot(&self, day: Option<NaiveDate>) -> Message {
        messages::guard_table_empty(
            &self.snapshot_name(day),
            &self.name,
            &messages::guard_load_it(),
        )
    }

    pub(crate) fn empty_on_a_day_of_facts(&self) -> Message {
        messages::guard_snapshot_empty_with_facts(&self.name)
    }
}

pub(crate) struct Guards<'a> {
    pub sql: &'a dyn Dialect,
    pub list: Vec<Guard>,
}

impl Guards<'_> {
    pub(super) fn add(&mut self, title: Message, select: Select, rule: FailureRule) {
        let guard = Guard { title, sql: select.sql(self.sql), rule };
        if !self.list.contains(&guard) {
            self.list.push(guard);
        }
    }

    pub fn of_aggregate(&mut self, aggregate: &Aggregate, scope: RowScope, known: Known) {
        let (model, scope, sql) = (&aggregate.model, known.narrow(aggregate, scope), self.sql);
        let (rows, zippers) =
            (ModelRows { model, scope: &scope, sql }, known.zipper_beginnings(model));
        let Some((task, table)) = rows.stored() else {
            let is_surveyed = |time: &Field| {
                aggregate.is_restated_by_loads() && aggregate.time.as_ref() == Some(&time.name)
            };
            return self.of_model(rows, &zippers, &is_surveyed);
        };
        let (producer_record, (mut stored, scope)) =
            (known.producers.get(task), rows.over_stored(table, true));
        // The model's run has checked each day's keys, and one from the first release kept none.
        if scope.fact.only().is_some() || producer_record.upkeep.marks.judged.is_empty() {
            stored.fact.key.clear();
        }
        let rows = ModelRows { model: &stored, scope: &scope, sql };
        self.of_model(rows, &zippers, &|time| {
            time.sql.heads().all(|alias| *alias == model.fact_alias)
        });
        let is_total = model.is_plain_by_day && aggregate.period.is_none();
        if let Some(start) = producer_record.coverage.start.filter(|_| is_total) {
            self.of_whole_fact(model, start);
        }
    }

    /// Adds the guards for rows that are read from the model's own tables. `zippers` has each
    /// zipper's first day.
    pub fn of_model(
        &mut self,
        rows: ModelRows,
        zippers: &BTreeMap<TableName, NaiveDate>,
        is_checked: &dyn Fn(&Field) -> bool,
    ) {
        let (model, fact) = (rows.model, rows.fact_scan());
        self.has_rows(fact);
        self.validity_formats(fact);
        // The keys of edited rows have a check of their own.
        if !model.fact.key.is_empty() && model.fact.changed_at.is_none() {
            self.unique(fact);
        }
        let member_side = model.member_side();
        for (position, join) in model.joins.iter().enumerate() {
            let scan = Scan { alias: Some(&join.alias), ..rows.scan(join, rows.fact_dates()) };
            match rows.fact_date().filter(|_| join.as_of == AsOf::FactDate) {
                Some(date) => {
                    self.has_history(zippers.get(&join.table.name), rows, position, &date);
                    self.has_fact_dates(scan, rows, position, date);
                }
                None => self.has_rows(scan),
            }
            self.validity_formats(scan);
            self.unique(scan);
            if member_side.contains(&join.alias) {
                let scan = Scan { when: rows.member_scan(join).when, ..scan };
                if join.kind == JoinKind::Right {
                    self.has_rows(scan);
                }
                self.unique(scan);
            }
        }
        for time in model.times().filter(|time| !model.is_partition(time) && !is_checked(time)) {
            self.time_format(rows, time);
        }
    }

    /// A fact from before a zipper's first day would match nothing, as if it had no such key.
    fn has_history(
        &mut self,
        begins: Option<&NaiveDate>,
        rows: ModelRows,
        position: usize,
        (date, format): &(String, DayFormat),
    ) {
        let Some(&begins) = begins.filter(|&&begins| rows.fact_dates().first < Some(begins)) else {
            return;
        };
        let (sql, joins) = (self.sql, &rows.model.joins);
        let mut also =
            format.within(date, Days { first: Some(EARLIEST), last: begins.pred_opt() }, sql);
        also.extend(rows.scope.also.iter().cloned());
        let scope = RowScope { also, ..rows.scope.clone() };
        let columns = vec![(format.written(date, sql), Name::folded("day"))];
        let select = ModelRows { scope: &scope, ..rows }.joined(columns, &joins[..position]);
        let table = &joins[position].table.name;
        self.add(
            messages::step_check_history_begins(table),
            select.group(1).then(EXAMPLES),
            FailureRule::FailsOnRows(
                messages::guard_history_begins_late(table),
                messages::guard_load_earlier_history(),
            ),
        );
    }

    /// With no period, all rows of a plain fact count, but it is stored only from its `start`.
    fn of_whole_fact(&mut self, model: &Model, start: NaiveDate) {
        let (table, sql) = (&model.fact, self.sql);
        let Some(time) = table.partition() else { return };
        let scan = Scan { table, when: When::Days(Days::default()), alias: None, sql };
        let column = scan.column(&time.column);
        let outside =
            format!("({column} IS NULL OR NOT ({}))", time.format.since(&column, start, sql));
        let columns = table.key.iter().filter(|key| **key != time.column).chain([&time.column]);
        let select = Select::of(columns, scan.from(), sql)
            .filter(scan.conditions().into_iter().chain([outside]));
        self.add(
            messages::step_check_every_row_stored(&table.name),
            select.then(EXAMPLES),
            FailureRule::FailsOnRows(
                messages::guard_rows_before_start(&table.name, start),
                messages::guard_move_model_start(),
            ),
        );
    }

    /// Adds the guard for a result table that another system fills.
    pub fn of_external(&mut self, table: &TableName, by: &[Name], day: NaiveDate) {
        let (ds, sql) = (Target::usual_partition(), self.sql);
        let keys = [&ds.column].into_iter().chain(by);
        let select = Select::of(keys, sql.table(table), sql);
        let select = select.filter(ds.format.within(&sql.name(&ds.column), Days::one(day), sql));
        self.no_repeats(table, select, messages::guard_write_each_key_once());
    }

    fn no_repeats(&mut self, table: &TableName, keys: Select, way_out: Message) {
        let count = keys.columns.len();
        let select = keys.and("count(*)", Name::folded("copies")).group(count);
        self.add(
            messages::step_check_unique_keys(table),
            select.then("HAVING count(*) > 1").then(EXAMPLES),
            FailureRule::FailsOnRows(messages::guard_key_repeated(table), way_out),
        );
    }

    fn unique(&mut self, scan: Scan) {
        let key = &scan.table.key;
        let mut columns: Vec<_> =
            key.iter().map(|name| (scan.column(name), name.clone())).collect();
        // A NULL key joins nothing.
        let known = key.iter().map(|name| format!("{} IS NOT NULL", scan.column(name)));
        let conditions = scan.conditions().into_iter().chain(known).collect();
        match &scan.table.kind {
            TableKind::Zipper(valid) if !scan.is_one_day() => {
                return self.no_overlap(scan, valid, columns, conditions);
            }
            TableKind::Full { partition, .. } if !key.contains(&partition.column) => {
                let day = partition.format.day_of(&scan.column(&partition.column), self.sql);
                columns.push((day, partition.column.clone()));
            }
            _ => {}
        }
        let keys = Select::new(columns, scan.from()).filter(conditions);
        let way_out = messages::guard_remove_extra_rows();
        self.no_repeats(&scan.table.name, keys, way_out);
    }

    fn no_overlap(
        &mut self,
        scan: Scan,
        valid: &Validity,
        keys: Vec<(String, Name)>,
        mut conditions: Vec<String>,
    ) {
        let (table, sql) = (&scan.table.name, self.sql);
        let [from, to] = scan.span(valid);
        let before = if valid.includes_end { "<=" } else { "<" };
        conditions.push(format!("({from} {before} {to} OR {})", scan.is_open(valid)));
        let key: Vec<&str> = keys.iter().map(|column| column.0.as_str()).collect();
        let next = format!("lead({from}) OVER (PARTITION BY {} ORDER BY {from})", key.join(", "));
        let (end, overlap) = (Name::own("end"), Name::folded("overlap_from"));
        let spans = Select::new(keys, scan.from()).and(to, end.clone()).and(next, overlap.clone());
        let spans = format!("{} AS spans", indented(&spans.filter(conditions).body(sql)));
        let select = Select::of(scan.table.key.iter().chain([&overlap]), spans, sql).filter([
            format!("{overlap} IS NOT NULL"),
            format!("({overlap} {before} {end} OR coalesce({end}, '') = '')"),
        ]);
        self.add(
            messages::step_check_overlaps(table),
            select.then(EXAMPLES),
            FailureRule::FailsOnRows(
                messages::guard_rows_overlap(table),
                messages::guard_repair_overlaps(),
            ),
        );
    }

    fn has_rows(&mut self, scan: Scan) {
        let TableKind::Full { allow_empty: false, .. } = &scan.table.kind else { return };
        let day = if let When::Days(days) = scan.when { days.last } else { None };
        self.any_row(scan, &scan.table.snapshot_name(day));
    }

    pub(super) fn any_row(&mut self, scan: Scan, which: &Message) {
        let table = &scan.table.name;
        let select = Select::new(vec![("1".into(), Name::own("row"))], scan.from());
        self.add(
            messages::step_check_has_rows(which, table),
            select.filter(scan.by_day()).then("LIMIT 1"),
            FailureRule::FailsIfEmpty(messages::guard_table_empty(
                which,
                table,
                &messages::guard_load_it(),
            )),
        );
    }

    /// Each day that has facts needs its snapshot.
    fn has_fact_dates(
        &mut self,
        scan: Scan,
        rows: ModelRows,
        position: usize,
        date: (String, DayFormat),
    ) {
        let TableKind::Full { allow_empty: false, partition } = &scan.table.kind else { return };
        let (table, sql, day) = (&scan.table.name, self.sql, Name::folded("snapshot"));
        let wanted = vec![(date.1.digits(&date.0, sql), day.clone())];
        let joins =
            if rows.model.fact_date.is_some() { &rows.model.joins[..position] } else { &[] };
        let wanted = rows.joined(wanted, joins).group(1);
        let held =
            vec![(partition.format.digits(&scan.column(&partition.column), sql), day.clone())];
        let held = Select::new(held, scan.from()).filter(scan.by_day()).group(1);
        let name = sql.name(&day);
        let from = format!(
            "{} AS wanted\nLEFT JOIN {} AS held ON held.{name} = wanted.{name}",
            indented(&wanted.body(sql)),
            indented(&held.body(sql))
        );
        let lacking = [format!("held.{name} IS NULL"), format!("wanted.{name} <> ''")];
        // A stored day with early rows is written again on their date, when they have their snapshot.
        let due = rows.scope.fact_dates.map(|_| DayFormat::COMPACT.literal(rows.scope.last, sql));
        let select = Select::new(vec![(format!("wanted.{name}"), day)], from)
            .filter(lacking.into_iter().chain(due.map(|due| format!("wanted.{name} <= {due}"))));
        self.add(
            messages::step_check_snapshots_for_facts(table),
            select.then(EXAMPLES),
            FailureRule::FailsOnRows(
                scan.table.empty_on_a_day_of_facts(),
                messages::guard_load_it(),
            ),
        );
    }
}
