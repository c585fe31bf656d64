//! What a survey has found. This is a stored format: a task keeps one for each table in its memos.

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};
use rota_core::{DaySet, EngineKind};
use serde::{Deserialize, Serialize};

use crate::dialect::dialect_of;
use crate::{EARLIEST, Field, LATEST, Model, TableName, Validity};

/// This stands for the day of the rows whose time is NULL or empty.
pub(crate) const UNDATED: NaiveDate = NaiveDate::from_ymd_opt(0, 1, 1).unwrap();

pub(crate) type Surveys = BTreeMap<TableName, Survey>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Survey {
    /// The partitions that have rows, or had when they expired. A zipper has all since its first.
    pub held: DaySet,
    /// The rows of each recent partition, or of every one if the table has `changed_at`.
    pub(super) counts: BTreeMap<NaiveDate, u64>,
    /// A partition that may be rewritten without notice has a hash of the columns read, and one of
    /// its rows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) digests: BTreeMap<NaiveDate, (u32, u32)>,
    /// The days whose rows have all been deleted.
    pub emptied: DaySet,
    /// The table may have dropped the days up to this one, for their age.
    pub expired: Option<NaiveDate>,
    /// The table is known to drop old days, though it declares no `retention`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub drops_old_days: bool,
    /// The days of each time dimension, under its [`time_key`].
    pub times: BTreeMap<String, Times>,
    /// The versions of a zipper that Rota does not build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) versions: Option<Versions>,
    /// For a stored model of a plain fact, the partition that has its latest copy.
    pub copy: Option<NaiveDate>,
}

/// The days that a table's rows have on one time dimension.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Times {
    /// For each number of days after a partition's own, the partitions that have such rows. The
    /// usual lateness is the same every day, so this does not grow with history.
    pub(super) offsets: BTreeMap<i32, DaySet>,
    /// For a table without partitions, a digest of each day's rows.
    pub(super) digests: BTreeMap<NaiveDate, u32>,
    /// The SQL that those digests were taken with.
    pub(super) columns: String,
    /// The days that have lost or changed rows, of which a stored model has yet to tell its readers.
    pub untold: DaySet,
}

/// The number and a digest of the versions that begin, or end, on each day.
pub(super) type Events = BTreeMap<NaiveDate, (i64, u32)>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Versions {
    /// A hash of the columns that the digests are of.
    pub(super) columns: u32,
    pub(super) opened: Events,
    pub(super) closed: Events,
}

/// All that the days of a time dimension depend on, so that an edit of it begins a new record.
pub(crate) fn time_key(model: &Model, time: &Field, zone: &str) -> String {
    let value = time.sql.sql(dialect_of(EngineKind::Trino));
    let parts = (&model.name, value, time.time_format(), &model.fact.deleted, zone);
    serde_json::to_string(&parts).unwrap_or_default()
}

fn shifted(days: &DaySet, by: i32) -> DaySet {
    let (mut moved, by) = (DaySet::default(), TimeDelta::days(by.into()));
    days.ranges().iter().for_each(|&(first, last)| moved.insert(first + by, last + by));
    moved
}

impl Survey {
    pub fn memo_name(table: &TableName) -> String {
        format!("survey {table}")
    }

    pub fn recall(memos: &BTreeMap<String, String>, table: &TableName) -> Option<Self> {
        serde_json::from_str(memos.get(&Self::memo_name(table))?).ok()
    }

    pub fn first_day(&self) -> Option<NaiveDate> {
        self.times.values().filter_map(Times::beginning).chain(self.held.first()).min()
    }

    pub fn memo(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Times {
    /// The days that the rows of these partitions have.
    pub fn days_in(&self, partitions: &DaySet) -> DaySet {
        let mut days = DaySet::default();
        for (&offset, having) in &self.offsets {
            days.add(&shifted(&having.shared_with(partitions), offset));
        }
        days
    }

    /// The partitions that have rows of these days.
    pub fn partitions_with(&self, days: &DaySet) -> DaySet {
        let mut partitions = DaySet::default();
        for (&offset, having) in &self.offsets {
            partitions.add(&shifted(days, -offset).shared_with(having));
        }
        partitions
    }

    /// The days that have rows outside their own partition, which in a plain table is all.
    pub fn strays(&self) -> DaySet {
        let mut days: DaySet = self.digests.keys().copied().collect();
        for (&offset, having) in self.offsets.iter().filter(|(offset, _)| **offset != 0) {
            days.add(&shifted(having, offset));
        }
        days
    }

    /// The days from `first` to `last` that have rows.
    pub fn days_within(&self, first: NaiveDate, last: NaiveDate) -> DaySet {
        let window = DaySet::between(first, last);
        let mut days = self.days_in(&self.partitions_with(&window)).shared_with(&window);
        self.digests.range(first..=last).for_each(|(&day, _)| days.insert(day, day));
        days
    }

    /// The first day with rows, but for stand-ins such as 1970 that are years before the rest.
    pub fn beginning(&self) -> Option<NaiveDate> {
        let partitioned = self.days_in(&DaySet::between(EARLIEST, LATEST));
        let mut days =
            partitioned.days().chain(self.digests.keys().copied().filter(|&day| day != UNDATED));
        let mut first = days.next()?;
        for next in days {
            if (next - first).num_days() <= 3650 || next > Validity::LATEST {
                break;
            }
            first = next;
        }
        Some(first)
    }

    /// The last day with rows. It is known only for a table without partitions.
    pub fn last(&self) -> Option<NaiveDate> {
        self.digests.keys().copied().next_back().filter(|&day| day != UNDATED)
    }
}
