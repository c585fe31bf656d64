//! Working an indicator out for many business dates in one query.
//!
//! A small table has a row for each date, with the days that a run for that date would read. The
//! facts are joined to it, so each of them is in the rows of every date whose window holds it.

use chrono::NaiveDate;

use super::query::{With, indented};
use crate::dialect::Dialect;
use crate::{DayFormat, Days, Name};

const ALIAS: &str = "rota_dates";

/// The SQL for the table of dates and its columns. Each column holds a day as yyyyMMdd.
#[derive(Debug, Clone)]
pub(crate) struct DateTable {
    /// The table, with its alias.
    pub from: String,
    pub bizdate: String,
    pub fact: Bounds,
    pub window: Bounds,
    pub last: String,
    pub bizdates: Vec<NaiveDate>,
    /// The values of `last`, which for a full or zipper fact are its snapshots.
    pub lasts: Vec<NaiveDate>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Bounds {
    pub first: Option<String>,
    pub last: Option<String>,
}

impl Bounds {
    pub fn around(&self, value: &str, format: DayFormat, sql: &dyn Dialect) -> Vec<String> {
        let day = format.digits(value, sql);
        match (&self.first, &self.last) {
            (Some(first), Some(last)) if first == last => vec![format!("{day} = {last}")],
            (Some(first), Some(last)) => vec![format!("{day} BETWEEN {first} AND {last}")],
            (_, last) => last.iter().map(|last| format!("{day} <= {last}")).collect(),
        }
    }
}

/// Columns with the same days are one, so that a window of one day is joined by equality.
#[derive(Default)]
struct Columns(Vec<(Name, Vec<NaiveDate>)>);

impl Columns {
    fn add(&mut self, name: &str, days: Vec<NaiveDate>) -> String {
        let found = self.0.iter().position(|column| column.1 == days).unwrap_or_else(|| {
            self.0.push((Name::own(name), days));
            self.0.len() - 1
        });
        format!("{ALIAS}.{}", self.0[found].0)
    }

    fn bounds(&mut self, [first, last]: [&str; 2], all: &[Days]) -> Bounds {
        let mut add = |name, end: fn(&Days) -> Option<NaiveDate>| {
            let days: Vec<NaiveDate> = all.iter().map(end).collect::<Option<_>>()?;
            (!days.is_empty()).then(|| self.add(name, days))
        };
        Bounds { first: add(first, |days| days.first), last: add(last, |days| days.last) }
    }

    fn select(&self, sql: &dyn Dialect) -> String {
        let row = |at: usize| {
            self.0.iter().map(|column| DayFormat::COMPACT.literal(column.1[at], sql)).collect()
        };
        let names: Vec<&str> = self.0.iter().map(|column| column.0.as_str()).collect();
        sql.rows(&names, &(0..self.0[0].1.len()).map(row).collect::<Vec<_>>())
    }
}

impl DateTable {
    /// Each list has an entry for each date, but `partitions` and `windows` may be empty.
    pub(crate) fn new(
        bizdates: &[NaiveDate],
        partitions: &[Days],
        windows: &[Days],
        lasts: Vec<NaiveDate>,
        sql: &dyn Dialect,
        with: Option<&mut With>,
    ) -> Self {
        let mut columns = Columns::default();
        let bizdate = columns.add("date", bizdates.to_vec());
        let fact = columns.bounds(["first", "last"], partitions);
        let window = columns.bounds(["since", "until"], windows);
        let last = columns.add("asof", lasts.clone());
        let table = match with {
            Some(with) => with.add("rota_days", columns.select(sql)),
            None => indented(&columns.select(sql)),
        };
        let from = format!("{table} AS {ALIAS}");
        Self { from, bizdate, fact, window, last, bizdates: bizdates.to_vec(), lasts }
    }

    /// The column that tells the dates' rows apart.
    pub fn key() -> Name {
        Name::own("date")
    }
}
