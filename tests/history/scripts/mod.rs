//! Random scripts, failed at each statement and backfilled in parallel, against one clean run.

mod backfills;
mod database;
mod generate;
mod retries;

use chrono::{NaiveDate, NaiveTime};
use rota_core::analysis::{Analysis, Context, Declared, Probes};
use rota_core::sql::{Param, Script, Syntax};
use rota_core::{
    Action, CrossCycle, Publication, Retry, Schedule, Scheduler, Selection, TaskId, TaskSpec, When,
};

const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2025, 3, 2).unwrap();

struct Task {
    script: Script,
    analysis: Analysis,
}

impl Task {
    fn new(text: &str) -> Self {
        let prev: Param = "${yyyymmdd-1}".parse().unwrap();
        let script = Script::new(text, |name| (name == "prev").then_some(&prev)).unwrap();
        let context = Context {
            syntax: Some(Syntax::Standard),
            schema: Some("main".into()),
            has_temp_schema: true,
            ..Context::default()
        };
        let analysis = Analysis::new(Some(&script), &Declared::default(), &context);
        assert_eq!(analysis.doubts().count(), 0, "{text}");
        Self { script, analysis }
    }

    /// A scheduler in which it is being backfilled from the first day on.
    fn backfill(&self, days: u64) -> Scheduler {
        let schedule = Schedule::daily(NaiveTime::MIN);
        let probes = Probes::new(&schedule);
        let reads_itself = self.analysis.reads_earlier_run(&probes).is_some();
        let spec = TaskSpec {
            source: Some("t/db".parse().unwrap()),
            retry: Retry { times: 3, interval_secs: 0, backoff: 1.0 },
            turns: self.analysis.turns(&probes),
            cross_cycle: if reads_itself { CrossCycle::SelfSuccess } else { CrossCycle::None },
            ..TaskSpec::new("t/p/a".parse().unwrap(), <_>::default(), schedule)
        };
        let mut scheduler = Scheduler::new("2025-04-01T12:00:00Z".parse().unwrap());
        scheduler.set_source("t/db".parse().unwrap(), 8);
        scheduler.publish(&Publication { tasks: vec![spec], ..Publication::default() }).unwrap();
        let dates = When::Dates(FIRST_DAY, FIRST_DAY + chrono::Days::new(days - 1));
        let action = Action::Backfill { upstream: false, downstream: false };
        let selection = Selection::new(vec![TaskId(0)], dates);
        let mut plan = scheduler.plan(action, &selection, &|_| true).unwrap();
        plan.operation = Some(1);
        scheduler.act(&plan);
        scheduler
    }
}
