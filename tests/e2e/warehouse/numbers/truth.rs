//! A result is what a careful person would work out from the rows, or is refused.

use super::{DAILY, FULL, PAID, march, project};
use crate::support::assert_has;
use crate::warehouse::harness::{Setup, Warehouse, on_each_setup};

/// Adds a table to those of a [`project`].
fn with_table(definitions: String, table: &str) -> String {
    definitions.replace("models:", &format!("  {table}\nmodels:"))
}

#[test]
fn a_joined_tables_value_is_not_added_up_for_each_fact() {
    let w = Warehouse::on(Setup::Embedded);
    w.table(
        "o",
        "ds text, id int, line int, amount int",
        "20250301 | 1 | 1 | 1\n20250301 | 1 | 2 | 1",
    );
    w.table("head", "id int, freight int", "1 | 10");
    let freight = |key: &str, of: &str| {
        let model = "joins: {h: {table: head, via: [o.id]}}, dimensions: {freight: h.freight}";
        let indicators =
            format!("  all: {{model: m, {of}}}\n  all_1d: {{atomic: all, period: 1d}}");
        with_table(
            project(&format!("{DAILY}, key: {key}"), model, &indicators),
            "head: {name: '${s}.head', key: [id]}",
        )
    };
    for of in [
        "sum, of: freight",
        "avg, of: freight * 2",
        "sum, of: case when amount > 0 then freight end",
    ] {
        assert_has(&w.refusal(&freight("[id, line]", &format!("agg: {of}"))), "add `per: fact`");
    }
    for (of, number) in [
        ("sum, of: freight, per: fact", "20"),
        ("max, of: freight", "10"),
        ("sum, of: amount * freight", "20"),
    ] {
        w.publish(&freight("[id, line]", &format!("agg: {of}")));
        w.night("all_1d", 1);
        assert_eq!(w.on_day("all_1d", 1), number, "{of}");
    }
    w.write("dw", &freight("[id, line]", "agg: sum, of: amount + freight"));
    assert_has(&w.rota("check dw").expect(0).stderr, "once for every fact");
    w.sql("DELETE FROM ${s}.o WHERE line = 2");
    w.publish(&freight("[id]", "agg: sum, of: freight"));
    w.night("all_1d", 1);
    assert_eq!(w.on_day("all_1d", 1), "10");
}

#[test]
fn a_fact_that_has_a_key_twice_fails_the_run() {
    for model in ["", "store: table"] {
        let w = Warehouse::on(Setup::Embedded);
        w.table("o", "ds text, id int, amount int", "20250301 | 1 | 100\n20250302 | 1 | 100");
        w.publish(&project(
            &format!("{DAILY}, key: [id]"),
            model,
            "  gmv_2d: {atomic: gmv, period: 2d}",
        ));
        let first = if model.is_empty() { "gmv_1d" } else { "m" };
        w.backfill(first, &march(1), &march(2));
        assert_has(&w.failure("gmv_2d", &march(2)), "id = 1, copies = 2");
        w.append("o", "20250301 | 1 | 100");
        assert_has(&w.failure(first, &march(1)), "id = 1, copies = 2");
        assert_eq!(w.on_day(first, 1), "100");
    }
}

on_each_setup!(a_formula_of_a_formula_is_worked_out_from_its_leaves);
fn a_formula_of_a_formula_is_worked_out_from_its_leaves(w: &Warehouse) {
    let rows =
        "20250301 | gone | sale | 40\n20250302 | feeonly | fee | 5\n20250302 | new | sale | 70";
    w.table("o", "ds text, shop text, what text, amount int", rows);
    let indicators = "  sales: {atomic: gmv, period: 1d, by: [shop], where: what = 'sale'}
  fees: {atomic: gmv, period: 1d, by: [shop], where: what = 'fee'}
  net: {expr: sales * 2 - 1}
  nested: {expr: net + fees}
  net_diff: {compare: net, back: 1 day, as: diff}
summaries:
  s: {indicators: [net, nested, net_diff]}";
    w.publish(&project(DAILY, "dimensions: {shop: o.shop, what: o.what}", indicators));
    w.night("sales fees net nested net_diff s", 2);
    assert_eq!(w.on_day("nested", 2), "feeonly | 4 \n new | 139");
    assert_eq!(
        w.on_day("s", 2),
        "feeonly | -1 | 4 | NULL \n gone | -1 | -1 | -80 \n new | 139 | 139 | 140"
    );
    assert_eq!(
        w.explored("indicator=nested&by=shop&exclude=what:x", 2, 2),
        "feeonly | 4 | fresh \n new | 139 | fresh"
    );
}

