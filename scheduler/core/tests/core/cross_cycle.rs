use rota_core::CrossCycle;

use crate::harness::*;

#[test]
fn worked_previous_cycles() {
    for (upstream, downstream, at, expected) in [
        ("daily 02:00", "daily 03:00", "03-03 02:00", "03-02 03:00"),
        ("daily 03:00", "daily 02:00", "03-03 03:00", "03-02 02:00"),
        ("daily 02:00", "hourly :00", "03-03 02:00", "03-02 23:00"),
        ("daily 02:00", "mon 03:00", "03-08 02:00", "03-01 03:00"),
        ("daily 02:00", "mon 03:00", "03-10 02:00", "03-08 03:00"),
        ("mon 02:00", "daily 03:00", "03-08 02:00", "03-07 03:00"),
        ("hourly :00", "daily 02:30", "03-03 02:00", "03-02 02:30"),
        ("hourly :00", "daily 02:30", "03-03 03:00", "03-03 02:30"),
    ] {
        for mode in [DownstreamSuccess, DownstreamFinished] {
            let tasks = [task("a", upstream).mode(mode), task("b", downstream).on("a")];
            let world = World::adopted("03-12 00:00", &tasks);
            assert_eq!(
                world.needs(&format!("a {at}")),
                [format!("b {expected}")],
                "{upstream}, {at}"
            );
        }
    }
}

#[test]
fn a_reader_of_old_slots_only_is_not_previous_while_it_lies_ahead() {
    let tasks = [
        task("a", "daily 02:00").mode(DownstreamSuccess),
        task("b", "daily 03:00").on("a window=cm"),
    ];
    assert_eq!(World::adopted("03-20 00:00", &tasks).needs("a 03-10 02:00"), ["b 03-09 03:00"]);
}

#[test]
fn back_edges_and_manual_or_ended_downstreams_do_not_count() {
    let tasks = [
        task("a", "daily 02:00").mode(DownstreamSuccess),
        task("back", "daily 03:00").on("a back=1"),
        task("manual", "manual").on("a"),
        task("ended", "daily 03:00").on("a").end("03-01"),
        task("b", "daily 03:00").on("a"),
        task("erp/x/c", "daily 04:00").on("a"),
    ];
    let world = World::adopted("03-10 00:00", &tasks);
    assert_eq!(world.needs("a 03-05 02:00"), ["b 03-04 03:00", "c 03-04 04:00"]);
}

fn chain(mode: CrossCycle) -> World {
    let tasks = [task("a", "daily 02:00").mode(mode), task("b", "daily 03:00").on("a")];
    World::published("03-01 00:00", &tasks)
}

#[test]
fn what_each_mode_makes_of_the_previous_cycle() {
    for (mode, own_runs, own_failed, downstream_runs, downstream_failed) in [
        (CrossCycle::None, Running, Running, Running, Running),
        (SelfSuccess, Waiting, Blocked, Running, Running),
        (SelfFinished, Waiting, Running, Running, Running),
        (DownstreamSuccess, Waiting, Blocked, Waiting, Blocked),
        (DownstreamFinished, Waiting, Running, Waiting, Running),
    ] {
        let mut world = chain(mode);
        world.advance("03-02 02:00");
        assert_eq!(world.state("a 03-01 02:00"), Running, "the first always starts: {mode}");
        assert_eq!(world.state("a 03-02 02:00"), own_runs, "{mode}");
        world.fail("a 03-01 02:00");
        assert_eq!(world.state("a 03-02 02:00"), own_failed, "{mode}");

        let mut world = chain(mode);
        world.run_until("03-01 02:30");
        world.advance("03-02 02:00");
        assert_eq!(world.state("a 03-02 02:00"), downstream_runs, "{mode}");
        world.fail("b 03-01 03:00");
        assert_eq!(world.state("a 03-02 02:00"), downstream_failed, "{mode}");
        world.act_on(Action::MarkSuccess, "b 03-01 03:00");
        assert_eq!(world.state("a 03-02 02:00"), Running, "{mode}");
    }
}

#[test]
fn frozen_and_cancelled_are_finished_and_retrying_is_not() {
    for action in [Action::Freeze, Action::Kill] {
        let spec = task("a", "daily 02:00").mode(SelfFinished).retry(1, 60);
        let mut world = World::published("03-01 00:00", &[spec]);
        world.advance("03-02 02:00");
        world.fail("a 03-01 02:00");
        assert_eq!(world.state("a 03-02 02:00"), Waiting);
        world.act_on(action, "a 03-01 02:00");
        assert_eq!(world.state("a 03-02 02:00"), Running);
    }
}

#[test]
fn the_latest_earlier_instance_may_lie_across_a_gap() {
    let mut world = World::published("03-10 00:00", &[task("a", "daily 02:00").mode(SelfSuccess)]);
    world.act_on(BACKFILL, "a 03-02 02:00");
    world.fail("a 03-02 02:00");
    assert_eq!(world.needs("a 03-10 02:00"), ["a 03-02 02:00"]);
    assert_eq!(world.state("a 03-10 02:00"), Blocked);
}

#[test]
fn self_modes_never_overlap_whatever_is_rerun() {
    for mode in [SelfSuccess, SelfFinished] {
        let mut world = World::adopted("03-10 00:00", &[task("a", "daily 02:00").mode(mode)]);
        world.advance("03-10 02:00");
        world.act_on(RERUN, "a 03-02 02:00");
        world.act_on(BACKFILL, "a 03-05 02:00");
        let running = world.key("a 03-10 02:00").slot;
        assert_eq!(world.waits("a 03-02 02:00"), [Wait::Overlap(running)]);
        world.restart("03-10 02:05");
        world.succeed("a 03-10 02:00");
        assert_eq!(world.live.len(), 1);
        world.drain();
        // The backfill goes first, since it has none of its share of the source.
        assert_eq!(world.started(), ["a 03-10 02:00", "a 03-05 02:00", "a 03-02 02:00"]);
    }
}
