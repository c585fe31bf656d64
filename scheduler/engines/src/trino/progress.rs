//! Decides which pages are worth a line in the attempt's log.

use std::collections::HashSet;
use std::time::Duration;

use super::page::{self, Stats};

const MAX_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// A query can swing between RUNNING and BLOCKED for hours, so each state is news only once.
const MAX_STATES: usize = 10;
const MAX_WARNINGS: usize = 20;

pub(super) struct Progress {
    quiet: Duration,
    next_line_at: Duration,
    states: HashSet<String>,
    warnings: HashSet<String>,
}

impl Progress {
    pub fn new(quiet: Duration) -> Self {
        Self { quiet, next_line_at: quiet, states: HashSet::new(), warnings: HashSet::new() }
    }

    /// Gives a line for a new state, and otherwise each time the query's age has doubled.
    pub fn line(&mut self, stats: &Stats, age: Duration) -> Option<String> {
        if age < self.quiet || page::is_done(&stats.state) {
            return None;
        }
        let is_news = self.states.len() < MAX_STATES && self.states.insert(stats.state.clone());
        if !is_news && age < self.next_line_at {
            return None;
        }
        self.next_line_at = age + age.min(MAX_INTERVAL);
        let Stats { state, completed_splits, total_splits, processed_rows } = stats;
        let mut line = format!("{state} after {} s", age.as_secs());
        if *total_splits > 0 {
            line += &format!(
                ": {completed_splits} of {total_splits} splits done, {processed_rows} rows read"
            );
        }
        Some(line)
    }

    /// Trino repeats its warnings on every page.
    pub fn is_new_warning(&mut self, warning: &str) -> bool {
        self.warnings.len() < MAX_WARNINGS && self.warnings.insert(warning.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ten_hour_query_writes_few_lines_and_none_at_first() {
        let mut progress = Progress::new(Duration::from_secs(5));
        let logged: Vec<u64> = (0..36_000)
            .filter(|second| {
                let state = if *second < 12 { "QUEUED" } else { "RUNNING" }.to_owned();
                let stats =
                    Stats { state, completed_splits: 1, total_splits: 2, processed_rows: 3 };
                progress.line(&stats, Duration::from_secs(*second)).is_some()
            })
            .collect();
        assert_eq!(logged[..11], [5, 10, 12, 24, 48, 96, 192, 384, 768, 1536, 2436]);
        // Then one every 900 s: (36,000 - 2,436) / 900 = 37 more.
        assert_eq!(logged.len(), 11 + 37);
    }
}
