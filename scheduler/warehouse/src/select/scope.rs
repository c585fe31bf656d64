//! Which of a model's rows are read.

use chrono::NaiveDate;
use rota_core::{DaySet, Shift};

use super::date_table::DateTable;
use super::query::With;
use crate::dialect::Dialect;
use crate::{Aggregate, DayFormat, Days, Name, TableKind};

const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(1000, 1, 1).unwrap();

/// How a reader gets the rows of a stored model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ReadMode {
    /// The stored table is read, and joined again to the tables that are read as they stand.
    Rejoined,
    AsStored,
    FromSources,
}

/// Which of a model's rows are read.
#[derive(Debug, Clone)]
pub(crate) struct RowScope {
    /// Joins as of the business date use this day.
    pub bizdate: NaiveDate,
    /// The fact's partitions, or its one snapshot.
    pub fact: Days,
    /// A time dimension, and the days that it must be in.
    pub window: Option<(Name, Days)>,
    /// Members without facts, when read as of the fact's date, are those of this day.
    pub last: NaiveDate,
    /// This is set when several business dates are read at once. The days above then cover all of
    /// them.
    pub date_table: Option<DateTable>,
    /// This is set for the earlier window of a comparison.
    pub shift: Option<Shift>,
    /// The window also takes the rows that have no time.
    pub takes_undated: bool,
    /// If this is set, only these of the fact's partitions are read.
    pub partitions: Option<DaySet>,
    /// The days that its facts have on the model's `fact_date`, if they are known.
    pub fact_dates: Option<Days>,
    /// The partition of a stored model that has the latest copy of its plain fact.
    pub copy: Option<NaiveDate>,
    pub read_mode: ReadMode,
    /// More conditions on the fact.
    pub also: Vec<String>,
}

impl RowScope {
    /// One day of a stored model.
    pub fn day(day: NaiveDate) -> Self {
        Self {
            bizdate: day,
            fact: Days::one(day),
            window: None,
            last: day,
            date_table: None,
            shift: None,
            takes_undated: false,
            partitions: None,
            fact_dates: None,
            copy: None,
            read_mode: ReadMode::Rejoined,
            also: Vec::new(),
        }
    }

    pub fn of(aggregate: &Aggregate, bizdate: NaiveDate, shift: Option<Shift>) -> Self {
        let (model, reads) = (&aggregate.model, aggregate.fact_reads(shift));
        let window = aggregate.window(shift).days(bizdate);
        let fact = match &model.fact.kind {
            TableKind::Plain => Days::one(bizdate),
            // Any partition may have rows of the window.
            TableKind::Incremental { .. } if reads.time.is_some() => Days::default(),
            _ => reads.days(bizdate).into(),
        };
        let is_pruned =
            |name: &&Name| model.field(name).is_some_and(|field| model.is_partition(field));
        let time = aggregate.time.as_ref().filter(|name| !is_pruned(name));
        let last =
            if model.fact.is_incremental() { window.1 } else { fact.last.unwrap_or(bizdate) };
        let window = time.map(|name| (name.clone(), window.into()));
        Self {
            fact,
            window,
            last,
            shift,
            takes_undated: aggregate.period.is_none(),
            ..Self::day(bizdate)
        }
    }

    /// All that runs for these dates would read. There is at least one, and they ascend. The
    /// dates' table is a part of `with`, if that is given.
    pub fn over(
        aggregate: &Aggregate,
        bizdates: &[NaiveDate],
        shift: Option<Shift>,
        sql: &dyn Dialect,
        with: Option<&mut With>,
    ) -> Self {
        let scopes: Vec<Self> =
            bizdates.iter().map(|&day| Self::of(aggregate, day, shift)).collect();
        let facts: Vec<Days> = scopes.iter().map(|scope| scope.fact).collect();
        let windows: Vec<Days> =
            scopes.iter().filter_map(|scope| Some(scope.window.as_ref()?.1)).collect();
        let lasts: Vec<NaiveDate> = scopes.iter().map(|scope| scope.last).collect();

        let partitions = if aggregate.model.fact.is_incremental() { &facts[..] } else { &[] };
        let date_table = DateTable::new(bizdates, partitions, &windows, lasts, sql, with);
        let latest = scopes[scopes.len() - 1].clone();
        Self {
            fact: Days::hull(&facts),
            window: latest.window.map(|(time, _)| (time, Days::hull(&windows))),
            date_table: Some(date_table),
            ..latest
        }
    }

    /// The days as of which members without facts are read.
    pub fn member_days(&self) -> Days {
        self.date_table
            .as_ref()
            .map_or(Days::one(self.last), |date_table| Days::around(&date_table.lasts))
    }

    /// The conditions that keep a time dimension within the window, and within each date's own.
    pub(crate) fn in_window(
        &self,
        value: &str,
        format: DayFormat,
        sql: &dyn Dialect,
    ) -> Vec<String> {
        let Some((_, days)) = self.window else { return Vec::new() };
        let mut all = format.within(value, days, sql);
        all.extend(
            self.date_table
                .iter()
                .flat_map(|date_table| date_table.window.around(value, format, sql)),
        );
        if self.takes_undated {
            return vec![format!("({value} IS NULL OR {})", all.join(" AND "))];
        }
        // Empty text sorts before every day, and is none.
        all.extend(days.first.is_none().then(|| format.since(value, FIRST_DAY, sql)));
        all
    }
}
