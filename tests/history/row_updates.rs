//! Random edits of old rows: every table equals a full rebuild, and no other day is written.

use std::collections::BTreeSet;

use fastrand::Rng;
use rota_core::State;

use crate::driver::Fault;
use crate::orders::{Order, RESULTS, Shape, Source};
use crate::world::{BACKFILL, World, ds};

const DAYS: usize = 7;

struct Play {
    world: World,
    source: Source,
    shape: Shape,
    random: Rng,
}

impl Play {
    fn new(seed: u64) -> Self {
        let shape =
            Shape { is_plain: seed % 4 == 3, join: ["left", "inner", "right"][seed as usize % 3] };
        let mut world = World::new(&shape.definitions());
        Source::create(&mut world);
        let mut play =
            Self { world, source: Source::default(), shape, random: Rng::with_seed(seed) };
        (0..8).for_each(|_| play.source.edit_dimension(&mut play.world, &mut play.random, 0));
        play
    }

    fn order(&mut self, day: usize) -> Order {
        let (random, today) = (&mut self.random, self.world.days);
        let paid = random.bool().then(|| random.usize(0..=today));
        Order {
            day,
            paid,
            shop: random.u8(0..4),
            buyer: random.u8(0..3),
            amount: random.u32(1..99),
            is_deleted: false,
        }
    }

    /// Changes the source as a day of business would. Returns the old days that were loaded again.
    fn trade(&mut self, may_reload: bool) -> Vec<usize> {
        let (today, mut reloaded) = (self.world.days, Vec::new());
        for _ in 0..self.random.usize(0..3) {
            let (id, order) = (self.source.orders.len() as u8, self.order(today));
            self.source.put_order(&mut self.world, id, order, today);
        }
        for _ in 0..self.random.usize(0..3) {
            let Some((&id, &old)) = self.random.choice(&self.source.orders) else { break };
            let (day, mut edited_on) = (self.random.usize(0..=today), today);
            let new = match self.random.u8(0..8) {
                0 => Order { is_deleted: !old.is_deleted, ..old },
                1 => Order { day, ..old },
                2 => old,
                3 => self.order(old.day),
                4 => {
                    let (id, late) = (self.source.orders.len() as u8, self.order(day));
                    self.source.put_order(&mut self.world, id, late, today);
                    continue;
                }
                // A repaired load brings other rows, and no sign that they were edited.
                5 if may_reload && old.day + 3 < today && self.is_settled(id) => {
                    reloaded.push(old.day);
                    edited_on = 0;
                    self.order(old.day)
                }
                _ => {
                    self.source.edit_dimension(&mut self.world, &mut self.random, today);
                    continue;
                }
            };
            self.source.put_order(&mut self.world, id, new, edited_on);
        }
        reloaded
    }

    /// It has no edit that the model has yet to see.
    fn is_settled(&mut self, id: u8) -> bool {
        let today = crate::world::date(self.world.days);
        self.world
            .sql(&format!("SELECT 1 FROM orders WHERE id = {id} AND updated_at >= '{today}'"))
            .is_empty()
    }

    /// Makes some moves in a random order, rerunning what fails. Returns the partitions replaced.
    fn work(&mut self, moves: usize) -> BTreeSet<(String, usize)> {
        let mut replaced = BTreeSet::new();
        for _ in 0..moves {
            let Some((&key, &report)) = self.random.choice(&self.world.live) else { break };
            let (task, day) = self.world.label(key);
            if report.is_none() {
                let step = self.random.usize(0..if task == "sales" { 50 } else { 25 });
                let faults = [Fault::Before(step), Fault::After(step)];
                let ran = self.world.run(key, faults.get(self.random.usize(0..6)).copied());
                assert_eq!(ran.refusal, "");
                replaced.extend(ran.replaced.into_iter().map(|day| (task.clone(), day)));
            } else {
                self.world.end(key);
                if self.world.state(&task, day) == Some(State::Failed) {
                    self.world.act(BACKFILL, &task, day, day);
                }
            }
        }
        replaced
    }

    fn night(&mut self) -> BTreeSet<(String, usize)> {
        self.world.next_day();
        let replaced = self.work(usize::MAX);
        self.check_sums();
        let mut stale = self.world.instances();
        stale.retain(|(task, day)| !self.world.is_fresh(task, *day));
        assert_eq!(stale, [], "after {} days", self.world.days);
        replaced
    }

