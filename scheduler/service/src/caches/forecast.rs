//! The latest forecast is shared for as long as it is valid.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use chrono::TimeDelta;
use rota_core::{Scheduler, Selection, TaskId};
use rota_protocol::Forecast;
use tokio::sync::{Mutex, watch};

use super::background::Background;
use super::durations::Durations;

/// A snapshot holds the scheduler's state at one moment, and the forecast made from it.
pub(crate) struct ForecastSnapshot {
    pub scheduler: Scheduler,
    pub forecast: rota_core::Forecast,
    /// The usual durations of the tasks that have run.
    pub measured: HashMap<TaskId, TimeDelta>,
    pub(crate) has_running: bool,
}

#[derive(Default)]
pub(crate) struct Forecaster {
    pub(crate) durations: Mutex<Durations>,
    pub(crate) kept: Mutex<Option<Kept>>,
    /// A large installation uses this instead of `kept`.
    pub(crate) background: Background<(), ForecastSnapshot>,
    /// This caches the forecasts that pages show for many tasks, by selection and limit.
    pub(crate) views: Background<(Selection, usize), Forecast>,
}

pub(crate) struct Kept {
    pub(crate) snapshot: Arc<ForecastSnapshot>,
    pub(crate) commits: watch::Receiver<()>,
    pub(crate) in_any_case_until: Instant,
    pub(crate) if_unchanged_until: Instant,
}

impl Kept {
    pub(crate) fn holds(&self) -> bool {
        let (now, is_unchanged) = (Instant::now(), matches!(self.commits.has_changed(), Ok(false)));
        now < self.in_any_case_until || (is_unchanged && now < self.if_unchanged_until)
    }
}
