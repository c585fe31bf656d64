//! Results may be the only record of the days that a table has dropped.

use super::{DAILY, PAID, march, project};
use crate::support::assert_has;
use crate::warehouse::harness::{Setup, Warehouse};

#[test]
fn results_outlast_the_days_that_a_table_drops() {
    for table in [DAILY, "kind: plain"] {
        let w = Warehouse::on(Setup::Embedded);
        w.table(
            "o",
            "ds text, paid text, amount int",
            &(1..=12)
                .map(|day| format!("202503{day:02} | {} | 1\n", march(day)))
                .collect::<String>(),
        );
        let definitions = |more: &str| {
            project(&format!("{table}{more}"), PAID, "  gmv_td: {atomic: gmv, period: td}")
        };
        w.publish(&definitions(""));
        w.backfill("gmv_*", &march(1), &march(10));
        w.sql("DELETE FROM ${s}.o WHERE ds = '20250301'");
        assert_has(&w.failure("gmv_td", &march(11)), "has lost all its rows of 2025-03-01");
        w.publish(&definitions(", retention: 11"));
        w.night("gmv_1d", 12);
        assert_has(&w.failure("gmv_td", &march(12)), "no longer keeps");
        assert_has(&w.failure("gmv_1d", &march(1)), "no longer keeps");
        assert_eq!([w.on_day("gmv_1d", 1), w.on_day("gmv_td", 10)], ["1", "10"], "{table}");
    }
}

#[test]
fn a_rerun_empties_a_dropped_day_only_if_it_names_that_date_alone() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250301 | 10\n20250302 | 20\n20250303 | 30");
    let definitions = |table: &str| {
        project(table, "store: table, start: 2025-03-01", "  gmv_td: {atomic: gmv, period: td}")
    };
    w.publish(&definitions(DAILY));
    w.backfill("m gmv_*", &march(1), &march(3));
    w.sql("DELETE FROM ${s}.o WHERE ds = '20250301'");
    let edited = |table: &str| definitions(table).replace("o.amount}", "o.amount * 1}");
    let stored = || w.sql("SELECT sum(amount) FROM ${s}.m");
    for (table, way_out) in [
        (DAILY.into(), "retention: 90"),
        (format!("{DAILY}, retention: 30"), "retention: 90"),
        (format!("{DAILY}, retention: 2"), "rota mark-success"),
    ] {
        w.publish(&edited(&table));
        let rerun =
            w.rota("rerun shop/dw/m --from 2025-03-01 --to 2025-03-03 --yes --wait").expect(1);
        assert_has(&rerun.stderr, way_out);
        assert_eq!(stored(), "60");
    }
    w.rota("mark-success shop/dw/m --date 2025-03-01 --yes").expect(0);
    w.rota("rerun shop/dw/gmv_* --stale --yes --wait").expect(0);
    assert_eq!([w.on_day("gmv_1d", 1), w.on_day("gmv_td", 3)], ["10", "60"]);

    w.publish(&edited(DAILY));
    w.night("m", 1);
    assert_eq!(stored(), "50");
}

#[test]
fn a_comparison_keeps_its_number_when_its_earlier_window_has_expired() {
    let w = Warehouse::on(Setup::Embedded);
    w.table("o", "ds text, amount int", "20250301 | 10\n20250302 | 20\n20250303 | 35");
    w.publish(&project(
        &format!("{DAILY}, retention: 3"),
        "",
        "  change: {compare: gmv_1d, back: 2 days, as: diff}",
    ));
    w.night("change", 3);
    w.reload("o", "20250303 | 35\n20250304 | 1\n20250305 | 2");
    w.night("change", 5);
    assert_has(&w.failure("change", &march(3)), "have since expired");
    assert_eq!([w.on_day("change", 3), w.on_day("change", 5)], ["25", "-33"]);
}