    /// The partitions whose windows hold a row that is not as it was.
    fn affected(&self, before: &Source, reloaded: &[usize]) -> BTreeSet<(String, usize)> {
        let today = self.world.days - 1;
        let shown = |source: &Source| {
            // The model holds neither an order's own `shop` nor, if it is plain, its `paid`.
            let hide = |order: Order| Order {
                shop: 0,
                paid: order.paid.filter(|_| !self.shape.is_plain),
                ..order
            };
            Vec::from_iter(
                source.facts(self.shape).into_iter().map(|fact| (fact.0, hide(fact.1), fact.2)),
            )
        };
        let (old, new) = (shown(before), shown(&self.source));
        let changed =
            old.iter().chain(&new).filter(|fact| !old.contains(fact) || !new.contains(fact));
        let (mut days, paid): (Vec<usize>, Vec<Option<usize>>) =
            changed.map(|fact| (fact.1.day, fact.1.paid)).unzip();
        let mut paid: Vec<usize> = paid.into_iter().flatten().collect();
        // Each day holds every member of a right join.
        let members = |source: &Source| Vec::from_iter((0..3).map(|shop| source.lineage(shop)));
        let has_other_members =
            self.shape.join == "right" && members(before) != members(&self.source);
        // Any window on `paid` may have rows in a day that was loaded again.
        let everything = if has_other_members { Some(0) } else { reloaded.iter().copied().min() };
        paid.extend(everything.into_iter().flat_map(|first| first..=today));
        days.extend(reloaded.iter().copied().chain((0..today).filter(|_| has_other_members)));
        let mut affected = BTreeSet::new();
        for (task, back, is_on_paid) in RESULTS {
            let changed = if is_on_paid && !self.shape.is_plain { &paid } else { &days };
            let covering =
                changed.iter().flat_map(|&day| day..=day.saturating_add(back).min(today));
            affected.extend(covering.chain([today]).map(|day| (task.to_owned(), day)));
        }
        // A comparison has an earlier window only from the first day with any order.
        let begins = |source: &Source| source.orders.values().map(|order| order.day).min();
        for day in (0..today).filter(|_| begins(before) != begins(&self.source)) {
            affected.extend(["change", "wide"].map(|task| (task.to_owned(), day)));
        }
        affected
    }

    fn check_sums(&mut self) {
        for day in 0..self.world.days {
            let paid =
                |order: &Order| if self.shape.is_plain { Some(order.day) } else { order.paid };
            let by_day =
                self.source.sums(self.shape, |order| order.day <= day && day <= order.day + 2);
            let by_paid = self.source.sums(self.shape, |order| {
                paid(order).is_some_and(|paid_day| paid_day <= day && day <= paid_day + 1)
            });
            for (table, sums) in [("gmv_3d", by_day), ("paid_2d", by_paid)] {
                let found = self
                    .world
                    .sql(&format!("SELECT area, {table} FROM {table} WHERE ds = '{}'", ds(day)));
                assert_eq!(found, sums, "{table} on day {day}");
            }
        }
    }

    /// Builds each table once, from the source as it is now.
    fn check_against_rebuild(&mut self) {
        let mut world = World::new(&self.shape.definitions());
        Source::create(&mut world);
        for (id, order) in self.source.orders.clone() {
            self.source.put_order(&mut world, id, order, 0);
        }
        for (table, parents) in ["shops", "regions"].into_iter().zip(&self.source.parents) {
            for (id, parent) in parents {
                world.sql(&format!("INSERT INTO {table} VALUES ({id}, {parent}, 0, NULL)"));
            }
        }
        (0..DAYS).for_each(|_| world.next_day());
        for task in ["load", "sales"] {
            (0..DAYS).for_each(|day| assert!(world.attempt(task, day, None).is_success));
        }
        world.drain();
        for (table, ..) in RESULTS {
            let all = format!("SELECT * FROM {table}");
            assert_eq!(self.world.sql(&all), world.sql(&all), "{table}");
        }
    }
}

#[test]
fn every_table_equals_a_full_rebuild_and_other_partitions_are_not_written() {
    crate::for_each_seed(18..30, |seed| {
        let mut play = Play::new(seed);
        for day in 0..DAYS {
            let before = play.source.clone();
            let reloaded = play.trade(true);
            reloaded.iter().for_each(|&day| drop(play.world.attempt("load", day, None)));
            let replaced = play.night();
            let affected = play.affected(&before, &reloaded);
            assert!(replaced.is_subset(&affected), "day {day} wrote {:?}", &replaced - &affected);
            assert!(replaced.len() >= RESULTS.len(), "{replaced:?}");
        }
        play.check_against_rebuild();
    });
}

#[test]
fn after_nights_that_overlap_and_random_reruns_one_quiet_night_puts_all_right() {
    crate::for_each_seed(0..6, |seed| {
        let mut play = Play::new(seed);
        for today in 0..DAYS - 1 {
            play.trade(false);
            play.world.next_day();
            for _ in 0..3 {
                let moves = play.random.usize(0..16);
                play.work(moves);
                let task = play
                    .random
                    .choice(["load", "sales", "sales", "gmv_3d", "paid_2d", "spend"])
                    .unwrap();
                let day = play.random.usize(0..=today);
                play.world.act(BACKFILL, task, day, day);
            }
        }
        play.work(usize::MAX);
        play.night();
        play.check_against_rebuild();
    });
}
