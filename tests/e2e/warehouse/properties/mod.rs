//! Random stories of a few nights, through the daemon, against a reference that uses no SQL.
//!
//! - Truth: a number that is shown equals the reference, and a run over bad rows fails.
//! - No drift: whatever has happened, a result is right or flagged, and runs clear the flags.
//! - One answer: twins, formulas and every way of reading agree, in numbers and in statuses.
//!
//! `ROTA_SEEDS=0..300` tells more stories, and `ROTA_SEEDS=17` one. One that fails is printed.

mod check;
mod mishaps;
mod project;
mod reference;
mod shape;
mod site;
mod source;
mod story;
mod views;

use self::check::Tally;
use self::story::{Size, Story};
use super::harness::{Setup, Warehouse};
use super::random::seeds;

const WHOLE: Size = Size { history: 3, nights: 4, indicators: 11, explored: 2, has_mishaps: true };
/// For the engines on which each statement takes a good part of a second.
const SHORT: Size = Size { history: 1, nights: 2, indicators: 1, explored: 0, has_mishaps: false };

fn hold(setup: Setup, size: Size, by_default: u64) {
    let mut tally = Tally::default();
    for seed in seeds(by_default) {
        Story::new(seed, size, &Warehouse::on(setup), &mut tally).tell();
    }
    eprintln!("{:?}", tally.0);
}

#[test]
fn the_three_properties_hold_on_the_embedded_engine() {
    hold(Setup::Embedded, WHOLE, 5);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_three_properties_hold_on_postgres() {
    hold(Setup::Postgres, WHOLE, 3);
}

#[test]
#[ignore = "needs Trino"]
fn the_three_properties_hold_on_trino() {
    hold(Setup::TrinoHive, SHORT, 1);
}

#[test]
#[ignore = "needs the Thrift server"]
fn the_three_properties_hold_on_spark() {
    hold(Setup::Spark, SHORT, 1);
}
