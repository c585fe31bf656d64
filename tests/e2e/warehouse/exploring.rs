//! The explorer's numbers, against values worked out from the rows by reasoning.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::harness::{Rows, Setup, Warehouse, on_each_setup};
use crate::support::{Reply, assert_has};

pub const DEFINITIONS: &str = "
tasks: {load: {}}
tables:
  sale:
    name: ${s}.sales
    kind: incremental
    partition: {column: ds, format: yyyyMMdd}
    produced_by: load
  home: {name: '${s}.homes', kind: zipper, key: [buyer], valid: {from: since, to: till}}
  stock: {name: '${s}.stocks', kind: full, partition: {column: ds, format: yyyyMMdd}}
models:
  then: &sales
    fact: sale
    joins: {h: {table: home, via: [sale.buyer], as_of: fact_date}}
    dimensions: {city: h.city}
    measures: {amount: sale.amount, buyer: sale.buyer}
  now: {<<: *sales, joins: {h: {table: home, via: [sale.buyer]}}}
  shelf: {fact: stock, measures: {units: units}}
indicators:
  gmv: {model: then, agg: sum, of: amount, title: Sales, owner: ann}
  buyers: {model: then, agg: count_distinct, of: buyer}
  gmv_now: {model: now, agg: sum, of: amount}
  in_stock: {model: shelf, agg: sum, of: units}
  gmv_1d: {atomic: gmv, period: 1d, by: [city]}
  buyers_1d: {atomic: buyers, period: 1d, by: [city]}
  gmv_7d: {atomic: gmv, period: 7d, by: [city]}
  gmv_now_7d: {atomic: gmv_now, period: 7d}
  spend: {expr: gmv_1d / buyers_1d}
  share: {expr: gmv_1d / gmv_7d}
  daily_change: {compare: gmv_1d, back: 1 day, as: diff}
  weekly_change: {compare: gmv_1d, back: 1 week, as: diff}
  monthly_change: {compare: gmv_1d, back: 1 month, as: diff}
summaries:
  wide: {indicators: [gmv_1d, spend]}
";

/// 2025-03-03 and 2024-03-04 are Mondays, 52 weeks apart. `a` moves to Rome on 6 March.
pub fn load(w: &Warehouse) {
    w.table(
        "sales",
        "buyer text, amount int, ds text",
        "a | 10 | 20240304
         b | 30 | 20240310
         a |  1 | 20250303
         a |  2 | 20250305
         b |  4 | 20250305
         a |  8 | 20250309
         b | 16 | 20250310
         b | 32 | 20250311",
    );
    w.table(
        "homes",
        "buyer text, city text, since date, till date",
        "a | Oslo | 2020-01-01 | 2025-03-06
         a | Rome | 2025-03-06 | NULL
         b | Oslo | 2020-01-01 | NULL",
    );
    w.publish(DEFINITIONS);
    w.backfill("load", "2024-03-01", "2024-03-12");
    w.backfill("load", "2025-02-24", "2025-03-11");
}

pub fn ask(w: &Warehouse, query: &str) -> Reply {
    w.api().get(&format!("/tenants/shop/projects/dw/explore?{query}"))
}

#[track_caller]
pub fn rows(w: &Warehouse, query: &str) -> Rows {
    Rows::of(&ask(w, query).expect(200)["rows"])
}

on_each_setup!(weeks_come_from_detail_and_windows_and_snapshots_from_the_last_day);
fn weeks_come_from_detail_and_windows_and_snapshots_from_the_last_day(w: &Warehouse) {
    load(w);
    let weeks = "grain=week&from=2025-03-05&to=2025-03-23";
    // The first week's days have 1, 2 and 1 buyers, and spend 1, 3 and 8 each.
    assert_eq!(
        rows(w, &format!("indicator=buyers&indicator=spend&{weeks}")),
        "2025-03-03 | 2025-03-09 | false | 2    | fresh   | 7.5  | fresh
         2025-03-10 | 2025-03-11 | true  | 1    | fresh   | 48   | fresh
         2025-03-17 | 2025-03-23 | false | NULL | missing | NULL | missing"
    );
    assert_eq!(
        rows(w, "indicator=gmv&by=city&grain=week&from=2025-03-03&to=2025-03-11&yoy=true"),
        "2025-03-03 | 2025-03-09 | false | Oslo | 7  | fresh | 40 | fresh | -0.825
         2025-03-03 | 2025-03-09 | false | Rome | 8  | fresh | 0  | fresh | NULL
         2025-03-10 | 2025-03-11 | true  | Oslo | 48 | fresh | 0  | fresh | NULL"
    );
    // As of each business date, all of a buyer's week is in the city that they live in then.
    assert_eq!(
        rows(w, "indicator=gmv_now_7d&by=city&from=2025-03-05&to=2025-03-06"),
        "2025-03-05 | 2025-03-05 | false | Oslo | 7 | fresh
         2025-03-06 | 2025-03-06 | false | Oslo | 4 | fresh
         2025-03-06 | 2025-03-06 | false | Rome | 3 | fresh"
    );
    let stocks = "5 | 20250308 \n 7 | 20250309 \n 1 | 20250309 \n 9 | 20250310";
    w.table("stocks", "units int, ds text", stocks);
    assert_eq!(
        rows(w, "indicator=in_stock&grain=week&from=2025-02-24&to=2025-03-16"),
        "2025-02-24 | 2025-03-02 | false | NULL | missing
         2025-03-03 | 2025-03-09 | false | 8    | fresh
         2025-03-10 | 2025-03-10 | true  | 9    | fresh"
    );
}