#[test]
fn a_fact_from_before_a_zippers_first_day_fails_the_run() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, shop int, amount int", "20250301 | 1 | 100\n20250303 | 1 | 3");
    w.table("shop", "ds text, id int, city text", "20250303 | 1 | Oslo");
    let model =
        "joins: {s: {table: hist, via: [o.shop], as_of: fact_date}}, dimensions: {city: s.city}";
    let tables = format!(
        "shop: {{name: '${{s}}.shop', {FULL}}}\n  hist: {{kind: zipper, key: [id], start: 2025-03-03, build: {{from: shop, track: [city]}}}}"
    );
    w.publish(&with_table(
        project(DAILY, model, "  gmv_3d: {atomic: gmv, period: 3d, by: [city]}"),
        &tables,
    ));
    w.night("hist", 3);
    assert_has(&w.failure("gmv_3d", &march(3)), "has no history as early as 2025-03-01");
    assert_eq!(
        w.explored("indicator=gmv&exclude=city:test", 1, 3),
        "NULL | missing \n NULL | missing \n 3 | fresh"
    );

    // A stored model has a guard for it, whoever builds the zipper.
    let theirs = "hist: {name: '${s}.hist', kind: zipper, key: [id], valid: {from: start_dt, to: end_dt, format: yyyy-MM-dd}}";
    w.publish(&with_table(project(DAILY, &format!("{model}, store: table"), ""), theirs));
    assert_has(&w.failure("m", &march(1)), "has no history as early as 2025-03-01");
}

on_each_setup!(of_several_snapshots_a_day_the_last_counts);
fn of_several_snapshots_a_day_the_last_counts(w: &Warehouse) {
    w.table(
        "o",
        "dh text, amount int",
        "2025030100 | 50\n2025030123 | 45\n2025030112 | 48\n2025030201 | 7",
    );
    w.publish(&project("kind: full, partition: {column: dh, format: yyyyMMddHH}", "", ""));
    w.night("gmv_1d", 1);
    assert_eq!(w.on_day("gmv_1d", 1), "45");
    assert_eq!(w.explored("indicator=gmv", 1, 2), "45 | fresh \n 7 | fresh");
}

#[test]
fn a_joined_incremental_table_is_read_up_to_the_business_date() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, id int, amount int", "20250301 | 1 | 100\n20250302 | 2 | 1");
    w.table("r", "ds text, id int, back int", "20250302 | 1 | 30");
    for store in ["", ", store: table, start: 2025-03-01"] {
        let model = format!("joins: {{r: {{table: r, via: [o.id]}}}}{store}");
        let definitions = project(DAILY, &model, "  gmv_2d: {atomic: gmv, period: 2d}");
        let definitions =
            definitions.replace("{amount: o.amount}", "{amount: 'o.amount - coalesce(r.back, 0)'}");
        w.publish(&with_table(
            definitions,
            &format!("r: {{name: '${{s}}.r', {DAILY}, key: [id]}}"),
        ));
        w.backfill(if store.is_empty() { "gmv_*" } else { "m gmv_*" }, &march(1), &march(2));
        assert_eq!([w.on_day("gmv_1d", 1), w.on_day("gmv_2d", 2)], ["100", "71"]);
        assert_eq!(w.explored("indicator=gmv&grain=week", 1, 2), "101 | incomplete");
    }
}

