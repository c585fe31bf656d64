use rota_core::Command;
use rota_message::Message;

use crate::harness::*;

#[test]
fn the_order_is_priority_then_time_then_name() {
    let tasks = [
        task("lazy", "daily 01:00").priority(100),
        task("z", "daily 03:00"),
        task("y", "daily 03:00"),
        task("zz", "daily 02:00"),
        task("middling", "daily 01:30").priority(2),
    ];
    let mut world = World::published("03-01 00:00", &tasks);
    world.set_source("main", 1);
    world.advance("03-01 04:00");
    assert_eq!(world.waits("y 03-01 03:00"), [Wait::SourceFull(source("main"))]);
    world.drain();
    let order = [
        "zz 03-01 02:00",
        "y 03-01 03:00",
        "z 03-01 03:00",
        "middling 03-01 01:30",
        "lazy 03-01 01:00",
    ];
    assert_eq!(world.started(), order);
}

#[test]
fn only_running_instances_count_toward_concurrency() {
    let mut world = World::published("03-01 00:30", &[task("a", "hourly :00").retry(1, 60)]);
    world.set_source("main", 2);
    world.advance("03-01 06:00");
    world.fail("a 03-01 01:00");
    assert_eq!(world.in_state(Running), ["a 03-01 02:00", "a 03-01 03:00"]);
    world.set_source("main", 1);
    world.succeed("a 03-01 02:00");
    assert_eq!(world.live.len(), 1);
    world.set_source("main", 3);
    assert_eq!(world.live.len(), 3);
}

#[test]
fn backfill_keeps_a_quarter_of_a_contested_source() {
    for (concurrency, share) in [(1, 0), (2, 1), (3, 1), (4, 1), (8, 2), (12, 3)] {
        let mut world =
            World::published("03-01 00:30", &[task("a", "hourly :00"), task("old", "manual")]);
        world.set_source("main", 0);
        world.advance("03-01 23:00");
        world.act(BACKFILL, "old", bizdates("02-01", "02-20"));
        world.set_source("main", concurrency);
        for _ in 0..3 {
            let backfilling = world.live.iter().filter(|key| key.task == world.id("old")).count();
            assert_eq!((backfilling, world.live.len()), (share, concurrency as usize));
            let running = world.in_state(Running);
            world.succeed(running.last().unwrap());
        }
    }
}

#[test]
fn backfill_alone_uses_the_whole_source_and_yields_as_attempts_end() {
    let mut world = World::published("03-01 00:00", &[task("a", "daily 02:00")]);
    world.set_source("main", 4);
    world.act(BACKFILL, "a", bizdates("02-01", "02-20"));
    world.advance("03-01 02:00");
    assert_eq!(world.started().len(), 4);
    world.succeed("a 02-02 02:00");
    assert_eq!(world.started(), ["a 03-01 02:00"]);
}

#[test]
fn a_source_that_is_down_costs_no_attempt_and_slows_no_other() {
    let tasks = [
        task("a", "daily 02:00"),
        task("b", "daily 02:00"),
        task("elsewhere", "daily 03:00").source("other"),
        task("marker", "daily 03:00").without_sql(),
    ];
    let mut world = World::published("03-01 00:00", &tasks);
    world.advance("03-01 02:00");
    world.refuse_connection(world.key("a 03-01 02:00"));
    assert_eq!(world.effects.commands, [Command::Probe(source("main"))]);
    world.refuse_connection(world.key("b 03-01 02:00"));
    assert_eq!(world.effects.commands, []);
    world.run_until("03-01 04:00");
    assert_eq!(world.in_state(Success), ["elsewhere 03-01 03:00", "marker 03-01 03:00"]);
    let why = Wait::SourceDown(source("main"), Message::verbatim("connection refused"));
    assert_eq!(world.waits("a 03-01 02:00"), [why]);
    assert!(!world.instance("a 03-01 02:00").attempted);
    world.reconnect("main");
    assert_eq!(world.in_state(Running), ["a 03-01 02:00", "b 03-01 02:00"]);
}

#[test]
fn a_publish_moves_queued_work_to_its_new_source_and_leaves_running_work() {
    let mut world =
        World::published("03-01 00:30", &[task("a", "hourly :00"), task("b", "daily 02:00")]);
    world.set_source("main", 1);
    world.advance("03-01 02:00");
    world.publish(&[task("a", "hourly :00").source("other")]);
    assert_eq!(world.in_state(Queued), ["b 03-01 02:00"]);
    world.succeed("a 03-01 01:00");
    assert_eq!(world.in_state(Running), ["a 03-01 02:00", "b 03-01 02:00"]);
}
