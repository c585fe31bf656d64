//! A project on a scheduler and a database of its own. Days are numbered from 0.
//!
//! An attempt takes two moves, its script and then its report, so that others can come between.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{Days, NaiveDate, TimeDelta};
use rota_core::runner::{Ending, Journal, Report, Writes};
use rota_core::{Action, Command, EngineKind, Key, Publication, Scheduler, Selection, State, When};
use rota_definitions::Project;
use rota_engines::{Engine, Session, Settings};
use rota_warehouse::{Halt, Job};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::driver::{Attempt, Fault, execute};
use crate::trace;

pub const BACKFILL: Action = Action::Backfill { upstream: false, downstream: false };
const SETTINGS: &str = "
tenant: shop
project: dw
defaults: {source: db, schedule: {every: day, at: '02:00'}, start: 2027-02-26}
";

/// The days cross the end of a month.
pub fn date(day: usize) -> NaiveDate {
    NaiveDate::from_ymd_opt(2027, 2, 26).unwrap() + Days::new(day as u64)
}

pub fn ds(day: usize) -> String {
    date(day).format("%Y%m%d").to_string()
}

pub fn day_of(date_of_day: NaiveDate) -> usize {
    (date_of_day - date(0)).num_days() as usize
}

pub struct World {
    pub scheduler: Scheduler,
    pub project: Project,
    /// Each running instance, with its report once its script has run.
    pub live: BTreeMap<Key, Option<Report>>,
    /// How many days have had their slot.
    pub days: usize,
    session: Box<dyn Session>,
    engine: Arc<dyn Engine>,
    runtime: Runtime,
    folder: TempDir,
}

#[derive(Default)]
pub struct Ran {
    pub is_success: bool,
    pub refusal: String,
    pub notes: String,
    pub steps: usize,
    /// The partitions that it began to replace.
    pub replaced: Vec<usize>,
}

impl World {
    pub fn new(definitions: &str) -> Self {
        let (folder, settings) = (TempDir::new().unwrap(), Settings::new(EngineKind::Embedded));
        let engine = rota_engines::connect(&settings, None, &folder.path().join(".db")).unwrap();
        let mut scheduler = Scheduler::new(date(1).and_hms_opt(0, 0, 0).unwrap().and_utc());
        scheduler.set_source("shop/db".parse().unwrap(), 100);
        let project = publish(&folder, definitions, &mut scheduler);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let session = engine.session(<_>::default());
        Self {
            scheduler,
            project,
            live: BTreeMap::new(),
            days: 0,
            session,
            engine,
            runtime,
            folder,
        }
    }

    pub fn republish(&mut self, definitions: &str) {
        self.project = publish(&self.folder, definitions, &mut self.scheduler);
    }

    /// Sorted rows, such as `1 NULL a`.
    pub fn sql(&mut self, sql: &str) -> Vec<String> {
        let output = self.runtime.block_on(execute(&mut *self.session, sql));
        let cell =
            |value: &serde_json::Value| value.to_string().replace('"', "").replace("null", "NULL");
        let line = |row: &Vec<_>| row.iter().map(cell).collect::<Vec<_>>().join(" ");
        sorted(output.rows.iter().map(line))
    }

    fn flush(&mut self) {
        for command in self.scheduler.flush().commands {
            let Command::Start(key) = command else { continue };
            let is_built = self.scheduler.task(key.task).spec().cross_cycle.is_self();
            assert!(!is_built || self.live.keys().all(|live| live.task != key.task), "two writers");
            self.live.insert(key, None);
        }
    }

    pub fn next_day(&mut self) {
        self.days += 1;
        trace(format_args!("day {} is due", self.days - 1));
        let midnight = date(self.days).and_hms_opt(0, 0, 0).unwrap().and_utc();
        self.scheduler.advance(midnight + TimeDelta::hours(3));
        self.flush();
    }

    pub fn key(&self, task: &str, day: usize) -> Key {
        let task = self.scheduler.find(&format!("shop/dw/{task}").parse().unwrap()).unwrap();
        let span = self.scheduler.task(task).calendar().on_bizdates(date(day), date(day));
        Key { task, slot: span.unwrap().first }
    }

    pub fn label(&self, key: Key) -> (String, usize) {
        (self.scheduler.task(key.task).spec().name.short().to_owned(), day_of(key.slot.bizdate()))
    }

    pub fn state(&self, task: &str, day: usize) -> Option<State> {
        self.scheduler.state(self.key(task, day))
    }

    pub fn is_fresh(&self, task: &str, day: usize) -> bool {
        let instance = self.scheduler.instance(self.key(task, day));
        instance.is_some_and(|instance| instance.state == State::Success && !instance.stale)
    }

