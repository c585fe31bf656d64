//! An incremental fact, a full table and a zipper, as a logical model and as its stored twin.

use super::harness::{Warehouse, on_each_setup};
use crate::support::assert_has;

const DEFINITIONS: &str = "
tables:
  line:
    name: ${s}.lines
    kind: incremental
    partition: {column: ds, format: yyyyMMdd}
    deleted: {column: gone, value: 1}
  goods:
    name: ${s}.goods
    kind: full
    partition: {column: ds, format: yyyyMMdd}
    key: [goods_id]
    deleted: {column: retired_at, value: not null}
  shop:
    name: ${s}.shops
    kind: zipper
    key: [shop_id]
    valid: {from: start_dt, to: end_dt, format: yyyy-MM-dd}
models:
  logical: &sales
    fact: line
    joins:
      g: {table: goods, via: [line.goods_id], as_of: fact_date}
      s: {table: shop, via: [g.shop_id], as_of: fact_date}
    time: {day: {column: line.ds, format: yyyyMMdd}}
    dimensions: {city: s.city}
    measures: {amount: line.price * line.quantity, buyer: line.buyer}
  stored: {<<: *sales, store: table, start: 2025-03-10}
  today:
    <<: *sales
    joins:
      g: {table: goods, via: [line.goods_id]}
      s: {table: shop, via: [g.shop_id]}
indicators:
  logical_gmv: {model: logical, agg: sum, of: amount}
  stored_gmv: {model: stored, agg: sum, of: amount}
  today_gmv: {model: today, agg: sum, of: amount}
  buyers: {model: stored, agg: count_distinct, of: buyer}
  mean: {model: logical, agg: avg, of: amount}
  logical_3d: {atomic: logical_gmv, period: 3d, by: [city]}
  stored_3d: {atomic: stored_gmv, period: 3d, by: [city]}
  today_3d: {atomic: today_gmv, period: 3d, by: [city]}
  buyers_3d: {atomic: buyers, period: 3d, by: [city]}
  mean_3d: {atomic: mean, period: 3d, by: [city]}
  stored_2d: {atomic: stored_gmv, period: 2d, by: [city]}
  change: {compare: stored_2d, back: 1 day, as: diff}
";

fn load(w: &Warehouse) {
    // There is no g9, and g3 is retired. The first and last lines are outside every window.
    w.table(
        "lines",
        "goods_id text, buyer text, price decimal(12,2), quantity int, gone int, ds text",
        "g1 | zoe  | 50.00 | 1 | 0    | 20250309
         g1 | ann  | 10.10 | 2 | 0    | 20250310
         g2 | bob  |  5.05 | 1 | 0    | 20250310
         g9 | cat  |  1.00 | 1 | 0    | 20250310
         g1 | dan  | 99.00 | 1 | 1    | 20250310
         g1 | ann  |  0.10 | 3 | 0    | 20250311
         g2 | bob  |  7.00 | 1 | NULL | 20250311
         g3 | NULL |  2.00 | 1 | 0    | 20250311
         g1 | bob  |  4.00 | 1 | 0    | 20250312
         g1 | zoe  | 60.00 | 1 | 0    | 20250313",
    );
    w.table(
        "goods",
        "goods_id text, shop_id text, retired_at text, ds text",
        "g1 | s1 | NULL       | 20250310
         g2 | s2 | NULL       | 20250310
         g1 | s2 | NULL       | 20250311
         g2 | s2 | NULL       | 20250311
         g3 | s1 | 2025-03-11 | 20250311
         g1 | s2 | NULL       | 20250312
         g2 | s1 | NULL       | 20250312",
    );
    w.table(
        "shops",
        "shop_id text, city text, start_dt text, end_dt text",
        "s1 | Oslo | 2025-01-01 | NULL
         s2 | Lyon | 2025-01-01 | 2025-03-12
         s2 | Nice | 2025-03-12 | 2999-12-31",
    );
}

on_each_setup!(each_fact_meets_its_dimensions_as_of_the_date_asked_for);
fn each_fact_meets_its_dimensions_as_of_the_date_asked_for(w: &Warehouse) {
    let (monday, tuesday, wednesday) = ("2025-03-10", "2025-03-11", "2025-03-12");
    load(w);
    w.publish(DEFINITIONS);
    w.backfill("stored", monday, wednesday);
    w.backfill("*_3d", wednesday, wednesday);

    let as_it_was = "Oslo | 20.2 \n Lyon | 12.35 \n Nice | 4 \n NULL | 3";
    assert_eq!(w.results("logical_3d", wednesday), as_it_was);
    assert_eq!(w.results("stored_3d", wednesday), as_it_was);
    assert_eq!(w.results("today_3d", wednesday), "Nice | 24.5 \n Oslo | 12.05 \n NULL | 3");

    // For Lyon, adding up the days would give 3 buyers, and averaging them 4.35.
    assert_eq!(w.results("buyers_3d", wednesday), "Oslo | 1 \n Lyon | 2 \n Nice | 1 \n NULL | 1");
    assert_eq!(
        w.results("mean_3d", wednesday),
        "Oslo | 20.2 \n Lyon | 4.11666666667 \n Nice | 4 \n NULL | 1.5"
    );

    // Tuesday's prior window reaches before the model's start, where the fact has a row.
    assert_has(&w.failure("change", tuesday), "shop/dw/stored --from 2025-03-09 --to 2025-03-09");
    w.backfill("change", wednesday, wednesday);
    assert_eq!(
        w.results("change", wednesday),
        "Oslo | -20.2 \n Lyon | -5.05 \n Nice | 4 \n NULL | -1"
    );
}
