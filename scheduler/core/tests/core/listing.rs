use std::collections::BTreeMap;

use rota_core::Selection;

use crate::harness::*;

/// It is noon on 2 March, and `a` has failed that day.
fn world() -> World {
    let tasks = [task("b", "daily 02:00").on("a"), task("a", "daily 02:00")];
    let mut world = World::adopted("03-01 00:00", &tasks);
    world.failing = vec!["a 03-02 02:00"];
    world.run_until("03-02 12:00");
    world
}

/// Reads pages of one, each starting beyond the last.
fn paged(world: &World, selection: &Selection, newest_first: bool) -> Vec<String> {
    let (mut labels, mut after) = (Vec::new(), None);
    while let [key] = world.core.list(selection, newest_first, after, 1)[..] {
        labels.push(world.label(key).replace(" 02:00", ""));
        after = Some((key.slot.time(), world.core.task(key.task).spec().name.as_str()));
    }
    labels
}

#[test]
fn pages_go_by_time_and_then_by_name() {
    let world = world();
    let all = world.select("a b", When::Any);
    let oldest_first = ["a 03-01", "b 03-01", "a 03-02", "b 03-02", "a 03-03", "b 03-03"];
    assert_eq!(paged(&world, &all, false), oldest_first);
    let ended = Selection { states: vec![Success, Failed], ..all.clone() };
    assert_eq!(paged(&world, &ended, true), ["a 03-02", "a 03-01", "b 03-01"]);
    assert_eq!(paged(&world, &Selection { states: vec![Blocked], ..all }, true), ["b 03-02"]);
}

#[test]
fn counts_include_adopted_successes_in_a_range_of_dates() {
    let world = world();
    let states = BTreeMap::from([(Success, 4), (Failed, 1), (Blocked, 1)]);
    assert_eq!(world.core.count(&world.select("a b", bizdates("02-27", "03-01"))), (states, 0));
}
