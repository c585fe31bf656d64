//! The rules on writes to past partitions, from the dates that the script analysis finds.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use rota_core::analysis::{Age, DateIn, DatedWrite, How};

use super::facts::{Facts, Relation, Said, Site};
use super::{Judge, Rule, lifecycle};

/// What one script writes.
pub(super) struct ScriptWrites {
    pub writes: Vec<Write>,
    /// The tables to which it attaches a partition, or from which it detaches one.
    pub swapped: Vec<Relation>,
    /// The task's first business date.
    pub start: Option<NaiveDate>,
}

pub(super) struct Write {
    /// For a child table, its parent.
    table: Relation,
    how: How,
    date_in: DateIn,
    age: Age,
    site: Site,
}

impl Write {
    pub fn new(site: Site, write: DatedWrite) -> Self {
        let DatedWrite { table, how, date_in, age, .. } = write;
        let table = Relation::of(table.split('.').map(String::from).collect());
        Self { table, how, date_in, age, site }
    }

    fn adds_rows(&self) -> bool {
        matches!(self.how, How::Append | How::Replace | How::Update | How::Register)
    }

    /// `hg_insert_overwrite` names its partition by value, and swaps it in by itself.
    fn edits_in_place(&self) -> bool {
        matches!(self.how, How::Append | How::Replace | How::Update | How::Clear)
            && self.date_in != DateIn::Partition
    }

    fn partition(&self) -> String {
        let table = &self.table;
        match self.age {
            Age::Days(days) => format!("the partition of {table} at D-{days}"),
            Age::AtLeast(..=0) => format!("the past partitions of {table}"),
            Age::AtLeast(days) => format!("the partitions of {table} up to D-{days}"),
            Age::Fixed(date) => format!("the partition of {table} for {date}"),
        }
    }
}

impl ScriptWrites {
    fn does(&self, table: &Relation, is_it: impl Fn(&Write) -> bool) -> bool {
        self.writes.iter().any(|write| write.table.may_be(table) && is_it(write))
    }

    fn makes_child_of(&self, table: &Relation) -> bool {
        self.does(table, |write| {
            write.date_in == DateIn::TableName
                && matches!(write.how, How::Create | How::CreateIfMissing)
        })
    }

    /// Whether the write's date is that of a partition.
    fn is_to_partition(&self, write: &Write, facts: &Facts) -> bool {
        let table = &write.table;
        let is_partitioned = facts.partition_columns(table).next().is_some()
            || self.does(table, |write| write.how == How::Register);
        // The project does not create the table, so it is taken to keep the standards.
        let is_unknown = !facts.says(table, &Said::Made) && !table.table.starts_with("tmp_");
        match &write.date_in {
            DateIn::Column(column) => {
                facts.partition_columns(table).any(|known| known == column)
                    || (is_unknown && column == "ds")
            }
            DateIn::TableName => is_partitioned || (is_unknown && !self.makes_child_of(table)),
            DateIn::Partition => true,
            DateIn::UnknownColumn => is_partitioned,
        }
    }

    /// Each table whose old partitions it drops for good, with the days that this leaves.
    pub fn expiries(&self) -> impl Iterator<Item = (&Relation, i64)> {
        self.writes.iter().filter_map(|dropped| {
            let Age::Days(days @ 1..) = dropped.age else { return None };
            let is_drop = matches!(dropped.how, How::Drop | How::DropIfExists)
                && dropped.date_in == DateIn::TableName;
            let is_back = |write: &Write| write.how == How::Register && write.age == dropped.age;
            (is_drop && !self.does(&dropped.table, is_back))
                .then_some((&dropped.table, i64::from(days) - 1))
        })
    }
}

/// The shortest lifecycle that anything in the project gives the table.
fn kept_days(table: &Relation, facts: &Facts) -> Option<i64> {
    let dropped_after = facts.about(table).filter_map(|said| match said {
        Said::KeptDays(days) => Some(*days),
        _ => None,
    });
    dropped_after.chain(lifecycle::days(table, facts)).min()
}

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    for script in &facts.scripts {
        // Several statements make up one piece of work, which needs saying once.
        let mut reported = BTreeSet::new();
        for write in script.writes.iter().filter(|write| script.is_to_partition(write, facts)) {
            let mut report = |rule, fault, fix| {
                if reported.insert((rule, write.partition())) {
                    judge.breach(rule, &write.site, fault, fix);
                }
            };
            let days_back = match write.age {
                Age::Days(days) | Age::AtLeast(days) => Some(i64::from(days)),
                Age::Fixed(date) => script.start.map(|start| (start - date).num_days()),
            };
            if let Some(kept) = kept_days(&write.table, facts).filter(|_| write.adds_rows()) {
                if days_back.is_some_and(|days| days > kept) {
                    let fault = format!(
                        "this writes {}, past the {kept} days that are kept",
                        write.partition()
                    );
                    let fix = "write later dates only, or lengthen the lifecycle";
                    report(Rule::ExpiredPartition, fault, fix);
                } else if matches!(write.age, Age::Fixed(_)) {
                    let what =
                        format!("[expired_partition] whether {} has expired", write.partition());
                    judge.not_judged(&write.site, what);
                }
            }
            // A logical partition has no child table to attach.
            let needs_no_swap = facts.says(&write.table, &Said::LogicalPartitions)
                || script.swapped.iter().any(|table| table.may_be(&write.table));
            if write.edits_in_place() && !matches!(write.age, Age::Days(..=0)) && !needs_no_swap {
                let fault = format!("this changes {} in place", write.partition());
                let fix = "load a new table and swap it in with ATTACH PARTITION, or to remove \
                           a partition, DETACH or drop it";
                report(Rule::AttachPartition, fault, fix);
            }
        }
    }
}
