//! The source rows, and the ways in which they change.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::shape::{Fact, Join, Shape, pick};

const CITIES: [Option<&str>; 4] = [Some("Oslo"), Some("Rome"), Some("杭州"), None];
const SHOPS: i64 = 4;

#[derive(Debug, Clone)]
pub struct Order {
    pub id: i64,
    /// The day on which it arrived, which is its partition if the table has any.
    pub arrived: i64,
    pub time: Option<i64>,
    pub shop: Option<i64>,
    pub city: Option<&'static str>,
    pub kind: Option<i64>,
    pub cents: Option<i64>,
    pub version: i64,
}

#[derive(Debug, Clone)]
pub struct Shop {
    pub id: i64,
    pub city: Option<&'static str>,
    /// Its partition, or its first day in a zipper.
    pub day: i64,
    /// Its first day out of a zipper.
    pub end: Option<i64>,
}

#[derive(Debug, Default)]
pub struct Source {
    /// The first is never changed, and none is earlier, so the data keeps its first day.
    pub orders: Vec<Order>,
    pub shops: Vec<Shop>,
    /// Whether the latest report of each day's load was a success.
    pub loads: BTreeMap<i64, bool>,
    /// A plain table is as its latest load left it, whichever day that had.
    pub has_latest_load_failed: bool,
    counter: i64,
}

fn or_null<T>(rng: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..8) > 0).then(|| value(rng))
}

impl Source {
    fn order(&mut self, shape: &Shape, rng: &mut Rng, arrived: i64) -> Order {
        self.counter += 1;
        let time = match self.orders.first() {
            Some(first) if shape.fact != Fact::ByPartition => {
                let time = (arrived - pick(rng, &[0, 0, 0, 0, 1, 1, 2, 4, -1])).max(first.arrived);
                // A plain fact that is stored by its days has no place for a row without one.
                let needs_time = shape.has_changed_at && shape.fact == Fact::Plain;
                or_null(rng, |_| time).or(needs_time.then_some(time))
            }
            _ => Some(arrived),
        };
        Order {
            id: self.counter,
            arrived,
            time,
            // One of these is in no table of shops.
            shop: or_null(rng, |rng| rng.i64(0..=SHOPS)),
            city: pick(rng, &CITIES),
            kind: or_null(rng, |rng| rng.i64(0..3)),
            cents: or_null(rng, |rng| rng.i64(-500..5000)),
            version: self.counter,
        }
    }

    pub fn add_orders(&mut self, shape: &Shape, rng: &mut Rng, day: i64, count: usize) {
        for _ in 0..count {
            let order = self.order(shape, rng, day);
            self.orders.push(order);
        }
    }

    /// Gives one row other values, and perhaps another time. Returns its partition.
    pub fn correct(&mut self, shape: &Shape, rng: &mut Rng) -> Option<i64> {
        let at = rng.choice(1..self.orders.len())?;
        let Order { id, arrived, .. } = self.orders[at];
        self.orders[at] = Order { id, ..self.order(shape, rng, arrived) };
        Some(arrived)
    }

    /// Deletes one row for good, or all that came with it. Returns their partition.
    pub fn delete(&mut self, rng: &mut Rng) -> Option<i64> {
        let Order { id, arrived, .. } = self.orders[rng.choice(1..self.orders.len())?];
        let is_whole = arrived != self.orders[0].arrived && rng.u8(..3) == 0;
        self.orders
            .retain(|order| if is_whole { order.arrived != arrived } else { order.id != id });
        Some(arrived)
    }

    /// A plain table stays as it is, since results over it are as of their run.
    pub fn move_shops(&mut self, shape: &Shape, rng: &mut Rng, day: i64) {
        let shop = |rng: &mut Rng, id, day| Shop { id, city: pick(rng, &CITIES), day, end: None };
        match shape.join {
            Join::Plain | Join::Zipper if day == 0 => {
                self.shops.extend((0..SHOPS).map(|id| shop(rng, id, 0)));
            }
            Join::None | Join::Plain => {}
            Join::Zipper => {
                let id = rng.i64(0..SHOPS);
                let open = self.shops.iter_mut().find(|shop| shop.id == id && shop.end.is_none());
                open.unwrap().end = Some(day);
                self.shops.push(shop(rng, id, day));
            }
            // An early row needs tomorrow's snapshot, without which a run rightly fails.
            Join::Full => {
                for day in if day == 0 { 0 } else { day + 1 }..=day + 1 {
                    self.shops.extend((0..SHOPS - rng.i64(0..2)).map(|id| shop(rng, id, day)));
                }
            }
            // A day without a new shop would count as not loaded.
            Join::Incremental => {
                let id = self.shops.len() as i64;
                let count = if day == 0 { 2 } else { 1 };
                self.shops.extend((id..id + count).map(|id| shop(rng, id, day)));
            }
        }
    }
}
