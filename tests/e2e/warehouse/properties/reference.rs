//! What a careful person would work out from the source rows. It keeps nothing between questions.

use std::collections::{BTreeMap, BTreeSet};

use super::shape::{Derived, Fact, Indicator, Join, Period, Shape};
use super::source::{Order, Source};

pub type City = Option<String>;
/// A NULL is left out, as it says no more than the lack of a row.
pub type Numbers = BTreeMap<City, f64>;

/// The days that one number stands for: a business date, or a week so far.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bucket {
    pub first: i64,
    pub last: i64,
    /// For an earlier window, how far back it is. Its joins are still as of the business date.
    shift: i64,
}

impl Bucket {
    pub fn day(day: i64) -> Self {
        Self::between(day, day)
    }

    pub fn between(first: i64, last: i64) -> Self {
        Self { first, last, shift: 0 }
    }

    /// As much of a day's week as a story has told up to `last`.
    pub fn week_of(day: i64, last: i64) -> Self {
        let monday = day - (day + 4) % 7;
        Self::between(monday.max(0), last.min(monday + 6))
    }

    fn back(self, days: i64) -> Self {
        Self { first: self.first - days, last: self.last - days, shift: days }
    }

    /// The first day of a window, if it has one.
    fn start(self, period: Period) -> Option<i64> {
        match period {
            Period::Days(1) => Some(self.first),
            Period::Days(days) => Some(self.last + 1 - days),
            Period::ToDate | Period::None => None,
        }
    }
}

pub struct Reference<'a> {
    pub shape: &'a Shape,
    pub source: &'a Source,
}

