//! This module writes metrics in Prometheus's text format.

use std::collections::BTreeMap;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::figures::{Labels, Metric, combine};

pub const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Debug, Default)]
pub(crate) struct MetricsPage(BTreeMap<Metric, BTreeMap<Labels, u64>>);

impl MetricsPage {
    pub(crate) fn of_daemon(is_leader: bool, is_ready: bool) -> Self {
        let mut report = Self::default();
        report.add(Metric::Leader, Vec::new(), is_leader.into());
        report.add(Metric::Ready, Vec::new(), is_ready.into());
        report
    }

    pub(crate) fn add(&mut self, metric: Metric, labels: Labels, value: u64) {
        combine(metric, self.0.entry(metric).or_default().entry(labels).or_default(), value);
    }

    pub(crate) fn text(self) -> String {
        let (mut registry, mut text) = (Registry::default(), String::new());
        registry.register_collector(Box::new(self));
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("a string has room");
        text
    }
}

impl Collector for MetricsPage {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        for (&metric, series) in &self.0 {
            let counts =
                matches!(metric, Metric::CommitFailures | Metric::Attempts | Metric::EngineErrors);
            let kind = if counts { MetricType::Counter } else { MetricType::Gauge };
            let help = strum::EnumMessage::get_documentation(&metric).unwrap_or_default();
            let mut family = encoder.encode_descriptor(metric.into(), help, None, kind)?;
            let write =
                |value: u64, encoder: prometheus_client::encoding::MetricEncoder| match counts {
                    true => ConstCounter::new(value).encode(encoder),
                    false => ConstGauge::new(value as i64).encode(encoder),
                };
            match series.get(&Vec::new()) {
                Some(&value) => write(value, family)?,
                None => {
                    for (labels, &value) in series {
                        write(value, family.encode_family(labels)?)?;
                    }
                }
            }
        }
        Ok(())
    }
}

pub fn standby_metrics(is_ready: bool) -> String {
    MetricsPage::of_daemon(false, is_ready).text()
}
