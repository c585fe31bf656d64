//! Money stays exact, and an engine's quirks give no wrong value.

use super::{DAILY, march, project};
use crate::support::assert_has;
use crate::warehouse::harness::{Setup, Warehouse, on_each_setup};

on_each_setup!(sums_differences_cents_and_rounding_are_exact);
fn sums_differences_cents_and_rounding_are_exact(w: &Warehouse) {
    w.table(
        "o",
        "ds text, amount decimal(18,2), cents bigint",
        "20250301 | 0.10 | 10\n20250301 | 0.20 | 20",
    );
    let indicators = "  yuan: {model: m, agg: sum, of: cents / 100}
  yuan_1d: {atomic: yuan, period: 1d}
  gap: {expr: (gmv_1d - yuan_1d + gmv_1d - 0.3) * 1000000000 * 1000000000}
  half: {expr: 'round(2.01 / (gmv_1d + 1.7), 2)'}
summaries:
  s: {indicators: [gmv_1d, yuan_1d, gap, half]}";
    w.publish(&project(DAILY, "dimensions: {cents: o.cents}", indicators));
    w.night("*_1d gap half s", 1);
    assert_eq!(w.on_day("s", 1), "0.3 | 0.3 | 0 | 1.01");
}

on_each_setup!(an_overflow_fails);
fn an_overflow_fails(w: &Warehouse) {
    w.table("o", "ds text, amount bigint", "20250301 | 4000000000");
    w.publish(
        &project(DAILY, "", "").replace("{amount: o.amount}", "{amount: o.amount * o.amount}"),
    );
    assert_has(
        &w.failure("gmv_1d", &march(1)),
        "The cause: the field `amount` of `m` (o.amount * o.amount) fails",
    );
}

#[test]
fn the_embedded_engine_casts_to_dates_and_adds_up_no_text() {
    let w = Warehouse::on(Setup::Embedded);
    let rows =
        "20250301 | 2025-02-28 23:00:00 | 10 | 1,200\n20250301 | 2025-03-01 01:00:00 | 5 | 9";
    w.table("o", "ds text, paid text, amount int, words text", rows);
    let indicators = "  by_day: {atomic: gmv, period: 1d, by: [day]}
  added: {model: m, agg: sum, of: words}
  greatest: {model: m, agg: max, of: words}
  cleaned: {model: m, agg: max, of: \"cast(replace(words, ',', '') as int)\"}
  added_1d: {atomic: added, period: 1d}
  greatest_1d: {atomic: greatest, period: 1d}
  cleaned_1d: {atomic: cleaned, period: 1d}";
    let definitions =
        project(DAILY, "dimensions: {day: cast(o.paid as date), words: o.words}", indicators);
    assert_has(
        &w.refusal(&definitions.replace("cast(o.paid as date)", "julianday('now')")),
        "`'now'` would give other numbers",
    );
    w.publish(&definitions);
    w.night("by_day cleaned_1d", 1);
    assert_eq!(
        [w.on_day("by_day", 1), w.on_day("cleaned_1d", 1)],
        ["2025-02-28 | 10 \n 2025-03-01 | 5", "1200"]
    );
    assert_has(&w.failure("added_1d", &march(1)), "the text '1,200' is not a number");
    assert_has(&w.failure("greatest_1d", &march(1)), "sort as text");
}

on_each_setup!(remainders_and_rounding_to_tens_are_exact);
fn remainders_and_rounding_to_tens_are_exact(w: &Warehouse) {
    w.table(
        "o",
        "ds text, amount decimal(12,2), cents int",
        "20250301 | 1.15 | 1005\n20250301 | 2.68 | 29",
    );
    let indicators = "  fraction: {model: m, agg: sum, of: amount % 1}
  odd: {model: m, agg: count, where: amount % 0.05 <> 0}
  tens: {model: m, agg: sum, of: 'round(cents, -1) + round(abs(-amount))'}
  fraction_1d: {atomic: fraction, period: 1d}
  odd_1d: {atomic: odd, period: 1d}
  tens_1d: {atomic: tens, period: 1d}
summaries:
  s: {indicators: [fraction_1d, odd_1d, tens_1d]}";
    w.publish(&project(DAILY, "dimensions: {cents: o.cents}", indicators));
    w.night("fraction_1d odd_1d tens_1d s", 1);
    // These are 0.15 + 0.68, the row of 2.68, and 1010 + 1 + 30 + 3.
    assert_eq!(w.on_day("s", 1), "0.83 | 1 | 1044");
}

on_each_setup!(a_sum_of_reals_is_refused_where_it_would_be_rounded: trino_iceberg);
fn a_sum_of_reals_is_refused_where_it_would_be_rounded(w: &Warehouse) {
    let more = "  mean: {model: m, agg: avg, of: amount}\n  mean_1d: {atomic: mean, period: 1d}";
    let definitions = project(DAILY, "", more);
    // The table is not there yet, so only the run can tell.
    w.publish(&definitions);
    w.sql("CREATE TABLE ${s}.o AS SELECT '20250301' ds, REAL '250000.25' amount FROM UNNEST(sequence(1, 101))");
    let cast = "CAST(amount AS double)";
    assert_has(&w.failure("gmv_1d", &march(1)), cast);
    assert_has(&w.refusal(&definitions.replace("period: 1d", "period: 2d")), cast);
    let explore = "/tenants/shop/projects/dw/explore?indicator=gmv&from=2025-03-01&to=2025-03-01";
    assert_has(&w.api().get(explore).expect(424).to_string(), cast);
    w.publish(&definitions.replace("sum, of: amount", &format!("sum, of: {cast}")));
    w.night("*_1d", 1);
    assert_eq!([w.on_day("gmv_1d", 1), w.on_day("mean_1d", 1)], ["25250025.25", "250000.25"]);
}

on_each_setup!(plan_tells_how_to_add_up_an_interval_or_money: trino_iceberg, spark, postgres);
fn plan_tells_how_to_add_up_an_interval_or_money(w: &Warehouse) {
    w.table("o", "ds text, amount int", "20250301 | 2\n20250301 | 4");
    let other = if w.setup == Setup::Postgres {
        "CAST(amount AS money)"
    } else {
        "amount * INTERVAL '1' MONTH"
    };
    for (value, agg, expected) in
        [("amount * INTERVAL '1' SECOND", "sum", "6"), (other, "avg", "3"), (other, "sum", "6")]
    {
        let name = format!("{agg}_{}", value.len());
        let of = |value: &str| {
            let indicators_yaml = format!(
                "  a: {{model: m, agg: {agg}, of: \"{value}\"}}\n  {name}: {{atomic: a, period: 1d}}"
            );
            project(DAILY, "", &indicators_yaml)
        };
        let refusal = w.refusal(&of(value));
        let (_, cast) = refusal.split_once("needs a plain number: write it as ").expect(&refusal);
        w.publish(&of(cast.lines().next().unwrap()));
        w.night(&name, 1);
        assert_eq!(w.on_day(&name, 1), expected);
    }
}
