//! Times as they are stored and as they are shown.

use chrono::{DateTime, FixedOffset, SubsecRound, Utc};
use rota_core::{Slot, Task, Time};

/// A time with the offset of its task's zone.
pub type LocalTime = DateTime<FixedOffset>;

/// Returns the current time, cut to the millisecond as the store keeps it.
pub fn now() -> Time {
    Utc::now().trunc_subsecs(3)
}

pub fn now_ms() -> i64 {
    now().timestamp_millis()
}

pub fn from_ms(unix_ms: i64) -> Time {
    DateTime::from_timestamp_millis(unix_ms).unwrap_or_default()
}

pub fn scheduled(task: &Task, slot: Slot) -> LocalTime {
    task.calendar().local(slot).fixed_offset()
}

pub fn local(task: &Task, time: Time) -> LocalTime {
    time.with_timezone(&task.spec().zone).fixed_offset()
}

/// Formats a time for messages, to the minute and with its offset.
pub fn minute(time: &LocalTime) -> impl std::fmt::Display {
    time.format("%Y-%m-%d %H:%M %:z")
}

/// A slot as `--slot` and the console's addresses take it.
pub fn as_argument(time: &LocalTime) -> String {
    time.format("%Y-%m-%dT%H:%M%:z").to_string()
}
