//! The numbers of a case, row by row, as the manual defines them.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Datelike;
use serde_json::{Value, json};

use super::case::{Case, Derived, Kind, Row, Table, date};
use crate::warehouse::harness::Rows;

/// A row of each table, where there is one.
type Joined<'a> = Vec<Option<&'a Row>>;
type Key = Vec<Option<i64>>;

struct Column {
    values: BTreeMap<Key, Option<f64>>,
    if_missing: Option<f64>,
}

impl Column {
    fn get(&self, key: &Key) -> Option<f64> {
        self.values.get(key).copied().unwrap_or(self.if_missing)
    }

    fn merge(&self, other: &Self, apply: impl Fn(Option<f64>, Option<f64>) -> Option<f64>) -> Self {
        let keys = self.values.keys().chain(other.values.keys());
        let values = keys.map(|key| (key.clone(), apply(self.get(key), other.get(key))));
        Self { values: values.collect(), if_missing: apply(self.if_missing, other.if_missing) }
    }
}

fn divide(a: f64, b: f64) -> Option<f64> {
    (b != 0.0).then(|| a / b)
}

fn window(period: &str, day: i64) -> (i64, i64) {
    let back_to =
        |is_it: &dyn Fn(i64) -> bool| (day - 40..=day).rfind(|&earlier| is_it(earlier)).unwrap();
    let weekday = |day| date(day).weekday().number_from_monday();
    match period {
        "td" => (i64::MIN, day),
        "wtd" => (back_to(&|earlier| weekday(earlier) == 1), day),
        "mtd" => (back_to(&|earlier| date(earlier).day() == 1), day),
        "cw" => window("wtd", back_to(&|earlier| weekday(earlier) == 7)),
        "cm" => window("mtd", back_to(&|earlier| date(earlier + 1).day() == 1)),
        _ => (day + 1 - period.trim_end_matches('d').parse::<i64>().unwrap(), day),
    }
}

/// The rows of a table on a day, which may be unknown.
fn visible<'a>(table: &'a Table, as_of: &str, day: Option<i64>) -> Vec<&'a Row> {
    let holds = |row: &&Row| match (table.kind, as_of) {
        (Kind::Plain | Kind::Incremental, _) => true,
        (Kind::Full, "latest") => table.rows.iter().all(|other| other.day <= row.day),
        (Kind::Zipper, "latest") => row.end.is_none(),
        (Kind::Full, _) => Some(row.day) == day,
        (Kind::Zipper, _) => day.is_some_and(|day| (row.day..row.end.unwrap_or(99)).contains(&day)),
    };
    table.rows.iter().filter(holds).filter(|row| !table.hides_gone || row.gone != Some(1)).collect()
}

impl Case {
    fn candidates(&self, position: usize, fact_date: Option<i64>) -> Vec<&Row> {
        let table = &self.tables[position];
        let day = if table.as_of == "fact_date" { fact_date } else { Some(self.bizdate) };
        let mut rows = visible(table, table.as_of, day);
        rows.retain(|row| table.kind != Kind::Incremental || row.day <= self.bizdate);
        rows
    }

