//! What a story's project declares. Days are numbered from [`FIRST_DAY`].

use chrono::{NaiveDate, TimeDelta};
use fastrand::Rng;

/// A Friday, so that a story takes in the end of one week and the start of the next.
pub const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2024, 2, 23).unwrap();

pub fn date(day: i64) -> NaiveDate {
    FIRST_DAY + TimeDelta::days(day)
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The kind of the fact, and where its time is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fact {
    ByPartition,
    ByColumn { late: Option<i64> },
    Plain,
}

/// Where the dimension `city` comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Join {
    None,
    Plain,
    Full,
    Zipper,
    Incremental,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Period {
    Days(i64),
    ToDate,
    None,
}

#[derive(Debug, Clone, Copy)]
pub struct Derived {
    pub agg: &'static str,
    /// It takes only the rows of this kind.
    pub kind: Option<i64>,
    pub period: Period,
    pub is_by_city: bool,
}

#[derive(Debug, Clone)]
pub enum Indicator {
    Derived(Derived),
    /// Operands, each with its sign.
    Formula(Vec<(f64, &'static str)>),
    Comparison {
        of: &'static str,
        back: i64,
        form: &'static str,
    },
    Summary(Vec<&'static str>),
}

#[derive(Debug, Clone)]
pub struct Shape {
    pub fact: Fact,
    pub join: Join,
    pub has_changed_at: bool,
    pub has_key: bool,
    pub has_loader: bool,
    pub allows_empty: bool,
    /// The measure is the amount times this.
    pub factor: i64,
    pub indicators: Vec<(&'static str, Indicator)>,
}

impl Shape {
    /// Any five seeds in a row have each sort of fact, and each sort of join.
    pub fn random(seed: u64, rng: &mut Rng) -> Self {
        let late = Some(rng.i64(1..=2));
        let facts = [
            Fact::ByColumn { late },
            Fact::ByPartition,
            Fact::Plain,
            Fact::ByColumn { late: None },
        ];
        let joins = [Join::Zipper, Join::Full, Join::Plain, Join::None, Join::Incremental];
        let has_changed_at = seed % 5 == 4;
        Self {
            fact: facts.get(seed as usize % 5).copied().unwrap_or(pick(rng, &facts)),
            join: joins[(seed + seed / 5) as usize % 5],
            has_changed_at,
            has_key: has_changed_at || rng.bool(),
            has_loader: rng.bool(),
            allows_empty: rng.u8(..6) == 0,
            factor: 1,
            indicators: indicators(rng),
        }
    }

    /// A logical model cannot follow `changed_at`.
    pub fn models(&self) -> &'static [&'static str] {
        if self.has_changed_at { &["stored"] } else { &["stored", "logical"] }
    }

    pub fn indicator(&self, name: &str) -> &Indicator {
        &self.indicators.iter().find(|indicator| indicator.0 == name).unwrap().1
    }

    /// The derived indicators that it comes from.
    pub fn leaves(&self, name: &str) -> Vec<Derived> {
        match self.indicator(name) {
            Indicator::Derived(derived) => vec![*derived],
            Indicator::Formula(terms) => {
                terms.iter().flat_map(|term| self.leaves(term.1)).collect()
            }
            Indicator::Comparison { of, .. } => self.leaves(of),
            Indicator::Summary(names) => {
                names.iter().flat_map(|member| self.leaves(member)).collect()
            }
        }
    }

    /// Changes the meaning of the measure, or of one derived indicator.
    pub fn edit(&mut self, rng: &mut Rng) -> String {
        let at = rng.usize(..self.indicators.len());
        let (name, Indicator::Derived(derived)) = &mut self.indicators[at] else {
            self.factor += 1;
            return "the measure".into();
        };
        match derived.period {
            Period::Days(days) if days > 1 => derived.period = Period::Days(days + 1),
            _ => derived.kind = Some(derived.kind.map_or(0, |kind| (kind + 1) % 3)),
        }
        (*name).into()
    }
}

fn indicators(rng: &mut Rng) -> Vec<(&'static str, Indicator)> {
    let derived = |agg, kind, period, is_by_city| {
        Indicator::Derived(Derived { agg, kind, period, is_by_city })
    };
    let daily = |kind| derived("sum", Some(kind), Period::Days(1), true);
    let agg = pick(rng, &["sum", "count", "count_distinct", "avg", "max"]);
    let (of, form) = (pick(rng, &["sales", "net", "span"]), pick(rng, &["value", "diff", "rate"]));
    vec![
        ("span", derived(agg, None, Period::Days(rng.i64(2..=3)), true)),
        ("sales", daily(0)),
        ("refunds", daily(1)),
        ("fees", daily(2)),
        ("ever", derived("sum", None, Period::ToDate, rng.u8(..3) == 0)),
        ("whole", derived(pick(rng, &["sum", "count"]), None, Period::None, rng.u8(..3) == 0)),
        ("net", Indicator::Formula(vec![(1.0, "sales"), (-1.0, "refunds")])),
        ("nested", Indicator::Formula(vec![(1.0, "net"), (1.0, "fees")])),
        ("flat", Indicator::Formula(vec![(1.0, "sales"), (-1.0, "refunds"), (1.0, "fees")])),
        ("change", Indicator::Comparison { of, back: rng.i64(1..=2), form }),
        ("wide", Indicator::Summary(vec!["sales", "span", "nested", "change"])),
    ]
}
