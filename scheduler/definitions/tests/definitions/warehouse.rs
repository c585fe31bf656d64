//! What tables, models, indicators and summaries are refused for, where, and with which way out.

use rota_core::CrossCycle;
use rota_definitions::load;

use crate::Dir;

const BASE: &str = "
tables:
  line: {kind: incremental, partition: {column: ds, format: yyyyMMdd}}
  goods: {kind: full, partition: {column: ds, format: yyyyMMdd}, key: [id]}
  shop: {kind: zipper, key: [id], valid: {from: since, to: till}}
  notes: {}
models:
  sales:
    fact: line
    time: {day: line.ds}
    dimensions: {city: city, level: level}
    measures: {amount: amount}
  kept: {fact: line, measures: {amount: amount}, store: table, lifecycle: 30}
  weekly: {fact: notes, measures: {n: n}, store: table, schedule: {every: week, days: [mon]}}
  stock: {fact: goods, time: {day: goods.ds}, measures: {n: n}}
  shops: {fact: shop, measures: {n: n}}
  timeless: {fact: notes, measures: {n: n}}
  twice: {fact: line, time: {made: made_at, paid: paid_at}, measures: {n: n}}
indicators:
  gmv: {model: sales, agg: sum, of: amount}
  kept_gmv: {model: kept, agg: sum, of: amount}
  weekly_n: {model: weekly, agg: count}
  in_stock: {model: stock, agg: sum, of: n}
  shop_count: {model: shops, agg: count}
  note_count: {model: timeless, agg: count}
  twice_n: {model: twice, agg: count}
  by_city: {atomic: gmv, period: 7d, by: [city]}
  by_level: {atomic: gmv, period: 7d, by: [level]}
  by_day: {atomic: gmv, period: 7d, by: [day]}
  monthly: {atomic: gmv, period: cm}
  kept_7d: {atomic: kept_gmv, period: 7d}
  all_notes: {atomic: note_count}
  growth: {compare: by_city, back: 1 week, as: rate}
";

fn with(section: &str, body: &str) -> Dir {
    Dir::new(&[("base.yaml", BASE), ("x.yaml", &format!("{section}:\n  x: {body}\n"))])
}

