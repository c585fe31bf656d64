//! A random model, its data, and four indicators on it. Days are numbered from [`FIRST_DAY`].

use chrono::{NaiveDate, TimeDelta};
use fastrand::Rng;

/// A Thursday. The days take in a whole week's end, a leap day and a month's end.
pub const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2024, 2, 22).unwrap();
pub const DAYS: i64 = 12;

pub fn date(day: i64) -> NaiveDate {
    FIRST_DAY + TimeDelta::days(day)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Incremental,
    Full,
    Zipper,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub id: Option<i64>,
    /// The key of a row in each table that hangs on this one.
    pub link: Option<i64>,
    pub tag: Option<i64>,
    pub n: Option<i64>,
    pub gone: Option<i64>,
    pub happened: Option<i64>,
    /// Its partition, or its first day in a zipper.
    pub day: i64,
    /// Its first day out of a zipper.
    pub end: Option<i64>,
}

#[derive(Debug)]
pub struct Table {
    pub kind: Kind,
    pub rows: Vec<Row>,
    pub hides_gone: bool,
    pub includes_end: bool,
    /// These three say how it is joined, unless it is the fact.
    pub parent: usize,
    pub join: &'static str,
    pub as_of: &'static str,
}

#[derive(Debug)]
pub struct Derived {
    pub agg: &'static str,
    /// The table whose `n` it takes. A count may have none.
    pub of: Option<usize>,
    pub period: Option<&'static str>,
    /// The table whose `tag` must not be 1.
    pub filter: Option<usize>,
}

#[derive(Debug)]
pub struct Case {
    /// The fact comes first.
    pub tables: Vec<Table>,
    /// Otherwise the time dimension is `happened`.
    pub time_is_partition: bool,
    pub late: Option<i64>,
    /// The tables whose `tag` is a dimension.
    pub by: Vec<usize>,
    pub operands: [Derived; 2],
    pub operator: char,
    /// Otherwise the first operand is compared.
    pub compares_formula: bool,
    pub back: i64,
    pub form: &'static str,
    pub bizdate: i64,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn or_null(rng: &mut Rng, values: std::ops::Range<i64>) -> Option<i64> {
    (rng.u8(..7) > 0).then(|| rng.i64(values))
}

impl Row {
    fn random(rng: &mut Rng, id: Option<i64>, day: i64, end: Option<i64>) -> Self {
        Self {
            id,
            link: or_null(rng, 0..5),
            tag: or_null(rng, 0..3),
            n: or_null(rng, -3..10),
            gone: pick(rng, &[Some(0), Some(0), Some(0), None, Some(1)]),
            happened: or_null(rng, (day - 2).max(0)..day + 1),
            day,
            end,
        }
    }
}

impl Table {
    fn random(rng: &mut Rng, position: usize, may_be_right: bool) -> Self {
        let kinds = [Kind::Plain, Kind::Incremental, Kind::Incremental, Kind::Full, Kind::Zipper];
        let kind = pick(rng, if position == 0 { &kinds } else { &kinds[2..] });
        let kind = if position > 0 && rng.u8(..5) == 0 { Kind::Plain } else { kind };
        let present: Vec<i64> = (0..DAYS).filter(|_| rng.u8(..6) > 0).chain([1]).collect();
        let keys = if position > 0 { 4 } else { pick(rng, &[8, 40]) };
        let mut rows = Vec::new();
        for id in (0..keys).map(Some).chain([None]) {
            let mut day = pick(rng, &present);
            match kind {
                Kind::Plain | Kind::Incremental => rows.push(Row::random(rng, id, day, None)),
                Kind::Full => {
                    for day in (0..DAYS).filter(|day| present.contains(day)) {
                        rows.extend((rng.u8(..5) > 0).then(|| Row::random(rng, id, day, None)));
                    }
                }
                Kind::Zipper => {
                    day /= 3;
                    while day < DAYS {
                        let end = Some(day + rng.i64(1..7)).filter(|&end| end < DAYS);
                        rows.push(Row::random(rng, id, day, end));
                        day = end.map_or(DAYS, |end| end + pick(rng, &[0, 0, 1]));
                    }
                }
            }
        }
        // The data begins on the first day, so that no earlier window reaches before it.
        let first = Row::random(rng, Some(100), 0, Some(1));
        rows.push(Row { gone: None, happened: Some(0), ..first });
        let joins = ["left", "left", "inner", "right"];
        Self {
            kind,
            rows,
            hides_gone: rng.bool(),
            includes_end: rng.bool(),
            parent: rng.usize(..position.max(1)),
            join: pick(rng, &joins[..3 + usize::from(may_be_right)]),
            as_of: pick(rng, &["fact_date", "fact_date", "business_date", "latest"]),
        }
    }

    pub fn has_snapshots(&self) -> bool {
        matches!(self.kind, Kind::Full | Kind::Zipper)
    }
}

impl Case {
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut tables: Vec<Table> = Vec::new();
        for position in 0..rng.usize(1..=4) {
            let may_be_right = position > 0 && tables.iter().all(|table| table.join != "right");
            tables.push(Table::random(rng, position, may_be_right));
        }
        let (fact, count, compares_formula) = (tables[0].kind, tables.len(), rng.bool());
        let operands = [true, compares_formula].map(|is_compared| {
            // Shifted, the last three would begin before the first day or be refused.
            let periods = ["1d", "3d", "5d", "wtd", "td", "", "mtd", "cw", "cm"];
            let usable = if is_compared { 5 + usize::from(fact != Kind::Plain) } else { 9 };
            let agg = pick(rng, &["sum", "count", "count_distinct", "avg", "min", "max"]);
            Derived {
                agg,
                of: (agg != "count" || rng.bool()).then(|| rng.usize(..count) * rng.usize(..2)),
                period: Some(pick(rng, &periods[..usable])).filter(|period| !period.is_empty()),
                filter: (rng.u8(..3) == 0).then(|| rng.usize(..count)),
            }
        });
        let time_is_partition = fact == Kind::Incremental && rng.bool();
        Self {
            tables,
            time_is_partition,
            late: (fact == Kind::Incremental && rng.bool()).then_some(2),
            by: (0..count).filter(|_| rng.bool()).collect(),
            operands,
            operator: pick(rng, &['/', '-']),
            compares_formula,
            back: rng.i64(1..=3),
            form: pick(rng, &["value", "diff", "rate"]),
            bizdate: rng.i64(8..DAYS),
        }
    }

    /// A stored day cannot follow the business date of a later run.
    pub fn can_be_stored(&self) -> bool {
        let follows_the_run =
            |table: &Table| table.has_snapshots() && table.as_of == "business_date";
        self.tables[0].kind == Kind::Plain || !self.tables[1..].iter().any(follows_the_run)
    }
}
