//! Which days of a table a run reads. Derived edges and generated SQL both come from this.

use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::{Period, Shift};

/// The days that are read to compute one business date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reads {
    pub period: Period,
    /// A shift picks the earlier side of a comparison.
    pub shift: Option<Shift>,
    pub extent: Extent,
    /// The number of the period's time dimension, if that is not the partition.
    pub time: Option<u8>,
    /// Any run of the table's loader may edit its old rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_edits: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// The run reads the period's window, and this many later days in which its rows may have
    /// arrived.
    Window { late: u16 },
    /// The run reads every day, since any of them may hold rows of the window.
    All,
    /// The run reads one snapshot: that of the business date, shifted as the period is.
    Snapshot,
    /// The table holds all days at once, and is read as its loader's latest slot left it.
    Whole,
}

impl Reads {
    pub const OWN_DAY: Self = Self::window(Period::Days(1), None);
    pub const ALL_TIME: Self = Self::window(Period::AllTime, None);

    pub const fn window(period: Period, shift: Option<Shift>) -> Self {
        Self { period, shift, extent: Extent::Window { late: 0 }, time: None, has_edits: false }
    }

    /// Returns the first and last day of the period itself.
    pub fn window_on(self, bizdate: NaiveDate) -> (Option<NaiveDate>, NaiveDate) {
        self.shift.map_or(self.period.window(bizdate), |shift| shift.window(self.period, bizdate))
    }

    /// Returns the first and last day, both included. The last can be after `bizdate` only for late
    /// rows.
    pub fn days(self, bizdate: NaiveDate) -> (Option<NaiveDate>, NaiveDate) {
        match self.extent {
            Extent::Snapshot => {
                let day = self.shift.map_or(bizdate, |shift| shift.date(self.period, bizdate));
                (Some(day), day)
            }
            Extent::Window { late } => {
                let (first, last) = self.window_on(bizdate);
                (first, last + Days::new(late.into()))
            }
            Extent::All => (None, bizdate),
            Extent::Whole => (Some(bizdate), bizdate),
        }
    }
}

/// The business dates that one run computes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Computes {
    /// The run computes every date since its previous slot's, not only its own.
    pub since_previous: bool,
    /// The run also computes this many earlier dates.
    pub lookback: u16,
}

impl Computes {
    /// Returns the first date that is computed. The last is `bizdate`.
    pub fn first(self, bizdate: NaiveDate, previous_bizdate: NaiveDate) -> NaiveDate {
        let first = if self.since_previous {
            bizdate.min(previous_bizdate + Days::new(1))
        } else {
            bizdate
        };
        first - Days::new(self.lookback.into())
    }
}
