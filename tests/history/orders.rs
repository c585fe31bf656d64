//! Orders, shops and regions whose rows get edited, and what is built on them.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::world::{World, date, ds, nullable, sorted};

/// Each result table, how many days back its window reaches, and whether that is on `paid`.
pub const RESULTS: [(&str, usize, bool); 8] = [
    ("sales", 0, false),
    ("gmv_3d", 2, false),
    ("buyers_3d", 2, false),
    ("spend", 2, false),
    ("change", 3, false),
    ("wide", 3, false),
    ("gmv_td", usize::MAX, false),
    ("paid_2d", 1, true),
];

#[derive(Clone, Copy)]
pub struct Shape {
    /// The fact has no partition, and so is stored by its one time dimension.
    pub is_plain: bool,
    pub join: &'static str,
}

impl Shape {
    pub fn definitions(self) -> String {
        let (kind, paid, paid_2d) = match self.is_plain {
            true => ("", "", "time: day"),
            false => (
                "kind: incremental, partition: {column: ds, format: yyyyMMdd},",
                ", paid: {column: orders.paid}",
                "time: paid",
            ),
        };
        let edited = "key: [id], changed_at: updated_at, deleted: {column: is_deleted, value: 1}";
        format!(
            "
tasks:
  load: {{}}
tables:
  orders: {{{kind} {edited}, produced_by: load}}
  shops: {{{edited}}}
  regions: {{{edited}}}
models:
  sales:
    fact: orders
    joins:
      s: {{table: shops, via: [orders.shop], type: {}}}
      r: {{table: regions, via: [s.parent]}}
    time: {{day: {{column: orders.ds, format: yyyyMMdd}}{paid}}}
    dimensions: {{area: r.parent}}
    measures: {{amount: orders.amount, buyer: orders.buyer}}
    store: table
indicators:
  gmv: {{model: sales, agg: sum, of: amount}}
  buyers: {{model: sales, agg: count_distinct, of: buyer}}
  gmv_3d: {{atomic: gmv, period: 3d, time: day, by: [area]}}
  buyers_3d: {{atomic: buyers, period: 3d, time: day, by: [area]}}
  gmv_td: {{atomic: gmv, period: td, time: day}}
  paid_2d: {{atomic: gmv, period: 2d, {paid_2d}, by: [area]}}
  spend: {{expr: gmv_3d / buyers_3d}}
  change: {{compare: gmv_3d, back: 1 day, as: diff}}
summaries:
  wide: {{indicators: [gmv_3d, spend, change]}}
",
            self.join
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Order {
    pub day: usize,
    pub paid: Option<usize>,
    pub shop: u8,
    pub buyer: u8,
    pub amount: u32,
    pub is_deleted: bool,
}

/// An order as the model shows it: with its shop, region and area, as far as they are found.
pub type Fact = (u8, Order, [Option<u8>; 3]);

#[derive(Clone, Default)]
pub struct Source {
    pub orders: BTreeMap<u8, Order>,
    /// The parent of each shop, and of each region, that is not deleted.
    pub parents: [BTreeMap<u8, u8>; 2],
}

impl Source {
    pub fn create(world: &mut World) {
        let common = "is_deleted integer, updated_at text";
        let order_columns = "ds text, paid text, shop integer, buyer integer, amount integer";
        world.sql(&format!(
            "CREATE TABLE orders (id integer PRIMARY KEY, {order_columns}, {common})"
        ));
        for table in ["shops", "regions"] {
            world.sql(&format!(
                "CREATE TABLE {table} (id integer PRIMARY KEY, parent integer, {common})"
            ));
        }
    }

    pub fn put_order(&mut self, world: &mut World, id: u8, order: Order, edited_on: usize) {
        crate::trace(format_args!("order {id} is {order:?}"));
        let Order { day, paid, shop, buyer, amount, is_deleted } = order;
        let (ds, paid) = (ds(day), nullable(paid.map(|day| format!("'{}'", date(day)))));
        let values = format!("{id}, '{ds}', {paid}, {shop}, {buyer}, {amount}, {is_deleted}");
        world.sql(&format!(
            "INSERT OR REPLACE INTO orders VALUES ({values}, '{} 12:00:00')",
            date(edited_on)
        ));
        self.orders.insert(id, order);
    }

    /// Adds, moves or deletes a shop or a region.
    pub fn edit_dimension(&mut self, world: &mut World, random: &mut Rng, edited_on: usize) {
        let (level, id, parent, is_deleted) =
            (random.usize(0..2), random.u8(0..3), random.u8(0..3), random.u8(0..5) == 0);
        let (table, at) = (["shops", "regions"][level], date(edited_on));
        let values = format!("{table} VALUES ({id}, {parent}, {is_deleted}, '{at} 12:00:00')");
        crate::trace(&values);
        world.sql(&format!("INSERT OR REPLACE INTO {values}"));
        match is_deleted {
            true => self.parents[level].remove(&id),
            false => self.parents[level].insert(id, parent),
        };
    }

    /// A shop, its region and its area.
    pub fn lineage(&self, shop: u8) -> [Option<u8>; 3] {
        let region = self.parents[0].get(&shop);
        let area = region.and_then(|region| self.parents[1].get(region));
        [region.map(|_| shop), area.and(region).copied(), area.copied()]
    }

    pub fn facts(&self, shape: Shape) -> Vec<Fact> {
        let all = self.orders.iter().map(|(&id, &order)| (id, order, self.lineage(order.shop)));
        all.filter(|(_, order, [shop, ..])| {
            !order.is_deleted && (shape.join == "left" || shop.is_some())
        })
        .collect()
    }

    /// The amount by area of the orders that are `in_window`, worked out with no SQL.
    pub fn sums(&self, shape: Shape, in_window: impl Fn(&Order) -> bool) -> Vec<String> {
        let members = self.parents[0].keys().filter(|_| shape.join == "right");
        let mut sums: BTreeMap<Option<u8>, u32> =
            members.map(|&shop| (self.lineage(shop)[2], 0)).collect();
        for (_, order, [.., area]) in
            self.facts(shape).into_iter().filter(|fact| in_window(&fact.1))
        {
            *sums.entry(area).or_default() += order.amount;
        }
        sorted(sums.into_iter().map(|(area, sum)| format!("{} {sum}", nullable(area))))
    }
}
