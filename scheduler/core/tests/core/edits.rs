use crate::harness::*;

/// Returns a task that was published just before 3 March and has run until `now`.
fn running(when: &str, now: &str) -> World {
    let mut world = World::published("03-02 23:59", &[task("a", when)]);
    world.run_until(now);
    world
}

#[test]
fn a_new_time_moves_todays_instance_if_it_has_not_started() {
    let mut world = running("daily 12:00", "03-03 10:00");
    let old = world.key("a 03-04 12:00");
    world.publish(&[task("a", "daily 15:00")]);
    assert_eq!(world.slots("a"), ["03-03 15:00", "03-04 15:00"]);
    assert_eq!(world.core.state(old), None);
    world.publish(&[task("a", "daily 08:00")]);
    assert_eq!(world.slots("a"), ["03-03 08:00", "03-04 08:00"]);
    assert_eq!(world.started(), ["a 03-03 08:00"]);
}

#[test]
fn a_new_time_adds_no_instance_once_todays_has_started() {
    let after_start: [fn(&mut World); 3] =
        [|_| {}, |world| world.succeed("a 03-03 02:00"), |world| world.fail("a 03-03 02:00")];
    for then in after_start {
        let mut world = running("daily 02:00", "03-03 01:00");
        world.advance("03-03 10:00");
        then(&mut world);
        world.publish(&[task("a", "daily 15:00")]);
        assert_eq!(world.slots("a"), ["03-03 02:00", "03-04 15:00"]);
    }
}

#[test]
fn a_new_time_on_the_first_day_keeps_adopted_history_whole() {
    for when in ["daily 11:00", "daily 20:00"] {
        let mut world = World::adopted("03-03 10:00", &[task("a", "daily 15:00")]);
        assert_eq!(world.publish(&[task("a", when), task("b", "mon 23:00").on("a")]), []);
        world.run_until("03-08 23:00");
        assert_eq!(world.state("b 03-08 23:00"), Success);
    }
}

#[test]
fn any_other_edit_starts_at_the_next_midnight() {
    for (old, new, slots) in [
        ("daily 15:00", "every 12 hours", &["03-03 15:00", "03-04 00:00", "03-04 12:00"][..]),
        ("every 12 hours", "daily 15:00", &["03-03 00:00", "03-03 12:00", "03-04 15:00"]),
        ("daily 15:00", "mon 15:00", &["03-03 15:00"]),
        ("mon 15:00", "daily 15:00", &["03-04 15:00"]),
        ("daily 15:00", "manual", &["03-03 15:00"]),
        ("manual", "daily 15:00", &["03-04 15:00"]),
        ("cron 0 9,15 3,4 * *", "cron 5 9,15 3 * *", &["03-03 09:00", "03-03 15:00"]),
    ] {
        let mut world = running(old, "03-03 10:00");
        world.publish(&[task("a", new)]);
        world.restart("03-03 11:00");
        assert_eq!(world.slots("a"), slots, "{old} to {new}");
    }
}

#[test]
fn the_second_of_two_edits_in_a_day_wins() {
    let mut world = running("daily 15:00", "03-03 10:00");
    world.publish(&[task("a", "hourly :00")]);
    world.publish(&[task("a", "daily 16:00")]);
    assert_eq!(world.slots("a"), ["03-03 16:00", "03-04 16:00"]);
    world.run_until("03-03 17:00");
    world.publish(&[task("a", "hourly :00")]);
    world.publish(&[task("a", "daily 18:00")]);
    assert_eq!(world.slots("a"), ["03-03 16:00", "03-04 18:00"]);
}

#[test]
fn the_first_new_slot_follows_the_last_old_one() {
    let reader = |when| task("a", when).on("up").mode(SelfSuccess);
    let mut world =
        World::adopted("03-03 10:00", &[task("up", "daily 01:00"), reader("mon 02:00")]);
    world.publish(&[reader("daily 02:00")]);
    let needs = ["up 03-02 01:00 to 03-04 01:00 (3 slots)", "a 03-01 02:00"];
    assert_eq!(world.needs("a 03-04 02:00"), needs);
}

