//! Users' scripts, zippers and row updates under random histories and faults: the real scheduler
//! and real SQL on SQLite, with no daemon.
//!
//! `ROTA_SEEDS=0..500` runs more seeds, and `ROTA_SEEDS=17` replays one with its events.

mod driver;
mod orders;
mod row_update_faults;
mod row_updates;
mod scripts;
mod snapshots;
mod world;
mod zipper_faults;
mod zippers;

use std::ops::Range;
use std::panic::catch_unwind;

fn for_each_seed(default: Range<u64>, play: fn(u64)) {
    let number = |text: &str| text.parse().expect("ROTA_SEEDS is a seed, or a range such as 0..99");
    let seeds = std::env::var("ROTA_SEEDS").map_or(default, |text| match text.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(&text)..number(&text) + 1,
    });
    let failed: Vec<u64> = seeds.filter(|&seed| catch_unwind(|| play(seed)).is_err()).collect();
    assert!(failed.is_empty(), "replay each of {failed:?} with ROTA_SEEDS=<seed>");
}

/// For a replay of one seed.
fn trace(event: impl std::fmt::Display) {
    if std::env::var("ROTA_SEEDS").is_ok_and(|text| !text.contains("..")) {
        println!("{event}");
    }
}
