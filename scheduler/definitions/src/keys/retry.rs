//! The keys of a `retry` that is written as a map.

use rota_core::Retry;

use super::key::{Key, KeySet, Shape};

pub const KEYS: &KeySet = &KeySet::new("retry", &[&[TIMES, INTERVAL, BACKOFF]]);

/// This may also stand alone, as the value of `retry`.
pub(super) const COUNT: Shape = Shape::Number { min: 0, max: 1000 };

pub const TIMES: &Key = &Key::new("times", COUNT).label("Retries", "失败重试次数").example("3");

pub const INTERVAL: &Key =
    &Key::new("interval", Shape::Duration { min_secs: 0, max_secs: Retry::MAX_INTERVAL_SECS })
        .label("Between retries", "重试间隔")
        .help("Such as 90s or 2m", "如 90s 或 2m");

pub const BACKOFF: &Key = &Key::new("backoff", Shape::Decimal { min: 1.0, max: 100.0 })
    .label("Backoff", "退避倍数")
    .help("Each wait is this many times the one before", "每次等待时间是上一次的倍数");
