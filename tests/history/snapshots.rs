//! Daily snapshots of accounts, and the zipper that they must give.

use std::collections::BTreeMap;

use crate::world::{World, date, ds, nullable, sorted};

pub const DEFINITIONS: &str = "
tasks:
  load: {}
tables:
  daily: {kind: full, partition: {column: ds, format: yyyyMMdd}, produced_by: load}
  history: {kind: zipper, key: [id], build: {from: daily, track: [balance, level]}}
models:
  accounts: {fact: history, dimensions: {id: id, level: level}, measures: {balance: balance}}
indicators:
  highest: {model: accounts, agg: max, of: balance}
  read_back: {atomic: highest, by: [id, level]}
";

/// Each id's level and balance.
pub type Snapshot = BTreeMap<u8, (Option<u8>, Option<u8>)>;

pub fn world(definitions: &str) -> World {
    let mut world = World::new(definitions);
    world
        .sql("CREATE TABLE daily (id integer, level integer, balance integer, note text, ds text)");
    world
}

pub fn lines(snapshot: &Snapshot) -> Vec<String> {
    sorted(snapshot.iter().map(|(id, row)| format!("{id} {} {}", nullable(row.0), nullable(row.1))))
}

pub fn load(world: &mut World, day: usize, rows: &[String]) {
    world.sql(&format!("DELETE FROM daily WHERE ds = '{}'", ds(day)));
    let row = |line: &String| format!("({}, 'x', '{}')", line.replace(' ', ", "), ds(day));
    if !rows.is_empty() {
        let rows: Vec<String> = rows.iter().map(row).collect();
        world.sql(&format!("INSERT INTO daily VALUES {}", rows.join(", ")));
    }
}

pub fn history(world: &mut World) -> Vec<String> {
    world.sql("SELECT id, level, balance, start_dt, end_dt FROM history")
}

/// The rows of a history that hold on a day.
pub fn as_of(history: &[String], day: usize) -> Vec<String> {
    let day = date(day).to_string();
    let holding = history.iter().filter_map(|line| {
        let cells: Vec<&str> = line.split(' ').collect();
        (cells[3] <= day.as_str() && cells[4] > day.as_str()).then(|| cells[..3].join(" "))
    });
    sorted(holding)
}

/// One row for each unbroken run of days on which an id has the same values.
pub fn expected(snapshots: &[Snapshot]) -> Vec<String> {
    let days: Vec<Vec<String>> = snapshots.iter().map(lines).collect();
    let mut rows = Vec::new();
    for (day, lines) in days.iter().enumerate() {
        for line in lines.iter().filter(|line| day == 0 || !days[day - 1].contains(line)) {
            let end = (day..days.len()).find(|&later| !days[later].contains(line));
            let end = end.map_or("2999-12-31".into(), |end| date(end).to_string());
            rows.push(format!("{line} {} {end}", date(day)));
        }
    }
    sorted(rows)
}

pub fn assert_no_overlap(history: &[String]) {
    let rows: Vec<Vec<&str>> = history.iter().map(|line| line.split(' ').collect()).collect();
    for (position, row) in rows.iter().enumerate() {
        let overlaps =
            |other: &Vec<&str>| other[0] == row[0] && other[3] < row[4] && row[3] < other[4];
        assert!(row[3] < row[4] && !rows[..position].iter().any(overlaps), "{history:#?}");
    }
}
