//! Sources from which a day cannot be restated.

use crate::orders::{Order, Shape, Source};
use crate::world::{World, ds};

fn definitions() -> String {
    Shape { is_plain: false, join: "left" }.definitions()
}

fn world() -> World {
    let mut world = World::new(&definitions());
    Source::create(&mut world);
    world
}

#[test]
fn a_day_that_the_source_has_dropped_is_not_emptied_by_an_edit_or_by_staleness() {
    let (mut world, mut source) = (world(), Source::default());
    let order = Order { day: 0, paid: None, shop: 7, buyer: 1, amount: 10, is_deleted: false };
    world.sql("INSERT INTO shops VALUES (7, 7, 0, '2027-02-26')");
    for day in 0..3 {
        source.put_order(&mut world, day as u8, Order { day, ..order }, day);
        world.next_day();
        world.drain();
    }
    world.sql("DELETE FROM orders WHERE id < 2");
    assert!(world.attempt("sales", 2, None).refusal.contains("declare how many it keeps"));
    world.republish(&definitions().replace("produced_by", "retention: 1, produced_by"));
    world.sql("UPDATE shops SET is_deleted = 1, updated_at = '2027-03-01' WHERE id = 7");
    world.attempt("load", 1, None);
    let ran = world.attempt("sales", 2, None);
    assert_eq!(
        world.sql("SELECT ds, amount FROM sales"),
        ["20270226 10", "20270227 10", "20270228 10"]
    );
    assert!(ran.notes.contains("Not restating 2027-02-27"), "{}", ran.notes);
    assert!(!world.is_fresh("sales", 1));
}

#[test]
fn a_row_that_moves_out_of_a_dropped_day_is_never_counted_twice() {
    let (mut world, mut source) = (world(), Source::default());
    let order = Order { day: 0, paid: None, shop: 7, buyer: 1, amount: 10, is_deleted: false };
    world.sql("INSERT INTO shops VALUES (7, 7, 0, '2027-02-26')");
    source.put_order(&mut world, 1, order, 0);
    source.put_order(&mut world, 2, order, 0);
    for _ in 0..2 {
        world.next_day();
        world.drain();
    }
    world.sql("DELETE FROM orders");
    world.republish(&definitions().replace("produced_by", "retention: 1, produced_by"));
    source.put_order(&mut world, 2, Order { day: 1, ..order }, 1);
    let ran = world.attempt("sales", 1, None);
    assert!(
        ran.refusal.contains("id = 2 of orders has moved out of 2027-02-26"),
        "{}",
        ran.refusal
    );
    assert_eq!(world.sql("SELECT ds, sum(amount) FROM sales GROUP BY ds"), ["20270226 20"]);
}

#[test]
fn a_key_that_an_edit_doubles_or_lacks_fails_before_any_write() {
    let mut world = world();
    world.sql("DROP TABLE orders");
    world.sql("CREATE TABLE orders (id, ds, paid, shop, buyer, amount, is_deleted, updated_at)");
    let insert = |id: &str, day| {
        format!("INSERT INTO orders VALUES ({id}, '{}', NULL, 1, 1, 5, 0, '2027-02-27')", ds(day))
    };
    world.sql(&insert("1", 0));
    world.next_day();
    world.drain();
    world.next_day();
    world.attempt("load", 1, None);
    for (id, example) in [("1", "id = 1, copies = 2"), ("NULL", "id = NULL")] {
        world.sql(&insert(id, 1));
        let ran = world.attempt("sales", 1, None);
        assert!(ran.refusal.contains(example) && ran.replaced.is_empty(), "{}", ran.refusal);
        world.sql("DELETE FROM orders WHERE rowid > 1");
    }
}