#[test]
fn readers_follow_an_edit_of_their_upstream() {
    let tasks = [task("up", "daily 15:00"), task("a", "daily 02:00").on("up")];
    let mut world = World::published("03-03 00:00", &tasks);
    world.run_until("03-03 10:00");
    world.publish(&[task("up", "daily 09:00")]);
    world.drain();
    assert_eq!(world.started(), ["up 03-03 09:00", "a 03-03 02:00"]);
    world.publish(&[task("up", "hourly :00")]);
    assert_eq!(world.needs("a 03-04 02:00"), ["up 03-04 00:00 to 03-04 02:00 (3 slots)"]);
}

#[test]
fn a_whole_business_date_is_read_from_an_upstream_that_turned_finer_during_it() {
    let tasks =
        [task("up", "daily 20:00"), task("a", "daily 23:00").zone("Asia/Shanghai").on("up")];
    let mut world = World::adopted("03-03 10:00", &tasks);
    world.publish(&[task("up", "hourly :00")]);
    assert_eq!(world.needs("a 03-05 15:00"), ["up 03-04 00:00 to 03-05 15:00 (40 slots)"]);
}

#[test]
fn past_days_keep_their_schedule_and_days_before_publication_take_the_current_one() {
    let mut world = running("daily 02:00", "03-04 10:00");
    world.publish(&[task("a", "daily 05:00")]);
    world.act(BACKFILL, "a", bizdates("02-28", "03-03"));
    let slots = ["03-01 05:00", "03-02 02:00", "03-03 02:00", "03-04 02:00", "03-05 05:00"];
    assert_eq!(world.slots("a"), slots);
    // A day that has an instance is never given another.
    world.publish(&[task("a", "daily 07:00")]);
    assert_eq!(world.act(BACKFILL, "a", bizdates("02-28", "02-28")), [Effect::RunAgain]);
}

#[test]
fn a_zone_edit_runs_each_business_date_once() {
    for (when, zone, slots) in [
        ("daily 02:00", "Asia/Shanghai", ["03-03 02:00", "03-03 18:00", "03-04 18:00"]),
        ("daily 02:00", "America/New_York", ["03-03 02:00", "03-04 07:00", "03-05 07:00"]),
        ("daily 20:00", "Pacific/Kiritimati", ["03-03 20:00", "03-04 06:00", "03-05 06:00"]),
    ] {
        let mut world = running(when, "03-03 10:00");
        world.publish(&[task("a", when).zone(zone)]);
        world.run_until("03-04 09:00");
        assert_eq!(world.slots("a"), slots, "{zone}");
        let dates: Vec<_> = world.store.rows().map(|(key, _)| key.slot.bizdate()).collect();
        assert_eq!(dates, ["03-02", "03-03", "03-04"].map(date));
    }
}

#[test]
fn business_dates_stay_in_order_when_the_new_zone_would_overtake_the_old() {
    let mut world = running("daily 23:00", "03-03 10:00");
    world.publish(&[task("a", "daily 02:00").zone("Asia/Shanghai")]);
    assert_eq!(world.slots("a"), ["03-03 23:00", "03-03 23:01"]);
}

#[test]
fn a_zone_edit_gives_an_hourly_task_no_instant_twice() {
    // Tomorrow began eight hours earlier in Shanghai, and begins five later in New York.
    for (zone, next, count) in
        [("Asia/Shanghai", "03-04 00:00", 24 + 16), ("America/New_York", "03-04 05:00", 24 + 24)]
    {
        let mut world = running("hourly :00", "03-03 10:00");
        world.publish(&[task("a", "hourly :00").zone(zone)]);
        let slots = world.slots("a");
        assert_eq!(slots[23..25], ["03-03 23:00", next]);
        assert_eq!(slots.len(), count);
    }
}

