//! How a table differs from its last survey.

use std::collections::BTreeMap;

use rota_core::DaySet;

#[derive(Debug, Default)]
pub(crate) struct TableChanges {
    /// The partitions that have another number of rows than before.
    pub partitions: DaySet,
    /// The days of a zipper on which it has lost versions.
    pub suspect: DaySet,
    /// For each time dimension, the days that changed rows have or had.
    pub times: BTreeMap<String, DaySet>,
    /// The table's first days, which have lost all their rows: deleted, or dropped for their age.
    pub gone: DaySet,
    /// How many days after its time the latest of the new rows has come.
    pub lateness: i32,
}
