//! Metrics for Prometheus.

mod events;
mod figures;
mod page;

pub(crate) use self::events::EventCounts;
pub(crate) use self::figures::{Figures, Metric};
pub(crate) use self::page::MetricsPage;
pub use self::page::{METRICS_TYPE, standby_metrics};