    pub fn act(&mut self, action: Action, tasks: &str, first: usize, last: usize) {
        trace(format_args!("{action:?} of {tasks}, {first} to {last}"));
        let tasks = tasks.split(' ').map(|task| self.key(task, 0).task).collect();
        let selection = Selection::new(tasks, When::Dates(date(first), date(last)));
        let plan = self.scheduler.plan(action, &selection, &|_| true).unwrap();
        self.scheduler.act(&plan);
        self.flush();
    }

    /// Runs an instance's script. That of a task that Rota did not generate is the test's to do.
    pub fn run(&mut self, key: Key, fault: Option<Fault>) -> Ran {
        let (name, day) = self.label(key);
        let task = self.project.task(&name).unwrap();
        let Some(build) = &task.build else {
            trace(format_args!("ran {name} {day}"));
            self.live
                .insert(key, Some(Report { ending: Ending::Success, writes: Writes::Repeatable }));
            return Ran { is_success: true, ..Ran::default() };
        };
        let (engine, bizdate) = (rota_core::EngineKind::Embedded, date(day));
        let job = Job {
            task: &task.spec.name,
            build,
            engine,
            bizdate,
            previous_bizdate: bizdate - Days::new(1),
            zone: "UTC",
        };
        let (scheduler, session) = (&mut self.scheduler, self.engine.session(<_>::default()));
        let mut attempt = Attempt {
            scheduler,
            key,
            session,
            fault,
            steps: 0,
            sent: Vec::new(),
            notes: Vec::new(),
            is_swapping: false,
            restates: build.restates,
        };
        let result = self.runtime.block_on(rota_warehouse::run(job, &mut attempt));
        let Attempt { session, steps, sent, notes, .. } = attempt;
        self.runtime.block_on(session.close());

        let mut journal = Journal::default();
        for (statement, outcome) in &sent {
            journal.record(statement.clone(), *outcome);
        }
        let ending = if result.is_ok() { Ending::Success } else { Ending::Failed };
        self.live.insert(key, Some(Report { ending, ..journal.report() }));
        let replaced = sent.iter().filter_map(|(statement, _)| {
            let part =
                statement.sql.strip_prefix("DELETE FROM ")?.split_once(" = '")?.1.replace('-', "");
            NaiveDate::parse_from_str(&part, "%Y%m%d'").ok().map(day_of)
        });
        let replaced: Vec<usize> = replaced.collect();
        trace(format_args!("ran {name} {day} with {fault:?}: {result:?}, replacing {replaced:?}"));
        let refusal =
            if let Err(Halt::Refused(why)) = &result { why.to_string() } else { String::new() };
        Ran { is_success: result.is_ok(), refusal, notes: notes.join("\n"), steps, replaced }
    }

    pub fn end(&mut self, key: Key) {
        let report = self.live.remove(&key).flatten().unwrap();
        trace(format_args!("ended {:?}", self.label(key)));
        self.scheduler.attempt_ended(key, report);
        self.flush();
    }

    /// Runs one instance again, or for the first time, from its start to its end.
    pub fn attempt(&mut self, task: &str, day: usize, fault: Option<Fault>) -> Ran {
        let key = self.key(task, day);
        if !self.live.contains_key(&key) {
            self.act(BACKFILL, task, day, day);
        }
        assert!(self.live.contains_key(&key), "{task} {day} is {:?}", self.state(task, day));
        let ran = self.run(key, fault);
        self.end(key);
        ran
    }

    /// Runs all that can run, which must succeed.
    pub fn drain(&mut self) {
        while let Some(&key) = self.live.keys().next() {
            let ran = self.run(key, None);
            assert!(ran.is_success, "{:?}: {}", self.label(key), ran.refusal);
            self.end(key);
        }
    }

    /// Each task and day so far, the earliest first.
    pub fn instances(&self) -> Vec<(String, usize)> {
        let names = || self.project.tasks.iter().map(|task| task.spec.name.short().to_owned());
        (0..self.days).flat_map(|day| names().map(move |name| (name, day))).collect()
    }
}

fn publish(folder: &TempDir, definitions: &str, scheduler: &mut Scheduler) -> Project {
    std::fs::write(folder.path().join("rota.yaml"), format!("{SETTINGS}{definitions}")).unwrap();
    let project = rota_definitions::load(folder.path(), None).unwrap().project;
    let tasks = project.tasks.iter().map(|task| task.spec.clone()).collect();
    scheduler.publish(&Publication { tasks, ..Publication::default() }).unwrap();
    project
}

pub fn sorted(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = lines.into_iter().collect();
    lines.sort();
    lines
}

pub fn nullable(value: Option<impl ToString>) -> String {
    value.map_or("NULL".into(), |value| value.to_string())
}
