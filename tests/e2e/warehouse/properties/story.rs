//! A few nights of loads and ordinary mistakes, with a check after each event.

use fastrand::Rng;
use serde_json::json;

use super::check::{Check, Demand, Tally};
use super::project::{definitions, order_line, shop_line};
use super::reference::Reference;
use super::shape::{Fact, Shape};
use super::site::Site;
use super::source::Source;
use crate::warehouse::harness::Warehouse;

/// How much a story takes on.
#[derive(Clone, Copy)]
pub struct Size {
    /// The days that are built at once, before the first night.
    pub history: i64,
    pub nights: i64,
    pub indicators: usize,
    /// How many indicators each check but the last asks the explorer about.
    pub explored: usize,
    /// Gaps, failed loads, dirty rows and edits of definitions.
    pub has_mishaps: bool,
}

pub struct Story<'a> {
    pub rng: Rng,
    pub shape: Shape,
    pub source: Source,
    pub site: Site<'a>,
    pub tally: &'a mut Tally,
    /// The last day that has been asked to run.
    pub last: i64,
    /// Whether some days may rightly be stale until they are rerun.
    pub owes_rerun: bool,
    seed: u64,
    size: Size,
    pub events: Vec<String>,
}

impl<'a> Story<'a> {
    pub fn new(seed: u64, size: Size, warehouse: &'a Warehouse, tally: &'a mut Tally) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut shape = Shape::random(seed, &mut rng);
        shape.indicators.truncate(size.indicators);
        let (source, site, events) = (Source::default(), Site::new(warehouse), Vec::new());
        Self { rng, shape, source, site, tally, last: 0, owes_rerun: false, seed, size, events }
    }

    pub fn tell(mut self) {
        self.begin();
        let days = self.size.history..self.size.history + self.size.nights;
        for day in days.clone() {
            self.night(day);
            let is_last = day + 1 == days.end;
            if is_last || self.rng.bool() {
                self.repair();
            }
        }
        self.size.explored = self.size.indicators;
        self.check(Demand::Settled);
    }

    fn begin(&mut self) {
        let first =
            i64::from(self.size.history > 2 && !self.shape.allows_empty && self.rng.u8(..5) == 0);
        for day in 0..self.size.history {
            self.source.move_shops(&self.shape, &mut self.rng, day);
            self.source.add_orders(
                &self.shape,
                &mut self.rng,
                day,
                if day < first { 0 } else { 6 },
            );
        }
        self.write();
        self.site.publish(&self.shape);
        (0..self.size.history).for_each(|day| self.report(day, true));
        self.run(0, self.size.history - 1);
        self.check_runs();
    }

    fn night(&mut self, day: i64) {
        if self.size.has_mishaps && self.rng.u8(..6) == 0 {
            self.edit_definitions();
        }
        if self.rng.u8(..3) > 0 {
            self.change_the_past();
        }
        let is_gap = self.rng.u8(..6) == 0 && self.size.has_mishaps;
        let count = if is_gap { 0 } else { self.rng.usize(3..9) };
        self.note(if count == 0 { "gaps" } else { "loads" }, day);
        self.source.move_shops(&self.shape, &mut self.rng, day);
        self.source.add_orders(&self.shape, &mut self.rng, day, count);
        self.write();
        let mishap = if self.size.has_mishaps { self.rng.u8(..6) } else { u8::MAX };
        if mishap == 0 && self.shape.has_loader {
            return self.fail_load(day);
        }
        if self.shape.has_loader {
            self.report(day, true);
            self.check(Demand::Honest);
        }
        match mishap {
            1 => self.run_over_dirt(day),
            _ => self.run(day, day),
        }
        self.check_runs();
    }

    /// Corrects, deletes or adds rows of an earlier day, and tells Rota if the manual says to.
    fn change_the_past(&mut self) {
        let Self { shape, source, rng, .. } = self;
        let before: Vec<i64> = source.orders.iter().map(|order| order.arrived).collect();
        let (what, day) = match rng.u8(..7) {
            0..2 => ("corrections", source.correct(shape, rng)),
            2..4 => ("deletes", source.delete(rng)),
            4 => ("repeated loads", Some(rng.i64(0..=self.last))),
            _ => {
                let day = rng.i64(before[0]..=self.last);
                source.add_orders(shape, rng, day, 2);
                ("additions", Some(day))
            }
        };
        let Some(day) = day else { return };
        self.note(what, day);
        let is_watched = !before.contains(&day) || before.iter().max() == Some(&day);
        let is_noticed = self.shape.fact == Fact::Plain
            || self.shape.has_changed_at
            || (!self.shape.has_loader && is_watched && what != "corrections");
        if is_noticed && what != "repeated loads" {
            return;
        }
        self.write();
        self.owes_rerun = true;
        if !self.shape.has_loader {
            self.run(day, day);
        } else if self.source.loads[&day] {
            self.report(day, true);
        }
        self.check(Demand::Honest);
    }

    /// Loads again what failed, and reruns what is stale. Nothing may then be left wrong.
    fn repair(&mut self) {
        if !self.owes_rerun {
            return;
        }
        let failed_loads = self.failed_loads();
        for &day in &failed_loads {
            self.report(day, true);
            self.check(Demand::Honest);
        }
        // A run has no edge to the load of its early rows, so it fails where others wait.
        if !failed_loads.is_empty() {
            self.site.act(&self.shape, "rerun", 0, self.last, json!({ "states": ["failed"] }));
        }
        self.note("repairs", self.last);
        self.site.act(&self.shape, "rerun", 0, self.last, json!({ "stale": true }));
        self.owes_rerun = false;
        self.check_runs();
    }

    fn failed_loads(&self) -> Vec<i64> {
        self.source.loads.iter().filter(|load| !load.1).map(|load| *load.0).collect()
    }

    pub fn note(&mut self, what: &str, day: i64) {
        self.tally.add(what, 1);
        self.events.push(format!("{what}: day {day}"));
    }

    pub fn write(&mut self) {
        self.site.fill("orders", self.source.orders.iter().map(order_line).collect());
        self.site.fill("shops", self.source.shops.iter().map(shop_line).collect());
    }

    pub fn report(&mut self, day: i64, is_success: bool) {
        if self.shape.has_loader {
            self.events.push(format!("report of day {day}, success: {is_success}"));
            self.source.loads.insert(day, is_success);
            self.source.has_latest_load_failed = !is_success;
            self.site.report(day, is_success);
        }
    }

    pub fn run(&mut self, from: i64, to: i64) {
        self.events.push(format!("run of days {from} to {to}"));
        self.last = self.last.max(to);
        self.site.act(&self.shape, "backfill", from, to, json!({}));
    }

    /// Clean data gives no run a reason to fail.
    pub fn check_runs(&mut self) {
        if self.failed_loads().is_empty() {
            assert_eq!(self.site.instances("failed"), [""; 0], "runs failed on clean data");
        }
        self.check(if self.owes_rerun { Demand::Honest } else { Demand::Settled });
    }

    pub fn check(&mut self, demand: Demand) {
        self.events.push(format!("  check: {demand:?}"));
        self.tally.add(&format!("checks {demand:?}"), 1);
        let reference = Reference { shape: &self.shape, source: &self.source };
        let (warehouse, last, tally) = (self.site.warehouse, self.last, &mut *self.tally);
        // The events do not depend on what is asked.
        let rng = &mut Rng::with_seed(self.seed * 1000 + self.events.len() as u64);
        Check { warehouse, reference, demand, last, tally }.all(rng, self.size.explored);
    }
}

impl Drop for Story<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let Shape { fact, join, has_changed_at, has_loader, allows_empty, .. } = self.shape;
            eprintln!("{}", definitions(&self.shape));
            self.site.print();
            eprintln!("{}", self.events.join("\n"));
            eprintln!(
                "ROTA_SEEDS={}: {fact:?}, join: {join:?}, changed_at: {has_changed_at}, \
                 loader: {has_loader}, allow_empty: {allows_empty}",
                self.seed
            );
        }
    }
}
