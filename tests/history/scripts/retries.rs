use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use rota_core::analysis::Restart;
use rota_core::runner::{Ending, Journal, Outcome, Writes};
use rota_core::sql::Statement;
use rota_core::{Command, Instance, Key, Scheduler, State, TaskId};

use super::database::{Database, ids, set_aside};
use super::{Task, generate};
use crate::{for_each_seed, trace};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Rejected,
    LostBefore,
    LostHalfway,
    LostAfter,
}

const FAULTS: [Fault; 4] =
    [Fault::Rejected, Fault::LostBefore, Fault::LostHalfway, Fault::LostAfter];

struct Run {
    database: Database,
    statements: Vec<Statement>,
    instance: Instance,
    resumed: bool,
}

/// Each attempt meets the next of `faults` at that statement, if it sends it.
fn run(task: &Task, faults: &[(usize, Fault)]) -> Run {
    let (mut scheduler, database) = (task.backfill(1), Database::new());
    let (mut faults, mut resumed, mut last) = (faults.iter().copied(), false, None);
    while let Some(Command::Start(key)) = scheduler.flush().commands.pop() {
        resumed |= scheduler.instance(key).unwrap().leftover.is_some();
        last = Some((key, attempt(task, &mut scheduler, key, &database, faults.next())));
    }
    let (key, statements) = last.unwrap();
    Run { database, statements, instance: scheduler.instance(key).unwrap(), resumed }
}

fn attempt(
    task: &Task,
    scheduler: &mut Scheduler,
    key: Key,
    database: &Database,
    fault: Option<(usize, Fault)>,
) -> Vec<Statement> {
    let moment = scheduler.task(TaskId(0)).calendar().moment(key.slot);
    let statements = task.script.render(moment);
    let before =
        scheduler.instance(key).unwrap().leftover.map(|left| left.progress).unwrap_or_default();
    let mut journal = Journal::default();
    for index in task.analysis.statements_from(before) {
        let sql = &statements[index].sql;
        let outcome = match fault.filter(|fault| fault.0 == index).map(|fault| fault.1) {
            None => database.run(sql).map(|()| Outcome::Done),
            Some(Fault::Rejected) => Ok(Outcome::Rejected),
            Some(Fault::LostBefore) => Ok(Outcome::Lost),
            Some(fault) => {
                database.run_partly(sql, fault == Fault::LostAfter).map(|()| Outcome::Lost)
            }
        };
        let outcome = outcome.unwrap_or_else(|error| panic!("{sql}: {error}, after {fault:?}"));
        trace(format_args!("  {outcome:?}: {sql}"));
        journal.record(statements[index].clone(), outcome);
        if outcome != Outcome::Done {
            break;
        }
    }
    database.end_session();
    let mut report = journal.report();
    if report.ending != Ending::Success {
        let progress = task.analysis.progress(before, journal.outcomes());
        let leftover = task.analysis.leftover(moment, ("", &statements), progress);
        trace(format_args!("  {leftover:?}"));
        report.writes = report.writes.min(Writes::Repeatable);
        scheduler.attempt_left(key, leftover);
    }
    scheduler.attempt_ended(key, report);
    statements
}

static FROM_TOP: AtomicUsize = AtomicUsize::new(0);
static RESUMED: AtomicUsize = AtomicUsize::new(0);
static WITHHELD: AtomicUsize = AtomicUsize::new(0);
static ONLY_COPIES: AtomicUsize = AtomicUsize::new(0);

#[test]
fn a_retry_ends_as_one_clean_run_or_is_withheld_and_loses_no_row() {
    for_each_seed(0..250, |seed| {
        let mut rng = Rng::with_seed(seed);
        let text = generate::script(&mut rng, true);
        let task = Task::new(&text);
        let clean = run(&task, &[]);
        let (count, clean) = (clean.statements.len(), clean.database.tables());
        for (index, fault) in (0..count).flat_map(|index| FAULTS.map(|fault| (index, fault))) {
            let again = rng.bool().then(|| (rng.usize(..count), FAULTS[rng.usize(..4)]));
            let faults: Vec<_> = [(index, fault)].into_iter().chain(again).collect();
            trace(format_args!("{faults:?}"));
            let Run { database, statements, instance, resumed } = run(&task, &faults);
            if instance.state == State::Success {
                assert_eq!(database.tables(), clean, "{faults:?} in\n{text}");
                (if resumed { &RESUMED } else { &FROM_TOP }).fetch_add(1, Relaxed);
                continue;
            }
            WITHHELD.fetch_add(1, Relaxed);
            let left = instance.leftover.expect("only a hazard withholds a retry");
            assert!(instance.retry_withheld && left.restart != Restart::Safe);
            if left.only_copy.is_some() {
                ONLY_COPIES.fetch_add(1, Relaxed);
                continue;
            }
            // Nothing stops a person's rerun from the top, so that too must lose no row that was
            // set aside. Those that are in their first table are the script's to filter again.
            let kept = &ids(&clean) & &set_aside(&database.tables());
            statements.iter().try_for_each(|statement| database.run(&statement.sql)).ok();
            database.end_session();
            assert!(
                kept.is_subset(&ids(&database.tables())),
                "a rerun after {faults:?} in\n{text}"
            );
        }
    });
    let counts = [&FROM_TOP, &RESUMED, &WITHHELD, &ONLY_COPIES].map(|count| count.load(Relaxed));
    println!("from the top, resumed, withheld, of which with an only copy: {counts:?}");
    assert!(
        std::env::var("ROTA_SEEDS").is_ok() || counts.iter().all(|&count| count > 20),
        "{counts:?}"
    );
}

#[test]
fn plain_rebuilds_are_retried_from_the_top_whatever_fails() {
    for text in [
        "drop table if exists a; create table a (id, ds, n); insert into a select * from src; select 1",
        "drop table if exists tmp; create table tmp as select * from src; drop table if exists a;
         alter table tmp rename to a; select 1",
        "delete from a where ds = '${bizdate}';
         insert into a (id, ds, n) select id, ds, n from src where ds = '${bizdate}'; select 1",
        "insert overwrite table a partition (ds = '${bizdate}') select id, n from a where ds = '${prev}'; select 1",
    ] {
        let task = Task::new(text);
        let clean = run(&task, &[]);
        for (index, fault) in
            (0..clean.statements.len()).flat_map(|index| FAULTS.map(|fault| (index, fault)))
        {
            let retried = run(&task, &[(index, fault)]);
            assert_eq!(
                (retried.instance.state, retried.resumed),
                (State::Success, false),
                "{index} {fault:?} {text}"
            );
            assert_eq!(retried.database.tables(), clean.database.tables());
        }
    }
}