#[test]
fn an_instant_that_changes_its_business_date_is_removed_before_it_is_added() {
    let mut world = running("hourly :00", "03-03 10:00");
    world.act(BACKFILL, "a", bizdates("03-04", "03-04"));
    world.publish(&[task("a", "hourly :00").zone("America/New_York")]);
    assert_eq!(world.slots("a").len(), 3 * 24);
    assert_eq!(world.key("a 03-05 02:00").slot.bizdate(), date("03-03"));
}

#[test]
fn freezes_carry_over() {
    for (old, frozen, new, heirs) in [
        ("daily 15:00", "a 03-03 15:00", "daily 09:00", &["a 03-03 09:00"][..]),
        ("daily 15:00", "a 03-04 15:00", "every 12 hours", &["a 03-04 00:00", "a 03-04 12:00"]),
        ("hourly :00", "a 03-04 05:00", "hourly :10", &["a 03-04 05:10"]),
        ("hourly :00", "a 03-04 05:00", "daily 02:00", &["a 03-04 02:00"]),
    ] {
        let mut world = running(old, "03-03 10:00");
        world.act_on(Action::Freeze, frozen);
        world.publish(&[task("a", new)]);
        assert_eq!(world.in_state(Frozen), heirs, "{old} to {new}");
    }
}

#[test]
fn a_decision_on_one_distant_slot_does_not_spread_to_its_whole_day() {
    let mut world = running("hourly :00", "03-03 10:00");
    world.act_on(Action::MarkSuccess, "a 03-08 05:00");
    world.publish(&[task("a", "hourly :10")]);
    world.run_until("03-07 23:30");
    assert_eq!(world.state("a 03-08 12:10"), Waiting);
}

#[test]
fn a_nearer_end_withdraws_slots_and_a_later_one_does_not_catch_up() {
    let mut world = running("daily 02:00", "03-03 10:00");
    world.publish(&[task("a", "daily 02:00").end("03-02")]);
    assert_eq!(world.slots("a"), ["03-03 02:00"]);
    world.run_until("03-06 01:00");
    world.publish(&[task("a", "daily 02:00")]);
    assert_eq!(world.slots("a"), ["03-03 02:00", "03-06 02:00", "03-07 02:00"]);
}

#[test]
fn nothing_starts_again_beyond_the_end() {
    let spec = task("a", "daily 02:00").retry(3, 1);
    let mut world = World::published("03-03 00:00", std::slice::from_ref(&spec));
    world.advance("03-04 02:00");
    world.fail("a 03-03 02:00");
    world.publish(&[spec.end("03-01")]);
    world.fail("a 03-04 02:00");
    assert_eq!(world.in_state(Cancelled), ["a 03-03 02:00", "a 03-04 02:00"]);
    assert_eq!(world.act(RERUN, "a", When::Any), []);
}

#[test]
fn a_removed_task_stops_and_comes_back_with_its_history() {
    for (when, slots) in [
        ("daily 02:00", ["03-03 02:00", "03-07 02:00"]),
        ("daily 05:00", ["03-03 02:00", "03-07 05:00"]),
    ] {
        let mut world = running("daily 02:00", "03-03 10:00");
        world.apply(&removal(&["a"])).unwrap();
        world.restart("03-06 10:00");
        assert_eq!(world.slots("a"), ["03-03 02:00"]);
        assert_eq!(world.act(BACKFILL, "a", bizdates("03-01", "03-04")), []);
        world.publish(&[task("a", when)]);
        assert_eq!(world.slots("a"), slots);
        assert_eq!(world.state("a 03-03 02:00"), Success);
    }
}

#[test]
fn new_edges_apply_to_instances_that_have_not_started() {
    let mut world =
        World::published("03-03 00:00", &[task("up", "daily 09:00"), task("a", "daily 02:00")]);
    world.publish(&[task("a", "daily 02:00").on("up")]);
    world.advance("03-03 03:00");
    assert_eq!(world.started(), NOTHING);
    world.publish(&[task("a", "daily 02:00")]);
    assert_eq!(world.started(), ["a 03-03 02:00"]);
}
