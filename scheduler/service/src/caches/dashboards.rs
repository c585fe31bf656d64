//! What the dashboards have read of the attempts of many tasks.

use chrono::{NaiveDate, TimeDelta};
use rota_core::Time;

use super::background::Background;
use super::night::Night;
use super::zones::Zones;

/// What has been read of the attempts of many tasks, by business date and tasks.
#[derive(Default)]
pub(crate) struct DashboardCache {
    pub(crate) curves: Background<(NaiveDate, Zones), Curves>,
    pub(crate) nights: Background<(NaiveDate, Zones), Night>,
}

#[derive(Debug)]
pub struct Curves {
    /// The first midnight of any of the tasks.
    pub start: Time,
    pub step: TimeDelta,
    /// Successes from after the day's end are left out.
    pub done: Curve,
    /// The median of the seven days before, or of those that mostly ran on their own day.
    pub usual: Option<Curve>,
}

/// How many instances had succeeded by the end of each step of the day.
pub type Curve = Vec<usize>;