#[test]
fn a_plain_fact_with_no_period_is_read_up_to_the_business_date() {
    let w = Warehouse::on(Setup::Embedded);
    w.table(
        "o",
        "paid text, amount int",
        "2025-03-01 | 1\n2025-03-02 | 2\n2025-03-03 | 4\nNULL | 8\n | 16",
    );
    w.publish(&project("", PAID, "  ever: {atomic: gmv}\n  so_far: {atomic: gmv, period: td}"));
    w.backfill("ever so_far", &march(1), &march(2));
    assert_eq!([1, 2].map(|day| w.on_day("ever", day)), ["25", "27"]);
    assert_eq!([1, 2].map(|day| w.on_day("so_far", day)), ["1", "3"]);
}

on_each_setup!(a_misspelt_day_fails_the_run_wherever_it_is);
fn a_misspelt_day_fails_the_run_wherever_it_is(w: &Warehouse) {
    w.table("o", "ds text, paid text, amount int", &"20250301 | 2025-03-01 | 1\n".repeat(25));
    w.publish(&project(DAILY, "", ""));
    w.night("gmv_1d", 1);
    w.append("o", "20250302 | 2025-03-02 | 1\n2025/3/2 | 2025/03/02 | 100");
    assert_has(&w.failure("gmv_1d", &march(2)), "holds values such as \"2025/3/2\"");
    w.publish(&project("", PAID, ""));
    assert_has(&w.failure("gmv_1d", &march(1)), "holds values such as \"2025/03/02\"");
    assert_eq!(w.on_day("gmv_1d", 1), "25");
}

on_each_setup!(a_zipper_with_times_is_joined_by_the_instant);
fn a_zipper_with_times_is_joined_by_the_instant(w: &Warehouse) {
    let rows = "2025-03-01 09:00:00 | 1 | 1\n2025-03-01 18:00:00 | 1 | 1000";
    w.table("o", "paid timestamp, sku int, amount int", rows);
    let prices =
        "1 | 100 | 2025-01-01 00:00:00 | 2025-03-01 18:00:00\n1 | 50 | 2025-03-01 18:00:00 | NULL";
    w.table("price", "sku int, price int, s timestamp, e timestamp", prices);
    let definitions = project(
        "",
        "joins: {p: {table: price, via: [o.sku], as_of: fact_date}}, time: {paid: o.paid}",
        "",
    );
    let definitions = definitions.replace("{amount: o.amount}", "{amount: p.price * o.amount}");
    w.publish(&with_table(
        definitions,
        "price: {name: '${s}.price', kind: zipper, key: [sku], valid: {from: s, to: e}}",
    ));
    w.night("gmv_1d", 1);
    assert_eq!(w.on_day("gmv_1d", 1), "50100");
    w.append("price", "1 | 70 | 2025-03-01 08:00:00 | 2025-03-01 10:00:00");
    assert_has(&w.failure("gmv_1d", &march(1)), "has two rows for a key");
}

#[test]
fn a_facts_date_follows_the_indicators_time_or_is_named() {
    let w = Warehouse::on(Setup::Embedded);
    w.table(
        "o",
        "ds text, paid text, shop int, amount int",
        "20250301 | NULL | 1 | 0\n20250302 | 2025-03-01 | 1 | 5",
    );
    w.table("shop", "ds text, id int, city text", "20250301 | 1 | Oslo\n20250302 | 1 | Rome");
    let definitions = |more: &str| {
        let time = "time: {paid: {column: o.paid, format: yyyy-MM-dd}, day: o.ds}";
        let model = format!(
            "joins: {{s: {{table: shop, via: [o.shop], as_of: fact_date}}}}, dimensions: {{city: s.city}}, {time}, {more}"
        );
        let definitions =
            project(DAILY, &model, "").replace("period: 1d", "period: 1d, time: paid, by: [city]");
        with_table(definitions, &format!("shop: {{name: '${{s}}.shop', {FULL}, key: [id]}}"))
    };
    assert_has(&w.refusal(&definitions("store: table")), "add `fact_date`, with one of");
    for (more, city) in
        [("", "Oslo | 5"), ("fact_date: day", "Rome | 5"), ("fact_date: paid", "Oslo | 5")]
    {
        w.publish(&definitions(more));
        w.night("gmv_1d", 1);
        assert_eq!(w.on_day("gmv_1d", 1), city, "{more}");
    }
}

