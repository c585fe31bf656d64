//! A zipper's new history, from its old one and a run of snapshots.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::guards::{EXAMPLES, FailureRule, Guards};
use crate::dialect::Dialect;
use crate::select::{Scan, Select, When, With, messages, union_all};
use crate::{DayFormat, Days, History, Name, TableName, Validity};

/// Rewinds history to before the first of some days, and applies the snapshot of each.
pub(crate) struct Replay<'a> {
    pub history: &'a History,
    /// The days ascend, and there is at least one.
    pub days: &'a [NaiveDate],
    /// The tracked columns whose own types cannot be compared or stored, each in one that can.
    pub casts: &'a BTreeMap<Name, String>,
    pub sql: &'a dyn Dialect,
}

impl Replay<'_> {
    fn scan(&self) -> Scan<'_> {
        let days = Days { first: self.days.first().copied(), last: self.days.last().copied() };
        Scan { table: &self.history.source, when: When::Days(days), alias: None, sql: self.sql }
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.history.key.iter().chain(&self.history.tracked)
    }

    fn day(&self, day: NaiveDate) -> String {
        DayFormat::ISO.literal(day, self.sql)
    }

    /// Each row's snapshot, as yyyyMMdd.
    fn snapshot(&self) -> Option<String> {
        let partition = self.history.source.partition()?;
        Some(partition.format.digits(&self.sql.name(&partition.column), self.sql))
    }

    /// The source's rows on these days, which need not be consecutive.
    fn source(&self, mut columns: Vec<(String, Name)>, with_deleted: bool) -> Select {
        for (value, name) in &mut columns {
            *value = self.casts.get(name).unwrap_or(value).clone();
        }
        let scan = self.scan();
        let listed = self.snapshot().filter(|_| self.days.len() > 1).map(|snapshot| {
            let days = self.days.iter().map(|&day| DayFormat::COMPACT.literal(day, self.sql));
            format!("{snapshot} IN ({})", days.collect::<Vec<_>>().join(", "))
        });
        let conditions = if with_deleted { scan.by_day() } else { scan.conditions() };
        Select::new(columns, scan.from()).filter(conditions.into_iter().chain(listed))
    }

    /// A query that has the zipper's columns, with their types.
    pub fn shape(&self) -> Select {
        let Validity { from, to, .. } = Validity::built();
        let day = format!("CAST({} AS {})", self.day(self.days[0]), self.sql.text_type());
        self.source(Select::plain(self.names(), self.sql), false).and(&day, from).and(day, to)
    }

    /// The days among these that have a snapshot, for a source that has snapshots.
    pub fn days_held(&self) -> Option<Select> {
        Some(self.source(vec![(self.snapshot()?, Name::own("day"))], true).group(1))
    }

    /// Finds a row of history that holds on a day.
    pub fn any_row_on(&self, day: NaiveDate, table: &TableName) -> Select {
        let (Validity { from, to, .. }, day) = (Validity::built(), self.day(day));
        Select::of([&from], self.sql.table(table), self.sql)
            .filter([format!("{from} <= {day}"), format!("{to} > {day}")])
            .then("LIMIT 1")
    }

    /// The days after the first on which history has a change.
    pub fn later_changes(&self, table: &TableName) -> String {
        let (Validity { from, to, .. }, table) = (Validity::built(), self.sql.table(table));
        let (first, open) = (self.day(self.days[0]), self.day(Validity::OPEN));
        format!(
            "SELECT {from} AS changed_on FROM {table} WHERE {from} > {first}\nUNION\n\
             SELECT {to} AS changed_on FROM {table} WHERE {to} > {first} AND {to} < {open}"
        )
    }

    pub fn guard(&self, guards: &mut Guards) {
        let (source, key) = (&self.history.source.name, &self.history.key);
        if self.snapshot().is_none() && !self.history.allow_empty {
            guards.any_row(self.scan(), &messages::guard_whole_content());
        }
        let mut columns = Select::plain(key, self.sql);
        columns.extend(self.snapshot().map(|day| (day, Name::folded("snapshot"))));
        let count = columns.len();
        let nulls: String =
            key.iter().map(|name| format!(" OR {} IS NULL", self.sql.name(name))).collect();
        let select =
            self.source(columns, false).and("count(*)", Name::folded("copies")).group(count);
        guards.add(
            messages::step_check_source_keys(source),
            select.then(format!("HAVING count(*) > 1{nulls}")).then(EXAMPLES),
            FailureRule::FailsOnRows(
                messages::guard_key_null_or_repeated(source),
                messages::guard_repair_rows(),
            ),
        );
    }

    /// The new history. Rows that ended on or before `expired` are left out.
    pub fn select(&self, old: &TableName, expired: Option<NaiveDate>) -> Select {
        let (sql, Validity { from, to, .. }) = (self.sql, Validity::built());
        let mut with = With::new(sql, [&self.history.source.name, old]);
        let (step, opens, version) = (Name::own("step"), Name::own("opens"), Name::own("version"));
        let first = self.day(self.days[0]);
        let plain = || Select::plain(self.names(), sql);

        let open = Select::new(plain(), sql.table(old))
            .and(from.as_str(), from.clone())
            .and(&first, to.clone())
            .and("0", step.clone())
            .filter([format!("{from} < {first}"), format!("{to} >= {first}")]);
        let states = union_all(&[open, self.snapshots(&mut with)], sql);
        let states = with.add("states", states);

        // A version is an unbroken run of steps with the same values.
        let order = format!("PARTITION BY {} ORDER BY {step}", sql.list(&self.history.key));
        let same = self.history.tracked.iter().map(|name| {
            let name = sql.name(name);
            format!("\n    AND {}", sql.same(&format!("lag({name}) OVER ({order})"), &name))
        });
        let goes_on =
            format!("lag({step}) OVER ({order}) = {step} - 1{}", same.collect::<String>());
        let spans = || self.names().chain([&from, &to]);
        let marked = Select::of(spans().chain([&step]), states, sql)
            .and(format!("CASE WHEN {goes_on}\n    THEN 0 ELSE 1 END"), opens.clone());
        let marked = with.add("marked", marked.body(sql));
        let running = format!("sum({opens}) OVER ({order} ROWS UNBOUNDED PRECEDING)");
        let numbered = Select::of(spans(), marked, sql).and(running, version.clone());
        let numbered = with.add("numbered", numbered.body(sql));
        let versions = Select::new(plain(), numbered)
            .and(format!("min({from})"), from.clone())
            .and(format!("max({to})"), to.clone())
            .then(format!("GROUP BY {}", sql.list(self.names().chain([&version]))));

        let kept = expired.map(|day| format!("{to} > {}", self.day(day)));
        let closed = Select::of(spans(), sql.table(old), sql)
            .filter([format!("{to} < {first}")].into_iter().chain(kept));
        let history = with.add("history", union_all(&[closed, versions], sql));
        with.finish(Select::of(spans(), history, sql))
    }

    /// Each snapshot's rows, holding until the next one.
    fn snapshots(&self, with: &mut With) -> Select {
        let (sql, Validity { from, to, .. }) = (self.sql, Validity::built());
        let (step, day) = (Name::own("step"), Name::own("day"));
        let plain = Select::plain(self.names(), sql);
        let Some(snapshot) = self.snapshot().filter(|_| self.days.len() > 1) else {
            let rows = self.source(plain, false).and(self.day(self.days[0]), from);
            return rows.and(self.day(Validity::OPEN), to).and("1", step);
        };
        let ends = self.days[1..].iter().chain([&Validity::OPEN]);
        let days = (1..).zip(self.days.iter().zip(ends)).map(|(number, (&start, &end))| {
            let digits = DayFormat::COMPACT.literal(start, sql);
            let (start, end) = (self.day(start), self.day(end));
            format!(
                "SELECT {number} AS {step}, {digits} AS {day}, {start} AS {from}, {end} AS {to}"
            )
        });
        let days = with.add("days", days.collect::<Vec<_>>().join("\nUNION ALL "));
        let rows = self.source(plain, false).and(snapshot, day.clone());
        let rows = with.add("snapshots", rows.body(sql));
        let joined = format!("{rows}\nJOIN {days} ON {days}.{day} = {rows}.{day}");
        Select::of(self.names().chain([&from, &to, &step]), joined, sql)
    }
}
