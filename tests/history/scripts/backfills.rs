use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use rota_core::runner::{Ending, Report, Writes};
use rota_core::sql::Statement;
use rota_core::{Command, Key, TaskId};

use super::database::Database;
use super::{FIRST_DAY, Task, generate};
use crate::{for_each_seed, trace};

const DAYS: u64 = 4;
static PARALLEL: AtomicUsize = AtomicUsize::new(0);
static IN_TURN: AtomicUsize = AtomicUsize::new(0);

#[test]
fn a_parallel_backfill_ends_as_a_serial_one() {
    for_each_seed(0..1500, |seed| {
        let mut rng = Rng::with_seed(seed);
        let text = generate::script(&mut rng, false);
        let task = Task::new(&text);
        let mut scheduler = task.backfill(DAYS);
        let calendar = scheduler.task(TaskId(0)).calendar().clone();
        let days =
            calendar.on_bizdates(FIRST_DAY, FIRST_DAY + chrono::Days::new(DAYS - 1)).unwrap();
        let serial = Database::new();
        let mut statements =
            calendar.slots(days).flat_map(|slot| task.script.render(calendar.moment(slot)));
        // Some scripts drop a table that their next run needs.
        if statements.try_for_each(|statement| serial.run(&statement.sql)).is_err() {
            return;
        }

        let (database, mut most, mut ended) = (Database::new(), 0, 0);
        let mut running: Vec<(Key, VecDeque<Statement>)> = Vec::new();
        loop {
            for command in scheduler.flush().commands {
                let Command::Start(key) = command else { panic!("{command:?}") };
                running.push((key, task.script.render(calendar.moment(key.slot)).into()));
            }
            most = most.max(running.len());
            let Some(next) = rng.choice(0..running.len()) else { break };
            match running[next].1.pop_front() {
                Some(Statement { sql, .. }) => {
                    trace(&sql);
                    database.run(&sql).unwrap_or_else(|error| panic!("{error} in\n{text}"));
                }
                None => {
                    let report = Report { ending: Ending::Success, writes: Writes::Repeatable };
                    scheduler.attempt_ended(running.remove(next).0, report);
                    ended += 1;
                }
            }
        }
        assert_eq!((ended, database.tables()), (DAYS, serial.tables()), "{text}");
        (if most > 1 { &PARALLEL } else { &IN_TURN }).fetch_add(1, Relaxed);
    });
    let counts = [&PARALLEL, &IN_TURN].map(|count| count.load(Relaxed));
    println!("in parallel, in turn: {counts:?}");
    assert!(
        std::env::var("ROTA_SEEDS").is_ok() || counts.iter().all(|&count| count > 50),
        "{counts:?}"
    );
}
