//! A result that is not flagged equals a rebuild from nothing, whatever has happened since.

use super::{DAILY, PAID, march, project};
use crate::warehouse::harness::{Setup, Warehouse, on_each_setup};

const STORED: &str = "store: table, start: 2025-03-01";
const ABOVE: &str = "  twice: {expr: gmv_1d * 2}
  dod: {compare: gmv_1d, back: 1 day, as: diff}
summaries:
  s: {indicators: [gmv_1d, twice, dod]}";

on_each_setup!(late_and_early_rows_restate_their_days);
fn late_and_early_rows_restate_their_days(w: &Warehouse) {
    w.table(
        "o",
        "ds text, paid text, amount int",
        "20250301 | 2025-03-01 | 100\n20250301 | 2025-03-02 | 1",
    );
    w.publish(&project(&format!("{DAILY}, produced_by: load"), PAID, ""));
    w.loaded_night("gmv_1d", 1);
    w.append("o", "20250302 | 2025-03-01 | 50\n20250302 | 2025-03-02 | 7");
    w.report("load", "success", 2);
    assert_eq!(w.status("gmv_1d", 1), "stale");
    w.night("gmv_1d", 2);
    assert_eq!(w.sql("SELECT ds, gmv_1d FROM ${s}.gmv_1d"), "20250301 | 150 \n 20250302 | 8");
    assert_eq!(w.status("gmv_1d", 1), "fresh");
}

#[test]
fn a_late_row_reaches_everything_above_and_no_other_day() {
    for (table, store) in
        [("produced_by: load", ""), ("late: 1", ""), ("late: 1, produced_by: load", STORED)]
    {
        let w = Warehouse::on(Setup::Embedded);
        w.table("o", "ds text, paid text, amount int", "");
        w.publish(&project(&format!("{DAILY}, {table}"), &format!("{PAID}, {store}"), ABOVE));
        let all = format!("gmv_1d twice dod s{}", if store.is_empty() { "" } else { " m" });
        for day in 1..=5 {
            w.append("o", &format!("2025030{day} | {} | 100", march(day)));
            w.append("o", if day == 5 { "20250305 | 2025-03-02 | 50" } else { "" });
            w.loaded_night(&all, day);
        }
        assert_eq!(
            [2, 3].map(|day| w.on_day("s", day)),
            ["150 | 300 | 50", "100 | 200 | -50"],
            "{table} {store}"
        );
        assert_eq!(
            [1, 2, 3, 4].map(|day| w.instance("s", &march(day))["attempts"].take()),
            [1, 2, 2, 1]
        );
        assert_eq!([2, 3, 4].map(|day| w.status("s", day)), ["fresh"; 3]);
        let log = w.rota("logs 'shop/dw/*' --date 2025-03-05").expect(0).stdout;
        assert_eq!(
            log.contains("came 3 days after their time, though its `late` is 1"),
            table.contains("late")
        );
    }
}

#[test]
fn what_a_lookback_rewrites_reaches_everything_above() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250301 | 100");
    w.publish(
        &project(DAILY, "", ABOVE)
            .replace("period: 1d", "period: 1d, lookback: 1, start: 2025-03-01"),
    );
    w.night("gmv_1d twice dod s", 1);
    w.reload("o", "20250301 | 150\n20250302 | 1");
    w.night("gmv_1d twice dod s", 2);
    assert_eq!(w.on_day("s", 1), "150 | 300 | NULL");
}

on_each_setup!(a_row_that_is_deleted_for_good_is_seen);
fn a_row_that_is_deleted_for_good_is_seen(w: &Warehouse) {
    let [first, second, third] = [
        "20250301 | 1 | 100 | 2025-01-01",
        "20250301 | 2 | 40 | 2025-01-01",
        "20250301 | 3 | 0 | 2025-03-01",
    ];
    w.table("o", "ds text, id int, amount int, updated date", &[first, second, third].join("\n"));
    let table = format!("{DAILY}, key: [id], changed_at: updated");
    w.publish(&project(
        &table,
        "store: table, start: 2025-03-01",
        "  gmv_td: {atomic: gmv, period: td}",
    ));
    w.night("m gmv_td", 1);
    w.reload("o", &[first, "20250302 | 3 | 1 | 2025-03-02"].join("\n"));
    w.night("m gmv_td", 2);
    assert_eq!(w.sql("SELECT ds, gmv_td FROM ${s}.gmv_td"), "20250301 | 100 \n 20250302 | 101");
}

