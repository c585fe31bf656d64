//! This module caches what the dashboards read about the attempts of many tasks.

use chrono::{NaiveDate, TimeDelta};
use rota_core::Time;

use super::background::Background;
use super::night::Night;
use super::zones::Zones;

/// Entries are keyed by business date and tasks.
#[derive(Default)]
pub(crate) struct DashboardCache {
    pub(crate) curves: Background<(NaiveDate, Zones), Curves>,
    pub(crate) nights: Background<(NaiveDate, Zones), Night>,
}

#[derive(Debug)]
pub struct Curves {
    /// The day starts at the earliest midnight among the tasks' zones.
    pub start: Time,
    pub step: TimeDelta,
    /// Successes from after the day's end are left out.
    pub done: Curve,
    /// This is the median of the previous seven days, without those that mostly ran late.
    pub usual: Option<Curve>,
}

/// A curve counts the instances that had succeeded by the end of each step of the day.
pub type Curve = Vec<usize>;
