//! Tells a Unix cron line from a Quartz one.

use super::{Schedule, ScheduleError, quartz_cron, unix_cron};

impl Schedule {
    /// Five fields are read as Unix does, and six or seven as Quartz does.
    pub fn cron(expression: &str) -> Result<Self, ScheduleError> {
        let expression = match expression.trim() {
            "@hourly" => "0 * * * *",
            "@daily" | "@midnight" => "0 0 * * *",
            "@weekly" => "0 0 * * 0",
            "@monthly" => "0 0 1 * *",
            "@yearly" | "@annually" => "0 0 1 1 *",
            fields => fields,
        };
        let fields: Vec<&str> = expression.split_whitespace().collect();
        if matches!(fields.len(), 6 | 7) {
            return quartz_cron::parse(&fields);
        }
        let &[minute, hour, month_day, month, weekday] = fields.as_slice() else {
            return Err(ScheduleError::CronFields(fields.len()));
        };
        if let Some(error) = quartz_cron::lacks_seconds([minute, hour, month_day, month, weekday]) {
            return Err(error);
        }
        unix_cron::parse([minute, hour, month_day, month, weekday])
    }
}
