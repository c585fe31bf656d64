//! The ways to read a number, all brought to one form.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use serde_json::Value;

use super::reference::{Bucket, City, Numbers};
use super::shape::{FIRST_DAY, date};
use crate::support::Api;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    Results,
    ByDay,
    /// By day, with a dimension or a filter that no result table has.
    FromModel,
    ByWeek,
}

#[derive(Debug, Default)]
pub struct Shown {
    pub status: String,
    /// By the name of the indicator, less that of its model.
    pub columns: BTreeMap<String, Numbers>,
    keys: BTreeSet<(String, City)>,
}

pub type Answer = BTreeMap<Bucket, Shown>;

pub struct Question<'a> {
    pub model: &'a str,
    pub name: &'a str,
    pub is_by_city: bool,
    pub last: i64,
}

impl Shown {
    fn add(&mut self, column: &str, city: &Value, value: &Value) {
        let city: City = city.as_str().map(Into::into);
        assert!(self.keys.insert((column.into(), city.clone())), "{city:?} is twice in {column}");
        let number = value.as_f64().or(value.as_str().map(|exact| exact.parse().unwrap()));
        self.columns.entry(column.into()).or_default().extend(number.map(|number| (city, number)));
    }
}

fn day(value: &Value) -> i64 {
    (value.as_str().unwrap().parse::<NaiveDate>().unwrap() - FIRST_DAY).num_days()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

impl Question<'_> {
    /// Gives the reason if it is refused.
    pub fn ask(&self, api: &Api, view: View) -> Result<Answer, String> {
        let name = format!("{}_{}", self.model, self.name);
        let range = format!("from={FIRST_DAY}&to={}", date(self.last));
        let more = match (view, self.is_by_city) {
            (View::FromModel, true) => "&by=town",
            (View::FromModel, false) => "&exclude=kind:99",
            (_, true) => "&by=city",
            (_, false) => "",
        };
        let path = match view {
            View::Results => format!("results/{name}?{range}"),
            View::ByWeek => format!("explore?indicator={name}&{range}{more}&grain=week"),
            _ => format!("explore?indicator={name}&{range}{more}"),
        };
        let reply = api.get(&format!("/tenants/shop/projects/dw/{path}"));
        match view {
            _ if reply.status != 200 => Err(reply.text),
            View::Results => Ok(self.results(&reply.expect(200))),
            _ => Ok(self.explored(&reply.expect(200))),
        }
    }

    fn results(&self, reply: &Value) -> Answer {
        let mut answer = Answer::new();
        for bizdate in 0..=self.last {
            let covers = |range: &Value| (day(&range[0])..=day(&range[1])).contains(&bizdate);
            let mut flags = ["missing", "stale", "incomplete"].into_iter();
            let status = flags.find(|flag| list(&reply[flag]).iter().any(covers));
            answer.entry(Bucket::day(bizdate)).or_default().status =
                status.unwrap_or("fresh").into();
        }
        let columns = list(&reply["columns"]).iter().enumerate();
        for (at, column) in columns.skip(1 + usize::from(self.is_by_city)) {
            let column = column.as_str().unwrap().split_once('_').unwrap().1;
            for row in list(&reply["rows"]) {
                let city = if self.is_by_city { &row[1] } else { &Value::Null };
                answer.get_mut(&Bucket::day(day(&row[0]))).unwrap().add(column, city, &row[at]);
            }
        }
        answer
    }

    /// A bucket that is computed and has no rows is left out.
    fn explored(&self, reply: &Value) -> Answer {
        let (mut answer, at) = (Answer::new(), 3 + usize::from(self.is_by_city));
        for row in list(&reply["rows"]) {
            let shown = answer.entry(Bucket::between(day(&row[0]), day(&row[1]))).or_default();
            shown.status = row[at + 1].as_str().unwrap().into();
            shown.add(self.name, if self.is_by_city { &row[3] } else { &Value::Null }, &row[at]);
        }
        answer
    }
}