    /// Joins these tables to the row. `None` if that drops it.
    fn join<'a>(
        &'a self,
        mut row: Joined<'a>,
        to: &[usize],
        on: Option<i64>,
    ) -> Option<Joined<'a>> {
        for &position in to {
            let table = &self.tables[position];
            let link = row[table.parent].and_then(|parent| parent.link);
            let mut candidates = self.candidates(position, on).into_iter();
            row[position] = candidates.find(|candidate| link.is_some() && candidate.id == link);
            if row[position].is_none() && table.join != "left" {
                return None;
            }
        }
        Some(row)
    }

    fn alone<'a>(&self, position: usize, row: &'a Row) -> Joined<'a> {
        (0..self.tables.len()).map(|index| (index == position).then_some(row)).collect()
    }

    fn facts(&self, derived: &Derived, day: i64) -> Vec<Joined<'_>> {
        let (fact, others) = (&self.tables[0], Vec::from_iter(1..self.tables.len()));
        let time = |row: &Row| if self.time_is_partition { Some(row.day) } else { row.happened };
        let is_in = |row: &&Row| match derived.period.map(|period| window(period, day)) {
            Some((first, last)) => {
                time(row).is_some_and(|happened| (first..=last).contains(&happened))
            }
            None if fact.kind == Kind::Plain => row.happened.is_none_or(|happened| happened <= day),
            None => fact.kind != Kind::Incremental || row.day <= day,
        };
        let joined = |row| {
            let fact_date = if fact.has_snapshots() { Some(day) } else { time(row) };
            self.join(self.alone(0, row), &others, fact_date)
        };
        visible(fact, "", Some(day)).into_iter().filter(is_in).filter_map(joined).collect()
    }

    /// The members of a right join that have none of these facts.
    fn idle(&self, derived: &Derived, day: i64, facts: &[Joined]) -> Vec<Joined<'_>> {
        let Some(right) = self.tables.iter().position(|table| table.join == "right") else {
            return Vec::new();
        };
        let mut side = vec![right];
        for (position, table) in self.tables.iter().enumerate().skip(right + 1) {
            side.extend(side.contains(&table.parent).then_some(position));
        }
        let on = Some(match self.tables[0].kind {
            Kind::Plain => self.bizdate,
            Kind::Incremental => derived.period.map_or(day, |period| window(period, day).1),
            Kind::Full | Kind::Zipper => day,
        });
        let is_idle = |row: &&Row| facts.iter().all(|fact| fact[right].unwrap().id != row.id);
        let members = self.candidates(right, on).into_iter().filter(is_idle);
        let members = members.filter_map(|row| self.join(self.alone(right, row), &side[1..], on));
        let filter = derived.filter.filter(|position| side.contains(position));
        members.filter(|row| passes(row, filter)).collect()
    }

    fn derived(&self, derived: &Derived, day: i64) -> Column {
        let key =
            |row: &Joined| self.by.iter().map(|&position| row[position]?.tag).collect::<Key>();
        let mut facts = self.facts(derived, day);
        facts.retain(|row| passes(row, derived.filter));
        let keys = self.idle(derived, day, &facts).iter().map(key).collect::<Vec<_>>();
        let keys = keys.into_iter().chain(self.by.is_empty().then(Vec::new));
        let mut groups: BTreeMap<Key, Vec<i64>> = keys.map(|key| (key, Vec::new())).collect();
        for row in &facts {
            let value = derived.of.map_or(Some(1), |position| row[position]?.n);
            groups.entry(key(row)).or_default().extend(value);
        }
        let apply = |values: &[i64]| match derived.agg {
            "sum" => Some(values.iter().sum::<i64>() as f64),
            "count" => Some(values.len() as f64),
            "count_distinct" => Some(BTreeSet::from_iter(values).len() as f64),
            "avg" => divide(values.iter().sum::<i64>() as f64, values.len() as f64),
            "min" => values.iter().min().map(|&value| value as f64),
            _ => values.iter().max().map(|&value| value as f64),
        };
        let values = groups.into_iter().map(|(key, values)| (key, apply(&values))).collect();
        Column { values, if_missing: apply(&[]) }
    }

    fn formula(&self, day: i64) -> Column {
        let [x, y] = self.operands.each_ref().map(|operand| self.derived(operand, day));
        x.merge(&y, |x, y| if self.operator == '/' { divide(x?, y?) } else { Some(x? - y?) })
    }

    fn comparison(&self) -> Column {
        let [now, before] = [0, self.back].map(|back| match self.compares_formula {
            true => self.formula(self.bizdate - back),
            false => self.derived(&self.operands[0], self.bizdate - back),
        });
        now.merge(&before, |now, before| match self.form {
            "value" => before,
            "diff" => Some(now? - before?),
            _ => divide(now? - before?, before?.abs()),
        })
    }
}

fn passes(row: &Joined, filter: Option<usize>) -> bool {
    filter.is_none_or(|position| row[position].and_then(|row| row.tag).is_some_and(|tag| tag != 1))
}

/// The dimensions, and one of the four indicators.
pub fn indicator(case: &Case, name: &str) -> Rows {
    let column = match name {
        "x" | "y" => case.derived(&case.operands[usize::from(name == "y")], case.bizdate),
        "formula" => case.formula(case.bizdate),
        _ => case.comparison(),
    };
    let row = |(key, value): (&Key, _)| {
        key.iter().map(|tag| json!(tag)).chain([json!(value)]).collect::<Value>()
    };
    Rows::of(&column.values.iter().map(row).collect())
}

/// The dimensions, both operands, the formula and the comparison.
pub fn summary(case: &Case) -> Rows {
    let [x, y] = case.operands.each_ref().map(|operand| case.derived(operand, case.bizdate));
    let columns = [x, y, case.formula(case.bizdate), case.comparison()];
    let keys: BTreeSet<&Key> = columns.iter().flat_map(|column| column.values.keys()).collect();
    let row = |key: &Key| {
        let values = columns.iter().map(|column| json!(column.get(key)));
        key.iter().map(|tag| json!(tag)).chain(values).collect::<Value>()
    };
    Rows::of(&keys.into_iter().map(row).collect())
}
