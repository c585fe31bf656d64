//! This module detects a leap of the clock, and decides which time to trust after it.

use std::time::Instant;

use chrono::TimeDelta;
use rota_core::Time;
use rota_protocol::{Pause, time};
use rota_store::rows;

/// This is under a day, so that a clock set to the wrong date counts even if its minutes differ.
const LEAP: TimeDelta = TimeDelta::hours(23);

/// The first leap counts, since only the time before that one can be trusted.
pub(crate) fn pause_after(pause: Pause, leap_from: Option<Time>) -> Pause {
    Pause { clock_before: pause.clock_before.or(leap_from), ..pause }
}

/// The scheduler's time stands still while the clock is far off, so that no instance of a
/// false future is created and no attempt times out.
pub(crate) fn trusted_time(pause: Pause, now: Time) -> Time {
    pause.clock_before.filter(|&before| (now - before).abs() >= LEAP).unwrap_or(now)
}

pub(crate) fn stored_pause(row: &rows::Installation) -> Pause {
    Pause { restored: row.restored, clock_before: row.clock_before.map(time::from_ms) }
}

/// Compares the wall clock with one that cannot be set.
pub(crate) struct LeapDetector {
    last: (Time, Instant),
    /// The clock leapt from this time. It is kept here until it is stored, to outlast a failed
    /// commit.
    leap_from: Option<Time>,
}

impl LeapDetector {
    pub fn set_by(trusted: Time) -> Self {
        Self { last: (trusted, Instant::now()), leap_from: None }
    }

    pub fn read(&mut self) -> Time {
        let (now, expected) = (time::now(), self.last.0 + self.last.1.elapsed());
        if (now - expected).abs() >= LEAP {
            tracing::error!("the clock has leapt from {expected} to {now}, so dispatch pauses");
            self.leap_from.get_or_insert(time::from_ms(expected.timestamp_millis()));
        }
        self.last = (now, Instant::now());
        now
    }

    pub fn leap(&self) -> Option<Time> {
        self.leap_from
    }

    pub fn leap_is_stored(&mut self) {
        self.leap_from = None;
    }
}
