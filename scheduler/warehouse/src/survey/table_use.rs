//! The tables whose days matter to a build, and which of their days each date rests on.

use chrono::NaiveDate;
use rota_core::{DaySet, Period, Reads, Shift};

use super::{Survey, TableChanges, UNDATED, time_key};
use crate::{Aggregate, AsOf, Build, Content, Days, Field, Join, Model, Table, TableKind, Wait};

/// One way in which a table is read.
#[derive(Clone)]
pub(crate) struct TableUse<'a> {
    pub model: &'a Model,
    pub table: &'a Table,
    pub is_fact: bool,
    /// The time dimensions that are not its partition, and whose days must be known.
    pub times: Vec<&'a Field>,
    reads: Reads,
    /// The days that it reads are those of its only time dimension, in whatever partition.
    pub is_by_time: bool,
    /// With no period, the rows without a time count on every date.
    takes_undated: bool,
}

impl<'a> TableUse<'a> {
    pub fn of_build(build: &'a Build) -> Vec<Self> {
        let Content::Model(model) = &build.content else {
            let all = build.aggregates().into_iter();
            let table_uses =
                all.flat_map(|(aggregate, shift)| Self::of_aggregate(aggregate, shift));
            return table_uses.map(Self::minding_early_rows).collect();
        };
        let apart =
            model.times().filter(|time| !model.is_partition(time) && !model.fact.has_snapshots());
        let fact = Self { times: apart.collect(), ..Self::of_fact(model, Reads::OWN_DAY) };
        let has_days = model.fact.kind != TableKind::Plain || !fact.times.is_empty();
        let joins = model.joins.iter().filter(|join| join.table.has_snapshots());
        let joins =
            joins.filter_map(|join| Self::of_join(model, join, model.fact_dates_of_a_day()));
        has_days.then_some(fact).into_iter().chain(joins).collect()
    }

    /// Also tracks the fact's date, since a row that arrives early meets a zipper that lacks that
    /// date.
    fn minding_early_rows(mut self) -> Self {
        let model = self.model;
        let is_dated = |join: &Join| {
            join.as_of == AsOf::FactDate && matches!(join.table.kind, TableKind::Zipper(_))
        };
        if self.is_fact
            && !self.is_by_time
            && self.table.is_incremental()
            && model.joins.iter().any(is_dated)
        {
            self.times.extend(model.fact_date.as_ref().and_then(|name| model.field(name)));
        }
        self
    }

    /// The tables that an aggregate reads. A stored model surveys its own fact, so that is left
    /// out.
    pub fn of_aggregate(aggregate: &'a Aggregate, shift: Option<Shift>) -> Vec<Self> {
        let model = &aggregate.model;
        let has_days = match model.fact.kind {
            _ if model.stored.is_some() => false,
            TableKind::Plain => aggregate.time.is_some(),
            _ => true,
        };
        let dates = aggregate.fact_dates(shift);
        let joins = model.read_joins().filter_map(|join| Self::of_join(model, join, dates));
        has_days.then(|| Self::of_window(aggregate, shift)).into_iter().chain(joins).collect()
    }

    pub fn of_window(aggregate: &'a Aggregate, shift: Option<Shift>) -> Self {
        let Some(time) = aggregate.time_apart().filter(|_| aggregate.is_restated_by_loads()) else {
            return Self::of_fact(&aggregate.model, aggregate.fact_reads(shift));
        };
        Self {
            times: vec![time],
            is_by_time: true,
            takes_undated: aggregate.period.is_none(),
            ..Self::of_fact(&aggregate.model, aggregate.window(shift))
        }
    }

    fn of_fact(model: &'a Model, reads: Reads) -> Self {
        let (table, times) = (&model.fact, Vec::new());
        Self { model, table, is_fact: true, times, reads, is_by_time: false, takes_undated: false }
    }

    fn of_join(model: &'a Model, join: &'a Join, dates: Reads) -> Option<Self> {
        let reads = match join.wait(dates) {
            Wait::Days(reads) => reads,
            Wait::Latest => Reads::window(Period::Days(1), None),
        };
        let table_use = Self { table: &join.table, is_fact: false, ..Self::of_fact(model, reads) };
        (join.table.is_read_by_date() && join.as_of != AsOf::Latest).then_some(table_use)
    }

    /// Whether its table has no partitions, however its model is stored.
    pub fn is_plain(&self) -> bool {
        self.is_fact && self.model.has_plain_fact()
    }

    /// Whether later dates read a date's own partition too, and only its own run would tell them.
    pub fn shares_partitions(&self) -> bool {
        self.is_fact
            && self.table.is_incremental()
            && !self.is_by_time
            && self.reads != Reads::OWN_DAY
    }

    fn days(&self, bizdate: NaiveDate) -> DaySet {
        Days::from(self.reads.days(bizdate)).set()
    }

    /// The partitions that a date reads, as far as the survey knows.
    pub fn partitions(&self, bizdate: NaiveDate, survey: &Survey, zone: &str) -> DaySet {
        let mut days = self.days(bizdate);
        let time = self.times.first().filter(|_| self.is_by_time);
        if let Some(times) =
            time.and_then(|time| survey.times.get(&time_key(self.model, time, zone)))
        {
            days.add(&times.partitions_with(&days));
        }
        days
    }

    /// Those of these dates whose numbers the changes may alter.
    pub fn affected(&self, dates: &DaySet, changes: &TableChanges, zone: &str) -> DaySet {
        let changed = match self.times.first().filter(|_| self.is_by_time) {
            Some(time) => changes.times.get(&time_key(self.model, time, zone)),
            None => Some(&changes.partitions),
        };
        let Some(changed) = changed.filter(|days| !days.is_empty()) else {
            return DaySet::default();
        };
        let is_affected = |&day: &NaiveDate| {
            (self.takes_undated && changed.contains(UNDATED))
                || !self.days(day).shared_with(changed).is_empty()
        };
        dates.days().filter(is_affected).collect()
    }
}