#[test]
fn deleted_rows_are_seen_on_days_without_edits_and_in_a_joined_table() {
    let w = Warehouse::on(Setup::Embedded);
    let row =
        |day: u32, id: u32| format!("2025030{day} | {id} | {} | {id} | {}\n", id % 2, march(day));
    w.table(
        "o",
        "ds text, id int, shop int, amount int, updated text",
        &(1..=6).map(|day| row(day, day) + &row(day, day * 10)).collect::<String>(),
    );
    w.table("shop", "id int, city text, version int", "1 | Oslo | 1\n0 | Rome | 2");
    let model =
        "joins: {s: {table: shop, via: [o.shop]}}, dimensions: {city: s.city}, store: table";
    let definitions = project(&format!("{DAILY}, key: [id], changed_at: updated"), model, "")
        .replace("period: 1d", "period: 1d, by: [city]");
    w.publish(&definitions.replace(
        "models:",
        "  shop: {name: '${s}.shop', key: [id], changed_at: version}\nmodels:",
    ));
    w.backfill("m gmv_1d", &march(1), &march(5));
    w.sql(
        "DELETE FROM ${s}.o WHERE id = 10 OR ds = '20250302'; DELETE FROM ${s}.shop WHERE id = 1",
    );
    w.night("m gmv_1d", 6);
    assert_eq!(
        [1, 2, 3].map(|day| w.on_day("gmv_1d", day)),
        ["NULL | 1", "", "NULL | 3 \n Rome | 30"]
    );
    assert_eq!(w.instance("m", &march(4))["attempts"], 1);
}

on_each_setup!(a_day_that_nobody_has_loaded_has_no_number_until_it_has_rows);
fn a_day_that_nobody_has_loaded_has_no_number_until_it_has_rows(w: &Warehouse) {
    w.table("o", "ds text, amount int", "20250301 | 100");
    w.publish(&project(DAILY, "", ""));
    w.night("gmv_1d", 2);
    assert_eq!(w.status("gmv_1d", 2), "missing");
    assert_eq!(w.sql("SELECT count(*) FROM ${s}.gmv_1d"), "0");
    w.append("o", "20250302 | 120");
    w.night("gmv_1d", 3);
    assert_eq!(w.sql("SELECT ds, gmv_1d FROM ${s}.gmv_1d"), "20250302 | 120");
}

#[test]
fn a_missing_day_is_missing_above_and_is_zero_once_a_later_one_has_rows() {
    for (table, store, number) in
        [("", "", ""), ("", STORED, ""), (", allow_empty: true", "", "0 | 0 | -100")]
    {
        let w = Warehouse::on(Setup::Embedded);
        w.table("o", "ds text, amount int", "20250301 | 100");
        w.publish(&project(&format!("{DAILY}{table}"), store, ABOVE));
        let all = format!("gmv_1d twice dod s{}", if store.is_empty() { "" } else { " m" });
        w.backfill(&all, &march(1), &march(2));
        assert_eq!(w.sql("SELECT gmv_1d, twice, dod FROM ${s}.s WHERE ds = '20250302'"), number);
        let shown = if number.is_empty() {
            "NULL | missing | NULL | missing"
        } else {
            "0 | fresh | 0 | fresh"
        };
        assert_eq!(w.explored("indicator=gmv&indicator=twice", 2, 2), shown);

        w.append("o", "20250303 | 7");
        w.night(&all, 3);
        assert_eq!(w.on_day("s", 2), "0 | 0 | -100");
        w.append("o", "20250302 | 120\n20250304 | 1");
        w.night(&all, 4);
        assert_eq!(
            [2, 3].map(|day| w.on_day("s", day)),
            ["120 | 240 | 20", "7 | 14 | -113"],
            "{table} {store}"
        );
        assert_eq!(w.status("s", 2), "fresh");
    }
}

#[test]
fn a_partition_that_was_half_loaded_is_counted_again() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250301 | 100");
    w.publish(&project(DAILY, "", ""));
    w.night("gmv_1d", 1);
    w.append("o", "20250301 | 20\n20250302 | 3");
    w.night("gmv_1d", 2);
    assert_eq!(w.on_day("gmv_1d", 1), "120");
}

#[test]
fn a_loader_that_rewrites_the_day_before_too_restates_it() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("feed", "ds text, amount int", "20250301 | 100\n20250302 | 3");
    w.table("o", "ds text, amount int", "");
    let days = "ds BETWEEN '${before}' AND '${bizdate}'";
    let load = format!(
        "sql: \"DELETE FROM ${{s}}.o WHERE {days}; INSERT INTO ${{s}}.o SELECT ds, amount FROM ${{s}}.feed WHERE {days}\""
    );
    w.publish(&project(DAILY, "", "").replace(
        "external: true",
        &format!("schedule: daily, params: {{before: '${{yyyymmdd-1}}'}}, {load}"),
    ));
    w.night("load gmv_1d", 1);
    w.sql("UPDATE ${s}.feed SET amount = 60 WHERE ds = '20250301'");
    w.night("load gmv_1d", 2);
    assert_eq!(w.on_day("gmv_1d", 1), "60");
}

