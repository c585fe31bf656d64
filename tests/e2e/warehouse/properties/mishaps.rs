//! The events after which results must be flagged, or runs must fail.

use super::check::Demand;
use super::project::{order_line, partition, shop_line};
use super::shape::{Fact, Join, Period, date, pick};
use super::source::Order;
use super::story::Story;
use super::views::{Question, View};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Dirt {
    MisspeltDay,
    OrderTwice,
    ShopTwice,
}

impl Story<'_> {
    pub fn edit_definitions(&mut self) {
        let what = self.shape.edit(&mut self.rng);
        self.note("edits of definitions", self.last);
        self.events.push(format!("  of {what}"));
        self.site.publish(&self.shape);
        self.owes_rerun = true;
        self.check(Demand::Honest);
    }

    /// The load has written its rows and fails, perhaps after a first one that was built on.
    pub fn fail_load(&mut self, day: i64) {
        self.note("failed loads", day);
        if self.rng.bool() {
            self.report(day, true);
            self.run(day, day);
            self.source.add_orders(&self.shape, &mut self.rng, day, 2);
            self.write();
        }
        self.report(day, false);
        self.owes_rerun = true;
        self.check(Demand::Honest);
        if self.last < day {
            self.run(day, day);
            self.check(Demand::Honest);
        }
    }

    /// Runs a day over a bad row, perhaps after a good run, and again once the row is gone.
    pub fn run_over_dirt(&mut self, day: i64) {
        if self.source.loads.values().any(|is_success| !is_success) {
            // The runs would be blocked, and never meet the row.
            return self.run(day, day);
        }
        let mut dirts = vec![Dirt::MisspeltDay];
        dirts.extend(self.shape.has_key.then_some(Dirt::OrderTwice));
        dirts.extend((self.shape.join != Join::None).then_some(Dirt::ShopTwice));
        let dirt = pick(&mut self.rng, &dirts);
        // Each indicator reads this row, so each has to mind the dirt.
        self.source.add_orders(&self.shape, &mut self.rng, day, 1);
        let order = self.source.orders.last_mut().unwrap();
        (order.time, order.shop) = (Some(day), Some(0));
        let order = order.clone();
        self.write();
        self.report(day, true);
        // With no loader, only a run that gets through its look at the table learns of tonight's rows.
        let is_blind =
            !self.shape.has_loader && (dirt == Dirt::MisspeltDay || self.shape.has_changed_at);
        if self.rng.bool() || is_blind {
            self.run(day, day);
        }

        self.note("dirty rows", day);
        self.events.push(format!("  {dirt:?}"));
        let tables = self.tables_that_meet(dirt);
        let rows =
            |story: &Self| Vec::from_iter(tables.iter().map(|table| story.site.rows(&table.2)));
        let before = rows(self);
        self.soil(dirt, &order);
        self.report(day, true);
        self.run(day, day);
        assert_ne!(self.site.instances("failed"), [""; 0], "truth: no run failed");
        for &(model, name, ref table) in &tables {
            let state = self.site.warehouse.instance(table, &date(day).to_string())["state"].take();
            assert_ne!(state, "success", "truth: {table} ran over {dirt:?}");
            let is_by_city = self.shape.leaves(name)[0].is_by_city;
            let question = Question { model, name, is_by_city, last: day };
            let answer = question.ask(&self.site.warehouse.api(), View::Results).unwrap();
            let status = &*answer.values().last().unwrap().status;
            assert!(matches!(status, "stale" | "missing"), "truth: {table} failed and is {status}");
        }
        assert_eq!(rows(self), before, "truth: a run that failed has changed rows");
        self.tally.add("tables kept by a failed run", tables.len());
        self.check(Demand::Dirty);

        self.write();
        self.report(day, true);
        self.run(day, day);
        self.owes_rerun = true;
    }

    /// The model, the indicator and the table of each. A join or a time that is not used is not checked.
    fn tables_that_meet(&self, dirt: Dirt) -> Vec<(&'static str, &'static str, String)> {
        let meets = |name: &&str| match (dirt, self.shape.leaves(name)[0]) {
            (Dirt::ShopTwice, derived) => derived.is_by_city,
            (Dirt::MisspeltDay, derived) => {
                derived.period != Period::None || self.shape.fact == Fact::ByPartition
            }
            (Dirt::OrderTwice, _) => true,
        };
        let names = self.shape.indicators.iter().map(|indicator| indicator.0).filter(meets);
        let twins = |name| {
            self.shape.models().iter().map(move |&model| (model, name, format!("{model}_{name}")))
        };
        names.flat_map(twins).collect()
    }

    fn soil(&mut self, dirt: Dirt, order: &Order) {
        let day = order.arrived;
        let mut orders: Vec<String> = self.source.orders.iter().map(order_line).collect();
        let mut shops: Vec<String> = self.source.shops.iter().map(shop_line).collect();
        match dirt {
            Dirt::OrderTwice => orders.push(order_line(order)),
            Dirt::MisspeltDay => {
                let (right, wrong) = match self.shape.fact {
                    Fact::ByPartition => (partition(day), date(day).to_string()),
                    _ => (date(day).to_string(), date(day).format("%Y/%m/%d").to_string()),
                };
                *orders.last_mut().unwrap() = order_line(order).replace(&right, &wrong);
            }
            Dirt::ShopTwice => {
                let mut rows =
                    self.source.shops.iter().filter(|shop| shop.id == 0 && shop.day <= day);
                shops.push(shop_line(rows.next_back().unwrap()));
            }
        }
        self.site.fill("orders", orders);
        self.site.fill("shops", shops);
    }
}