#[test]
fn null_keeps_its_meaning_in_a_condition_and_check_points_it_out() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, shop int, amount int", "20250301 | 1 | 100\n20250302 | 2 | 20");
    // The first shop closes, and leaves the snapshot.
    w.table("shop", "ds text, id int, city text", "20250301 | 1 | Oslo\n20250302 | 2 | Oslo");
    for (condition, number, is_warned) in
        [("city <> 'test'", "20", true), ("city <> 'test' or city is null", "120", false)]
    {
        let indicator = format!("  gmv_2d: {{atomic: gmv, period: 2d, where: {condition}}}");
        let definitions = project(
            DAILY,
            "joins: {s: {table: shop, via: [o.shop]}}, dimensions: {city: s.city}",
            &indicator,
        );
        w.publish(&with_table(
            definitions,
            &format!("shop: {{name: '${{s}}.shop', {FULL}, key: [id]}}"),
        ));
        assert_eq!(w.rota("check dw").expect(0).stderr.contains("OR city IS NULL"), is_warned);
        w.night("gmv_2d", 2);
        assert_eq!(w.on_day("gmv_2d", 2), number);
    }
    assert_eq!(w.explored("indicator=gmv_2d&exclude=city:test", 2, 2), "120 | fresh");
}

#[test]
fn a_left_join_that_an_indicator_does_not_use_cannot_fail_it() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, goods int, amount int", "20250301 | 1 | 100");
    w.table("g", "id int, cat text", "9 | a\n9 | b");
    let definitions =
        project(DAILY, "joins: {g: {table: g, via: [o.goods]}}, dimensions: {cat: g.cat}", "");
    w.publish(&with_table(definitions, "g: {name: '${s}.g', key: [id]}"));
    w.night("gmv_1d", 1);
    assert_eq!(w.on_day("gmv_1d", 1), "100");
    assert!(!w.rota("preview shop/dw/gmv_1d --date 2025-03-01").expect(0).stdout.contains("JOIN"));
}

#[test]
fn an_earlier_window_before_the_data_is_null() {
    for table in
        [DAILY.to_owned(), format!("{DAILY}, produced_by: load"), FULL.into(), "kind: plain".into()]
    {
        let w = Warehouse::on(Setup::Embedded);
        w.table(
            "o",
            "ds text, paid text, amount int",
            "20250302 | 2025-03-02 | 100\n20250303 | 2025-03-03 | 130",
        );
        let indicators =
            "  dod: {compare: gmv_1d, back: 1 day, as: diff}\n  more: {expr: dod + gmv_1d}";
        w.publish(&project(&table, PAID, indicators));
        (1..=3).for_each(|day| w.report("load", "success", day));
        w.backfill("gmv_1d dod more", &march(2), &march(3));
        assert_eq!([2, 3].map(|day| w.on_day("dod", day)), ["NULL", "30"], "{table}");
        assert_eq!([2, 3].map(|day| w.on_day("more", day)), ["NULL", "160"], "{table}");
        assert_eq!([2, 3].map(|day| w.status("dod", day)), ["incomplete", "fresh"]);
    }
}

#[test]
fn a_window_before_a_stored_models_start_fails_with_the_backfill() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250210 | 900\n20250301 | 100");
    let indicators = "  gmv_ytd: {atomic: gmv, period: ytd}\n  gmv_cm: {atomic: gmv, period: cm}\n  gmv_all: {atomic: gmv}";
    let definitions = |start| project(DAILY, &format!("store: table, start: {start}"), indicators);
    w.publish(&definitions("2025-03-01"));
    w.night("m", 1);
    for name in ["gmv_ytd", "gmv_cm", "gmv_all"] {
        assert_has(
            &w.failure(name, &march(1)),
            "rota backfill shop/dw/m --from 2025-02-10 --to 2025-02-28",
        );
    }
    w.publish(&definitions("2025-02-10"));
    w.backfill("m", "2025-02-10", "2025-02-28");
    w.night("gmv_*", 1);
    assert_eq!(
        ["gmv_ytd", "gmv_cm", "gmv_all"].map(|name| w.on_day(name, 1)),
        ["1000", "900", "1000"]
    );
}
