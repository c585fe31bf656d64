//! The dates that each statement writes, for judging them against a table's lifecycle.

use chrono::NaiveDate;

use super::Analysis;
use super::access::{Access, How, Kind};
use super::dates::{Dates, Probes, SLACK_DAYS};
use super::read::PARTITION;
use super::rows::{Condition, NAME_DATE, Range};
use super::value::Term;

/// A write is listed once for each date, or range of dates, that its SQL names.
#[derive(Debug, Clone, PartialEq)]
pub struct DatedWrite {
    /// Where its statement starts in the script as written.
    pub offset: usize,
    /// A table with a date in its name goes by what comes before the date.
    pub table: String,
    pub how: How,
    pub date_in: DateIn,
    pub age: Age,
}

/// What holds the date.
#[derive(Debug, Clone, PartialEq)]
pub enum DateIn {
    TableName,
    Column(String),
    /// The statement names a partition by its value alone.
    Partition,
    /// An INSERT without a list of columns does not say which one takes the date.
    UnknownColumn,
}

/// The oldest date that is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Age {
    /// The date is this many days before the business date.
    Days(i32),
    /// The write covers every date that is at least this many days before the business date.
    AtLeast(i32),
    /// The date is the same for every slot.
    Fixed(NaiveDate),
}

impl Analysis {
    /// `probes` must come from the task's schedule.
    pub fn dated_writes(&self, probes: &Probes) -> Vec<DatedWrite> {
        let mut found = Vec::new();
        for step in &self.steps {
            for write in step.writes.iter().filter(|write| write.access.kind == Kind::Table) {
                found.extend(dates(&write.access, probes).into_iter().map(|(date_in, age)| {
                    let table = &write.access.table;
                    let table = stem(table).unwrap_or(table).to_owned();
                    DatedWrite { offset: step.offset, table, how: write.how, date_in, age }
                }));
            }
        }
        found
    }
}

fn dates(access: &Access, probes: &Probes) -> Vec<(DateIn, Age)> {
    let ages = |condition: &Condition<Term>| -> Vec<Age> {
        condition.ranges.iter().filter_map(|range| age(range, probes)).collect()
    };
    let mut found = Vec::new();
    found.extend(fixed_date(&access.table).map(|date| (DateIn::TableName, Age::Fixed(date))));
    for condition in &access.rows.conditions {
        let date_in = match condition.name() {
            NAME_DATE => DateIn::TableName,
            PARTITION => DateIn::Partition,
            column => DateIn::Column(column.to_owned()),
        };
        found.extend(ages(condition).into_iter().map(|age| (date_in.clone(), age)));
    }
    // The name says which date the table is for, whatever its columns hold.
    if stem(&access.table).is_some() {
        found.retain(|(date_in, _)| *date_in == DateIn::TableName);
    }
    // With several dates in its rows, any of them may be the partition's.
    if let (true, Some([only])) = (found.is_empty(), access.loose_dates.as_deref()) {
        found.extend(ages(only).into_iter().map(|age| (DateIn::UnknownColumn, age)));
    }
    found
}

/// Returns the date that ends a name such as `orders_20250101`.
fn fixed_date(table: &str) -> Option<NaiveDate> {
    let (_, date) = table.rsplit_once('_').filter(|(_, date)| date.len() == 8)?;
    NaiveDate::parse_from_str(date, "%Y%m%d").ok()
}

/// Returns what comes before the date in a table's name.
fn stem(table: &str) -> Option<&str> {
    let fixed = || fixed_date(table).and(table.rsplit_once('_'));
    table.split_once("${date}").or_else(fixed).map(|(stem, _)| stem.trim_end_matches('_'))
}

fn age(range: &Range<Term>, probes: &Probes) -> Option<Age> {
    Some(match (range, Dates::of(range, probes)) {
        (Range::One(term), None) if !term.is_dated() => {
            Age::Fixed(term.at(probes.sample())?.last_date()?)
        }
        (_, None) => return None,
        // A monthly partition's age counts from the last day of its month.
        (Range::One(_), Some(dates)) => Age::Days(-dates.last),
        (_, Some(Dates { first: None, last, .. })) => Age::AtLeast(-last),
        // A period is known exactly, so the slack that edges need would overstate it.
        (_, Some(Dates { first: Some(first), period, .. })) => {
            Age::Days(-first - period.map_or(0, |_| SLACK_DAYS))
        }
    })
}