/// Each case is four lines: the body of `x`, the key below it that is blamed, the cause and the
/// way out.
#[track_caller]
fn assert_each_refused(section: &str, cases: &str) {
    let lines: Vec<&str> = cases.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut wrong = Vec::new();
    for case in lines.chunks(4) {
        let [body, path, cause, way_out] = case.try_into().unwrap();
        let dir = with(section, body);
        let problems = load(dir.path(), None).err().unwrap_or_default();
        let is_right = matches!(&problems[..], [one] if dir.show(one).starts_with("x.yaml:2:")
            && one.path[1..].join(".") == path
            && one.message.to_string().contains(cause)
            && one.message.to_string().contains(way_out));
        if !is_right {
            wrong
                .push((body, problems.iter().map(|problem| dir.show(problem)).collect::<Vec<_>>()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn tables() {
    assert_each_refused(
        "tables",
        "{kind: full}
         x.partition
         `partition`
         {column: ds, format: yyyyMMdd}

         {kind: full, partition: {column: ds, format: dd-MM-yyyy}}
         x.partition.format
         begins with year, month and day
         yyyyMMdd

         {late: 2}
         x.late
         a plain table has no `late`
         set `kind` to incremental

         {name: goods}
         x
         `goods` declares goods too, with another `kind`
         make the two agree",
    );
}

#[test]
fn models() {
    assert_each_refused(
        "models",
        "{fact: lime, measures: {n: n}}
         x.fact
         there is no `lime` under `tables`
         did you mean `line`?

         {fact: line, dimensions: {city: city}}
         x.measures
         needs a measure
         add one

         {fact: line, dimensions: {n: n}, measures: {N: n}}
         x.measures.N
         two fields named `N`
         rename one

         {fact: line, measures: {n: lines.n}}
         x.measures.n
         the model has no table `lines`
         `line`

         {fact: line, measures: {n: st.x}}
         x.measures.n
         the model has no table `st`
         write `line.st.x`

         {fact: line, measures: {n: sum(n)}}
         x.measures.n
         works on many rows
         an indicator's `agg`

         {fact: line, measures: {n: 'n in (select 1)'}}
         x.measures.n
         cannot hold a subquery
         join it

         {fact: line, measures: {n: n}, joins: {j: {table: notes, via: [note]}}}
         x.joins.j.via
         a join must be to a key
         give that table a `key`

         {fact: line, measures: {n: n}, joins: {j: {table: goods, via: [a, b]}}}
         x.joins.j.via
         the whole key of `goods`
         one value for each of id

         {fact: line, measures: {n: n}, joins: {a: {table: goods, via: [b.id]}, b: {table: shop, via: [a.id]}}}
         x.joins.a
         does not lead back to the fact
         name columns of the fact

         {fact: line, measures: {n: j.n}, store: table, joins: {j: {table: shop, via: [a]}}}
         x.joins.j
         cannot follow later changes to shop
         `as_of: fact_date` or `as_of: latest`

         {fact: notes, measures: {n: n}, joins: {j: {table: shop, via: [a], as_of: fact_date}}}
         x.joins.j
         needs to know a fact's date
         a `time`

         {fact: line, measures: {n: n}, lifecycle: 7}
         x.lifecycle
         a logical model has no task
         `store: table`

         {fact: line, measures: {n: n}, store: table, schedule: hourly}
         x.schedule
         built by the day
         at most one slot a day",
    );
}

#[test]
fn atomic_and_derived_indicators() {
    assert_each_refused(
        "indicators",
        "{model: sales, agg: sum, of: amont}
         x.of
         no dimension or measure `amont`
         `amount`

         {atomic: gmv, by: [city, cty]}
         x.by.1
         no dimension `cty`
         `city`

         {atomic: gmv, where: 'city = \"Oslo\"'}
         x.where
         no dimension or measure `Oslo`
         'single quotes'

         {atomic: by_city, period: 30d}
         x.atomic
         results cannot be added up again
         one that has a `model`

         {atomic: in_stock, period: 7d}
         x.period
         would count a row once for each
         use `1d`

         {atomic: shop_count, period: mtd}
         x.period
         would count a row once for each
         use `1d`

         {atomic: note_count, period: 7d}
         x.period
         no time dimension
         declare one under `time`

         {atomic: twice_n, period: 7d}
         x.period
         several time dimensions
         made, paid

         {atomic: kept_gmv, period: 32d}
         x
         up to 31 days back, but `kept` keeps 30
         raise its `lifecycle`

         {atomic: kept_gmv, period: td}
         x
         no lower bound
         give `kept` a `start`

         {atomic: weekly_n}
         x
         `weekly` for each of its own dates, but that has no slot
         the same `schedule`

         {atomic: gmv, lookback: 2, cross_cycle: none}
         x.cross_cycle
         rewrite earlier days
         `cross_cycle: self_success`

         {atomic: gmv, into: by_city}
         x.into
         `by_city` builds by_city too
         change an `into`

         {atomic: gmv, storage: {distribution_key: [city]}}
         x.storage
         names `city`, which the table lacks
         one of x, ds",
    );
}

#[test]
fn composites_and_summaries() {
    assert_each_refused(
        "indicators",
        "{expr: x + by_city}
         x
         in a circle: x -> x
         Change one

         {expr: by_city / by_level}
         x.expr
         `by_city` is by [city] and `by_level` by [level]
         the same `by`

         {expr: gmv * 2}
         x.expr
         `gmv` is atomic
         derive one from it

         {compare: kept_7d, back: 1 month, as: diff}
         x
         up to 37 days back, but `kept` keeps 30
         raise its `lifecycle`

         {compare: monthly, back: 1 week, as: diff}
         x.back
         not another such period
         go back by whole ones

         {compare: by_day, back: 1 week, as: diff}
         x.compare
         is by `day`
         leave that out

         {compare: all_notes, back: 1 week, as: diff}
         x.compare
         no earlier value
         give it a `period`

         {compare: growth, back: 1 year, as: diff}
         x.compare
         `growth` is a comparison itself
         compare a derived indicator",
    );
    assert_each_refused(
        "summaries",
        "{indicators: [by_city, by_level]}
         x.indicators.1
         cannot be matched
         the same `by`

         {indicators: [by_city, by_city]}
         x
         two columns named `by_city`
         rename one",
    );
}

#[test]
fn a_window_may_reach_the_last_day_that_is_kept() {
    with("indicators", "{atomic: kept_gmv, period: 31d}").assert_problems(&[]);
}

#[test]
fn a_task_that_looks_back_waits_for_its_own_previous_success() {
    let project = with("indicators", "{atomic: gmv, period: 1d, lookback: 2}").load().project;
    let modes = ["x", "by_city"].map(|name| project.task(name).unwrap().spec.cross_cycle);
    assert_eq!(modes, [CrossCycle::SelfSuccess, CrossCycle::None]);
}
