//! Right, inner and `latest` joins, over days that are timestamps, dates and integers.

use super::harness::{Setup, Warehouse, on_each_setup};
use crate::support::DAY;

const DEFINITIONS: &str = "
tables:
  visit: {name: '${s}.visits', kind: incremental, partition: {column: dt, type: integer}, late: 1}
  shop: {name: '${s}.shops', kind: full, partition: {column: taken}, key: [shop]}
  channel: {name: '${s}.channels', key: [channel]}
  owner:
    name: ${s}.owners
    kind: zipper
    key: [shop]
    valid: {from: since, to: till, end: inclusive}
models:
  logical: &visits
    fact: visit
    joins:
      s: {table: shop, via: [visit.shop], type: right, as_of: fact_date}
      c: {table: channel, via: [visit.channel], type: inner}
      o: {table: owner, via: [s.shop], as_of: latest}
    time: {seen: visit.seen_at}
    dimensions: {area: s.area, boss: o.boss}
    measures: {n: visit.n}
  stored: {<<: *visits, store: table}
indicators:
  logical_n: {model: logical, agg: sum, of: n}
  stored_n: {model: stored, agg: sum, of: n}
  visits: {model: logical, agg: count}
  logical_1d: {atomic: logical_n, period: 1d, by: [area, boss]}
  stored_1d: {atomic: stored_n, period: 1d, by: [area, boss]}
  visits_1d: {atomic: visits, period: 1d, by: [area, seen], where: area <> 'east' and n > 0}
";

on_each_setup!(members_without_facts_get_a_row_and_late_facts_count);
fn members_without_facts_get_a_row_and_late_facts_count(w: &Warehouse) {
    // 1 and 2 count, and so does 16, though it is later than `late`. 4 and 8 are of other days, and
    // the last two have no channel or no shop.
    w.table(
        "visits",
        "shop text, channel text, n int, seen_at timestamp, dt int",
        "s1 | web |  1 | 2025-03-10 00:00:00 | 20250310
         s1 | web |  2 | 2025-03-10 23:59:59 | 20250311
         s1 | web |  4 | 2025-03-11 00:00:00 | 20250311
         s1 | web |  8 | 2025-03-09 23:59:59 | 20250310
         s1 | web | 16 | 2025-03-10 12:00:00 | 20250312
         s2 | fax | 32 | 2025-03-10 12:00:00 | 20250310
         s9 | web | 64 | 2025-03-10 12:00:00 | 20250310",
    );
    w.table(
        "shops",
        "shop text, area text, taken date",
        "s1 | old   | 2025-03-09
         s1 | north | 2025-03-10
         s2 | south | 2025-03-10
         s3 | east  | 2025-03-10
         s1 | moved | 2025-03-11
         s4 | new   | 2025-03-11
         s4 | new   | 2025-03-12",
    );
    w.table("channels", "channel text", "web \n app");
    w.table(
        "owners",
        "shop text, boss text, since date, till date",
        "s1 | ann | 2024-01-01 | 2025-05-31
         s1 | bob | 2025-06-01 | 9999-12-31
         s3 | cat | 2024-01-01 | NULL",
    );
    w.publish(DEFINITIONS);
    w.backfill("stored", DAY, "2025-03-12");
    w.backfill("*_1d", DAY, DAY);

    let sums = "north | bob | 19 \n south | NULL | 0 \n east | cat | 0";
    assert_eq!(w.results("logical_1d", DAY), sums);
    assert_eq!(w.results("stored_1d", DAY), sums);
    assert_eq!(w.results("visits_1d", DAY), "north | 2025-03-10 | 3 \n south | NULL | 0");
}

on_each_setup!(an_instant_is_on_its_day_in_the_projects_zone: trino_iceberg, spark, postgres);
fn an_instant_is_on_its_day_in_the_projects_zone(w: &Warehouse) {
    let kind = if w.setup == Setup::Postgres { "timestamptz" } else { "timestamp" };
    // Midnight in Shanghai is 16:00 in UTC.
    let times = ["09 15:59:59", "09 16:00:00", "10 15:59:59", "10 16:00:00"];
    let row = |(n, time)| format!("({n}, {kind} '2025-03-{time}.000000 UTC')");
    let rows: Vec<String> = [1, 2, 4, 8].into_iter().zip(times).map(row).collect();
    let rows = rows.join(", ");
    w.sql(&format!("CREATE TABLE ${{s}}.visits AS SELECT * FROM (VALUES {rows}) AS t (n, seen)"));
    w.write(
        "dw",
        "
tables: {visit: {name: '${s}.visits'}}
models: {m: {fact: visit, time: {seen: seen}, measures: {n: n}}}
indicators:
  total: {model: m, agg: sum, of: n}
  daily: {atomic: total, period: 1d, by: [seen]}",
    );
    let path = w.daemon.folder().join("dw/rota.yaml");
    let settings = std::fs::read_to_string(&path).unwrap() + "timezone: Asia/Shanghai\n";
    std::fs::write(path, settings).unwrap();
    w.rota("apply dw --yes").expect(0);
    w.backfill("daily", DAY, DAY);
    assert_eq!(w.results("daily", DAY), "2025-03-10 | 6");
}