impl Reference<'_> {
    fn readable(&self) -> impl Iterator<Item = &Order> {
        let is_gated = self.shape.has_loader && self.shape.fact != Fact::Plain;
        let is_loaded = |day| self.source.loads.get(&day) == Some(&true);
        self.source.orders.iter().filter(move |order| !is_gated || is_loaded(order.arrived))
    }

    fn city(&self, order: &Order, bizdate: i64) -> City {
        let mut shops = self.source.shops.iter().filter(|shop| Some(shop.id) == order.shop);
        let shop = match self.shape.join {
            Join::None => return order.city.map(Into::into),
            Join::Plain => shops.next(),
            Join::Incremental => shops.find(|shop| shop.day <= bizdate),
            Join::Full => shops.find(|shop| Some(shop.day) == order.time),
            Join::Zipper => {
                let time = order.time?;
                shops.find(|shop| shop.day <= time && shop.end.is_none_or(|end| time < end))
            }
        };
        shop?.city.map(Into::into)
    }

    fn rows(&self, derived: &Derived, at: Bucket) -> Vec<(City, &Order)> {
        let window = at.start(derived.period).unwrap_or(i64::MIN)..=at.last;
        let is_in = |order: &&Order| match (derived.period, self.shape.fact) {
            (Period::None, Fact::Plain) => order.time.is_none_or(|time| time <= at.last),
            (Period::None, _) => order.arrived <= at.last,
            _ => order.time.is_some_and(|time| window.contains(&time)),
        };
        let is_of_kind = |order: &&Order| derived.kind.is_none() || order.kind == derived.kind;
        // A week agrees with its days, so each of them is its own business date.
        let is_daily = derived.period == Period::Days(1);
        let city = |order: &Order| {
            self.city(order, order.time.filter(|_| is_daily).unwrap_or(at.last) + at.shift)
        };
        let keyed = |order| (city(order).filter(|_| derived.is_by_city), order);
        self.readable().filter(is_in).filter(is_of_kind).map(keyed).collect()
    }

    fn aggregate(&self, derived: &Derived, at: Bucket, city: &City) -> Option<f64> {
        let rows = self.rows(derived, at).into_iter().filter(|row| row.0 == *city);
        let rows: Vec<&Order> = rows.map(|row| row.1).collect();
        let cents: Vec<i64> = rows.iter().filter_map(|order| order.cents).collect();
        let money = |cents: i64| (cents * self.shape.factor) as f64 / 100.0;
        let shops: BTreeSet<i64> = rows.iter().filter_map(|order| order.shop).collect();
        match derived.agg {
            "count" => Some(rows.len() as f64),
            "count_distinct" => Some(shops.len() as f64),
            "sum" => Some(money(cents.iter().sum())),
            "avg" => (!cents.is_empty()).then(|| money(cents.iter().sum()) / cents.len() as f64),
            _ => cents.iter().copied().max().map(money),
        }
    }

    fn first_day(&self) -> i64 {
        self.source.orders[0].arrived
    }

    fn begins_before(&self, name: &str, at: Bucket, day: i64) -> bool {
        self.shape.leaves(name).iter().any(|leaf| at.start(leaf.period).unwrap_or(at.last) < day)
    }

    /// Whether a comparison in it has an earlier window that reaches before the data.
    fn lacks_earlier(&self, name: &str, at: Bucket) -> bool {
        match self.shape.indicator(name) {
            Indicator::Comparison { of, back, .. } => {
                self.begins_before(of, at.back(*back), self.first_day())
            }
            Indicator::Summary(all) => all.iter().any(|member| self.lacks_earlier(member, at)),
            _ => false,
        }
    }

    fn value(&self, name: &str, at: Bucket, city: &City) -> Option<f64> {
        match self.shape.indicator(name) {
            Indicator::Derived(derived) => self.aggregate(derived, at, city),
            Indicator::Formula(terms) => terms
                .iter()
                .map(|(sign, operand)| Some(sign * self.value(operand, at, city)?))
                .sum(),
            Indicator::Comparison { .. } if self.lacks_earlier(name, at) => None,
            Indicator::Comparison { of, back, form } => {
                let (now, before) =
                    (self.value(of, at, city), self.value(of, at.back(*back), city)?);
                match *form {
                    "value" => Some(before),
                    "diff" => Some(now? - before),
                    _ => (before.abs() > 1e-9).then_some((now? - before) / before.abs()),
                }
            }
            Indicator::Summary(_) => unreachable!("a summary has only its operands' numbers"),
        }
    }

    fn cities(&self, name: &str, at: Bucket) -> BTreeSet<City> {
        match self.shape.indicator(name) {
            Indicator::Derived(derived) if !derived.is_by_city => [None].into(),
            Indicator::Derived(derived) => {
                self.rows(derived, at).into_iter().map(|row| row.0).collect()
            }
            Indicator::Formula(terms) => {
                terms.iter().flat_map(|term| self.cities(term.1, at)).collect()
            }
            Indicator::Comparison { of, .. } if self.lacks_earlier(name, at) => self.cities(of, at),
            Indicator::Comparison { of, back, .. } => {
                &self.cities(of, at) | &self.cities(of, at.back(*back))
            }
            Indicator::Summary(all) => {
                all.iter().flat_map(|member| self.cities(member, at)).collect()
            }
        }
    }

    /// One column of an indicator or a summary.
    pub fn numbers(&self, name: &str, column: &str, at: Bucket) -> Numbers {
        let number = |city: City| self.value(column, at, &city).map(|value| (city, value));
        self.cities(name, at).into_iter().filter_map(number).collect()
    }

    /// Whether it reads a load that has failed, or has not been reported.
    pub fn is_held_back(&self, name: &str, at: Bucket) -> bool {
        let loads = &self.source.loads;
        let is_bad = |day| day >= 0 && loads.get(&day) != Some(&true);
        let reads_bad = |derived: &Derived| match self.shape.fact {
            Fact::Plain => self.source.has_latest_load_failed,
            _ => (at.start(derived.period).unwrap_or(0)..=at.last).any(is_bad),
        };
        self.shape.has_loader && self.shape.leaves(name).iter().any(reads_bad)
    }

    /// Whether a window of it, earlier or not, has a day with no sign that anybody loaded it.
    fn has_gap(&self, name: &str, at: Bucket) -> bool {
        match self.shape.indicator(name) {
            _ if self.shape.has_loader || self.shape.allows_empty => false,
            Indicator::Derived(derived) => {
                let shows = |order: &Order, day| {
                    (self.shape.fact != Fact::Plain && order.arrived == day)
                        || (derived.period != Period::None && order.time == Some(day))
                };
                let mut days = at.start(derived.period).unwrap_or(self.first_day())..=at.last;
                days.any(|day| !self.readable().any(|order| shows(order, day)))
            }
            Indicator::Formula(terms) => terms.iter().any(|term| self.has_gap(term.1, at)),
            Indicator::Comparison { of, back, .. } => {
                self.has_gap(of, at) || self.has_gap(of, at.back(*back))
            }
            Indicator::Summary(all) => all.iter().any(|member| self.has_gap(member, at)),
        }
    }

    /// The statuses that it may have once all has run. There are several only where the rules leave
    /// a choice: a table's last day may be that of its partitions or of its rows, and with
    /// `allow_empty` the days before the data may count as known.
    pub fn statuses(&self, name: &str, at: Bucket) -> BTreeSet<&'static str> {
        let Shape { fact, has_loader, allows_empty, .. } = *self.shape;
        let has_period = self.shape.leaves(name)[0].period != Period::None;
        let late = match fact {
            Fact::Plain if !has_period => return ["fresh"].into(),
            Fact::ByColumn { late } => late.filter(|_| has_period),
            _ => None,
        };
        let last_time = self.readable().filter_map(|order| order.time).max();
        let ends = match fact {
            _ if has_loader => [self.source.loads.keys().last().copied(); 2],
            Fact::Plain => [last_time; 2],
            _ => [last_time, self.readable().map(|order| order.arrived).max()],
        };
        // A loader vouches for its first day even if that has no rows.
        let first = if has_loader { 0 } else { self.first_day() };
        let status = |first: i64, end: i64| {
            let is_arriving = late.is_some_and(|late| at.last + late > end);
            if !allows_empty && !(first..=end).contains(&at.last) {
                "missing"
            } else if self.begins_before(name, at, first)
                || self.lacks_earlier(name, at)
                || is_arriving
                || self.has_gap(name, at)
            {
                "incomplete"
            } else {
                "fresh"
            }
        };
        let firsts = [first, if allows_empty { i64::MIN } else { first }];
        firsts.iter().flat_map(|&first| ends.map(|end| status(first, end.unwrap_or(-1)))).collect()
    }
}
