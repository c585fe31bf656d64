//! Which days of a partitioned table one run of its loader can change.

use super::access::may_be_same;
use super::dates::Dates;
use super::usage::{Role, TableWrite};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The run changes the days from `first` to `last` after its business date.
    Days {
        first: i32,
        last: i32,
    },
    /// The run only adds rows, and its SQL does not show to which days.
    AddsAnywhere,
    Anywhere,
}

impl Reach {
    pub const OWN_DAY: Self = Self::Days { first: 0, last: 0 };

    /// `writes` are all of the loader's. If none is to `table`, that is taken to be a view over
    /// them.
    pub fn of(writes: &[TableWrite], table: &str, partition: &str) -> Self {
        let is_direct = |write: &TableWrite| may_be_same(&write.table, table);
        let is_view = !writes.iter().any(|write| is_direct(write) && write.view_of.is_empty());
        let loads = writes.iter().filter(|write| {
            (is_view || is_direct(write)) && write.role != Role::Tidies && write.view_of.is_empty()
        });
        loads
            .map(|write| Self::of_write(write, partition))
            .reduce(Self::with)
            .unwrap_or(Self::OWN_DAY)
    }

    fn of_write(write: &TableWrite, partition: &str) -> Self {
        // A date that has no column's name is in the table's name, or names a partition.
        let is_partition = |column: &String| {
            column.eq_ignore_ascii_case(partition) || !column.starts_with(char::is_alphanumeric)
        };
        let is_by_day =
            write.columns.iter().any(is_partition) && !write.edits && write.role != Role::Rebuilds;

        match write.dates.filter(|_| is_by_day) {
            Some(Dates { first: Some(first), last, .. }) => Self::Days { first, last },
            _ if write.replaces => Self::Anywhere,
            _ => Self::AddsAnywhere,
        }
    }

    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Days { first: a, last: b }, Self::Days { first, last }) => {
                Self::Days { first: first.min(a), last: last.max(b) }
            }
            (Self::AddsAnywhere, Self::AddsAnywhere | Self::OWN_DAY)
            | (Self::OWN_DAY, Self::AddsAnywhere) => Self::AddsAnywhere,
            _ => Self::Anywhere,
        }
    }

    /// Returns whether a run can replace the rows of other days than its own.
    pub fn is_wide(self) -> bool {
        !matches!(self, Self::OWN_DAY | Self::AddsAnywhere)
    }
}