on_each_setup!(a_filters_value_is_only_ever_matched);
fn a_filters_value_is_only_ever_matched(w: &Warehouse) {
    let odd =
        ["x' OR '1'='1", r"\' OR 1=1 --", "'); DROP TABLE t; --", r"ends in \", "北京 /* ? $1 :a"];
    let lines =
        odd.iter().zip([1, 2, 4, 8, 16]).map(|(tag, n)| format!("{tag} | 0.5 | {n} | 20250310\n"));
    let others = "plain | 1.5 | 32 | 20250310 \n NULL | 2 | 64 | 20250310";
    w.table("t", "tag text, rate double, n int, ds text", &(lines.collect::<String>() + others));
    w.publish(
        "
tables: {t: {name: '${s}.t', kind: incremental, partition: {column: ds, format: yyyyMMdd}}}
models: {m: {fact: t, dimensions: {tag: tag, rate: rate}, measures: {n: n}}}
indicators: {total: {model: m, agg: sum, of: n}}",
    );
    let total = |filters: &str, expected: &str| {
        let found = rows(w, &format!("indicator=total&from=2025-03-10&to=2025-03-10{filters}"));
        assert_eq!(
            found,
            &*format!("2025-03-10 | 2025-03-10 | false | {expected} | fresh"),
            "{filters}"
        );
    };
    let each = |key: &str, values: &[&str]| -> String {
        values
            .iter()
            .map(|value| format!("&{key}=tag:{}", utf8_percent_encode(value, NON_ALPHANUMERIC)))
            .collect()
    };
    let absent = ["%", "plai_", "${s}", "a\n' OR 1=1 --\r", "\"", "`", ""];
    total(&each("filter", &[&odd[..], &absent].concat()), "31");
    total(&each("exclude", &odd[..2]), "124");
    total("&exclude=tag&filter=rate:1.50&filter=rate:2&filter=rate:0%20OR%201=1", "32");
    if w.setup == Setup::Embedded {
        total("&filter=tag", "64");
        total("&filter=tag&filter=tag:plain", "96");
    }
}

#[test]
fn a_result_table_is_read_where_it_holds_the_answer_and_tells_stale_from_missing_from_zero() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    w.backfill("gmv_1d", "2025-03-09", "2025-03-09");
    let origin = |query: &str| ask(&w, query).expect(200)["series"][0]["table"].take();
    // Nobody would hear of a change to a table without a loader.
    assert_eq!(origin("indicator=gmv&by=city&from=2025-03-09&to=2025-03-09"), json!(null));
    let tracked = DEFINITIONS.replace("to: till}", "to: till}, produced_by: track");
    w.publish(&tracked.replace("{load: {}}", "{load: {}, track: {}}"));
    w.backfill("track", "2025-03-01", "2025-03-11");
    w.backfill("gmv_1d", "2025-03-04", "2025-03-05");
    w.backfill("gmv_1d", "2025-03-09", "2025-03-09");
    // From here on the model and the result table differ, which shows what is read.
    w.sql("UPDATE ${s}.sales SET amount = 100 WHERE ds = '20250309'");
    let table = json!(format!("{}.gmv_1d", w.schema));
    assert_eq!(origin("indicator=gmv&by=city&from=2025-03-09&to=2025-03-09"), table);
    assert_eq!(origin("indicator=gmv&by=city&from=2025-03-08&to=2025-03-09"), json!(null));
    assert_eq!(origin("indicator=gmv_1d&by=city&grain=week&to=2025-03-09"), json!(null));
    assert_eq!(
        rows(&w, "indicator=gmv_1d&from=2025-03-08&to=2025-03-09"),
        "2025-03-08 | 2025-03-08 | false | 0   | fresh
         2025-03-09 | 2025-03-09 | false | 100 | fresh"
    );

    w.backfill("load", "2025-03-09", "2025-03-09");
    assert_eq!(
        rows(&w, "indicator=gmv_1d&by=city&from=2025-03-08&to=2025-03-10"),
        "2025-03-08 | 2025-03-08 | false | NULL | NULL | missing
         2025-03-09 | 2025-03-09 | false | Rome | 8    | stale
         2025-03-10 | 2025-03-10 | false | NULL | NULL | missing"
    );
    assert_eq!(
        rows(
            &w,
            "indicator=gmv_1d&by=city&filter=city:Oslo&from=2025-03-04&to=2025-03-05&yoy=true"
        ),
        "2025-03-04 | 2025-03-04 | false | Oslo | 0 | fresh | 10 | fresh | -1
         2025-03-05 | 2025-03-05 | false | Oslo | 6 | fresh | 0  | fresh | NULL"
    );
}

#[test]
fn a_window_over_a_day_that_was_not_loaded_has_no_number() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    assert_eq!(
        rows(&w, "indicator=gmv_7d&from=2025-03-01&to=2025-03-03"),
        "2025-03-01 | 2025-03-01 | false | NULL | missing
         2025-03-02 | 2025-03-02 | false | 0    | fresh
         2025-03-03 | 2025-03-03 | false | 1    | fresh"
    );
    // Last year's rows begin on the 4th, and February lacks most of its days.
    assert_eq!(
        rows(&w, "indicator=gmv&grain=month&from=2025-02-01&to=2025-03-31&yoy=true"),
        "2025-02-01 | 2025-02-28 | false | NULL | missing | NULL | missing | NULL
         2025-03-01 | 2025-03-11 | true  | 63   | fresh   | NULL | missing | NULL"
    );
    // The 11 days of March are compared with 11.
    w.append("sales", "a | 0 | 20240301");
    assert_eq!(
        rows(&w, "indicator=gmv&grain=month&from=2025-03-01&to=2025-03-31&yoy=true"),
        "2025-03-01 | 2025-03-11 | true | 63 | fresh | 40 | fresh | 0.575"
    );
    // Monday and Tuesday against the same two days.
    assert_eq!(
        rows(&w, "indicator=weekly_change&grain=week&from=2025-02-24&to=2025-03-11"),
        "2025-02-24 | 2025-03-02 | false | NULL | missing
         2025-03-03 | 2025-03-09 | false | 15   | fresh
         2025-03-10 | 2025-03-11 | true  | 47   | fresh"
    );

    // Without a task's word, the table's own rows tell where it begins and ends.
    w.publish(&DEFINITIONS.replace("produced_by: load", ""));
    assert_eq!(
        rows(&w, "indicator=gmv&indicator=gmv_7d&from=2025-03-02&to=2025-03-04"),
        "2025-03-02 | 2025-03-02 | false | 0 | incomplete | 0 | incomplete
         2025-03-03 | 2025-03-03 | false | 1 | fresh      | 1 | incomplete
         2025-03-04 | 2025-03-04 | false | 0 | incomplete | 1 | incomplete"
    );
    assert_eq!(
        rows(&w, "indicator=gmv_7d&from=2025-03-11&to=2025-03-12"),
        "2025-03-11 | 2025-03-11 | false | 62   | incomplete
         2025-03-12 | 2025-03-12 | false | NULL | missing"
    );
}

#[test]
fn what_cannot_be_right_is_refused_with_the_reason() {
    let w = Warehouse::on(Setup::Embedded);
    load(&w);
    let (many, long) = ("&filter=city:x".repeat(101), "x".repeat(501));
    for (query, field, reason) in [
        ("indicator=share&grain=week", "grain", "mixes one day's number with a longer window"),
        ("indicator=daily_change&grain=week", "grain", "1 day earlier, which is not another week"),
        ("indicator=weekly_change&grain=month", "grain", "which is not another month"),
        (
            "indicator=monthly_change&grain=week",
            "grain",
            "1 month earlier, which is not another week",
        ),
        ("indicator=gmv&grain=week&from=2025-03-05&to=2025-03-04", "to", "ends before it begins"),
        ("indicator=gmv&by=amount", "", "has no dimension `amount`. It has: [city]"),
        ("indicator=gmv&filter=1%3D1--:x", "", "has no dimension `1=1--`"),
        ("indicator=wide", "indicator", "no indicator `wide`"),
        ("from=2025-03-01", "indicator", "at least one"),
        ("indicator=gmv&from=2025-03-02&to=2025-03-01", "to", "ends before it begins"),
        ("indicator=gmv&from=2024-01-01&to=2025-02-04", "to", "at most 400 days"),
        ("indicator=gmv&filter=city:%00", "filter", "NUL"),
        (&format!("indicator=gmv{many}"), "filter", "at most 100 filter values"),
        (&format!("indicator=gmv&exclude=city:{long}"), "filter", "at most 500 bytes"),
        ("indicator=gmv&timeout=301", "timeout", "1 to 300"),
    ] {
        let error = ask(&w, query).expect(422)["errors"][0].take();
        assert_eq!(error["field"], field, "{query}");
        assert_has(error["detail"].as_str().unwrap(), reason);
    }
    ask(&w, "indicator=gmv&from=2024-01-01&to=2025-02-03").expect(200);

    w.append("homes", "b | Bern | 2025-03-10 | NULL");
    let doubled = ask(&w, "indicator=gmv&by=city&from=2025-03-09&to=2025-03-11").expect(424);
    assert_has(doubled["detail"].as_str().unwrap(), "has two rows for a key on one day");
}