on_each_setup!(a_plain_fact_that_is_reloaded_restates_the_days_that_changed);
fn a_plain_fact_that_is_reloaded_restates_the_days_that_changed(w: &Warehouse) {
    w.table("o", "paid text, amount int", "2025-03-01 | 100\n2025-03-02 | 1");
    w.publish(&project("produced_by: load", PAID, ""));
    (1..=2).for_each(|day| w.loaded_night("gmv_1d", day));
    w.reload("o", "2025-03-01 | 60\n2025-03-02 | 1\n2025-03-03 | 5");
    w.loaded_night("gmv_1d", 3);
    assert_eq!(w.explored("indicator=gmv_1d", 1, 3), "60 | fresh \n 1 | fresh \n 5 | fresh");
    assert_eq!([1, 2].map(|day| w.instance("gmv_1d", &march(day))["attempts"].take()), [2, 1]);
}

#[test]
fn a_stored_plain_fact_gives_its_readers_the_latest_copy() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "paid text, amount int", "2025-03-01 | 100\nNULL | 1000");
    w.publish(&project(
        "produced_by: load",
        &format!("{PAID}, store: table"),
        "  ever: {atomic: gmv}",
    ));
    w.loaded_night("m gmv_1d ever", 1);
    w.reload("o", "2025-03-01 | 100\nNULL | 2000\n2025-03-02 | 5");
    w.loaded_night("m gmv_1d ever", 2);
    assert_eq!(w.on_day("ever", 1), "2100");
    w.sql("UPDATE ${s}.o SET amount = 60 WHERE amount = 100");
    w.loaded_night("m gmv_1d ever", 3);
    assert_eq!([w.on_day("gmv_1d", 1), w.on_day("ever", 2)], ["60", "2065"]);
    assert_eq!(w.explored("indicator=gmv&grain=week", 1, 2), "65 | incomplete");
}

on_each_setup!(a_stored_model_agrees_with_its_twin_on_a_table_that_is_read_as_it_stands);
fn a_stored_model_agrees_with_its_twin_on_a_table_that_is_read_as_it_stands(w: &Warehouse) {
    w.table("o", "ds text, shop int, amount int", "20250301 | 1 | 100\n20250302 | 1 | 20");
    w.table("shop", "id int, city text, rate int", "1 | Oslo | 1");
    let model = "joins: {s: {table: shop, via: [o.shop], as_of: latest}}, dimensions: {city: s.city}, store: table";
    let definitions = project(DAILY, model, "  gmv_2d: {atomic: gmv, period: 2d, by: [city]}");
    let definitions = definitions.replace("{amount: o.amount}", "{amount: o.amount * s.rate}");
    w.publish(&definitions.replace("models:", "  shop: {name: '${s}.shop', key: [id]}\nmodels:"));
    w.night("m", 1);
    w.reload("shop", "1 | Bergen | 2");
    w.night("m gmv_2d", 2);
    assert_eq!(w.on_day("gmv_2d", 2), "Bergen | 240");
    assert_eq!(w.instance("m", &march(1))["attempts"], 1);
}

#[test]
fn an_edit_of_where_or_what_a_task_reads_makes_its_results_stale() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int, gone int", "20250301 | 100 | 0");
    w.api().post("/tenants/shop/sources/other", &Setup::Embedded.source().0).expect(201);
    let mut definitions = project(DAILY, "store: table", "  twice: {expr: gmv_1d * 2}");
    w.publish(&definitions);
    for (old, new) in [
        ("store: table", ""),
        ("of: amount", "of: amount, where: amount > 1"),
        ("kind:", "deleted: {column: gone, value: 1}, kind:"),
        ("period: 1d", "period: 1d, into: '${s}.other'"),
        ("period: 1d", "period: 1d, source: other"),
    ] {
        w.night(if definitions.contains("store") { "m gmv_1d twice" } else { "gmv_1d twice" }, 1);
        definitions = definitions.replace(old, new);
        w.publish(&definitions);
        let stale = ["gmv_1d", "twice"].map(|name| w.instance(name, &march(1))["stale"].take());
        assert_eq!(stale, [true, true], "{new}");
    }
}
