//! The writes of one script to dated tables and partitions.

use chrono::NaiveDate;
use rota_core::analysis::{Age, DateIn, DatedWrite, How};
use rota_message::Message;

use super::messages;
use super::relation::Relation;
use super::site::Site;

/// What one script writes.
pub(super) struct ScriptWrites {
    pub writes: Vec<Write>,
    /// The tables to which it attaches a partition, or from which it detaches one.
    pub swapped: Vec<Relation>,
    /// The task's first business date.
    pub start: Option<NaiveDate>,
}

pub(super) struct Write {
    /// A write to a child table names its parent here.
    pub table: Relation,
    pub how: How,
    pub date_in: DateIn,
    pub age: Age,
    pub site: Site,
}

impl Write {
    pub fn new(site: Site, write: DatedWrite) -> Self {
        let DatedWrite { table, how, date_in, age, .. } = write;
        let table = Relation::of(table.split('.').map(String::from).collect());
        Self { table, how, date_in, age, site }
    }

    pub fn adds_rows(&self) -> bool {
        matches!(self.how, How::Append | How::Replace | How::Update | How::Register)
    }

    /// `hg_insert_overwrite` names its partition by value, and swaps it in by itself.
    pub fn edits_in_place(&self) -> bool {
        matches!(self.how, How::Append | How::Replace | How::Update | How::Clear)
            && self.date_in != DateIn::Partition
    }

    pub fn partition(&self) -> Message {
        let table = &self.table;
        match self.age {
            Age::Days(days) => messages::standard_partition_days_back(table, days),
            Age::AtLeast(..=0) => messages::standard_partitions_past(table),
            Age::AtLeast(days) => messages::standard_partitions_up_to(table, days),
            Age::Fixed(date) => messages::standard_partition_of_date(table, date),
        }
    }
}

impl ScriptWrites {
    pub fn does(&self, table: &Relation, matches: impl Fn(&Write) -> bool) -> bool {
        self.writes.iter().any(|write| write.table.may_be(table) && matches(write))
    }

    pub fn makes_child_of(&self, table: &Relation) -> bool {
        self.does(table, |write| {
            write.date_in == DateIn::TableName
                && matches!(write.how, How::Create | How::CreateIfMissing)
        })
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
