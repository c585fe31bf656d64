//! The three properties: truth, no drift, and one answer.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::project::partition;
use super::reference::{Bucket, Numbers, Reference};
use super::shape::Indicator;
use super::views::{Answer, Question, Shown, View};
use crate::warehouse::harness::Warehouse;

/// What may be asked of the results at a point of a story.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Demand {
    /// Each is right or flagged.
    Honest,
    /// The same, while the source has a row that runs must refuse. The explorer may refuse too.
    Dirty,
    /// Each is right, and has the status that the reference gives it.
    Settled,
}

/// How often each thing was compared, or happened.
#[derive(Debug, Default)]
pub struct Tally(pub BTreeMap<String, usize>);

impl Tally {
    pub fn add(&mut self, what: &str, count: usize) {
        *self.0.entry(what.into()).or_default() += count;
    }
}

pub struct Check<'a> {
    pub warehouse: &'a Warehouse,
    pub reference: Reference<'a>,
    pub demand: Demand,
    /// The last day that has been asked to run.
    pub last: i64,
    pub tally: &'a mut Tally,
}

fn are_close(found: &Numbers, expected: &Numbers) -> bool {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs().max(1.0);
    found.keys().eq(expected.keys()) && found.values().zip(expected.values()).all(is_close)
}

impl Check<'_> {
    /// Reads every result, and asks the explorer about `explored` of the indicators.
    pub fn all(&mut self, rng: &mut Rng, explored: usize) {
        let (shape, api) = (self.reference.shape, self.warehouse.api());
        let explored =
            rng.choose_multiple(shape.indicators.iter().map(|indicator| indicator.0), explored);
        let mut statuses = BTreeMap::new();
        for (name, indicator) in &shape.indicators {
            let views: &[View] = match indicator {
                _ if !explored.contains(name) => &[View::Results],
                Indicator::Summary(_) => &[View::Results],
                // Its shift is no whole week.
                Indicator::Comparison { .. } => &[View::Results, View::ByDay, View::FromModel],
                _ => &[View::Results, View::ByDay, View::FromModel, View::ByWeek],
            };
            let is_by_city = shape.leaves(name)[0].is_by_city;
            for (model, &view) in
                shape.models().iter().flat_map(|m| views.iter().map(move |v| (m, v)))
            {
                let question = Question { model, name, is_by_city, last: self.last };
                let answer = match question.ask(&api, view) {
                    Ok(answer) => answer,
                    Err(_) if self.demand == Demand::Dirty && view != View::Results => continue,
                    Err(why) => panic!("{model}_{name}, {view:?} is refused: {why}"),
                };
                self.answer(&question, view, &answer);
                for (at, shown) in answer.into_iter().filter(|_| self.demand == Demand::Settled) {
                    let (same, by) =
                        (name.replace("nested", "flat"), format!("{model}_{name}, {view:?}"));
                    let key = (same, at, view == View::ByWeek);
                    let first = statuses.entry(key).or_insert((shown.status.clone(), by.clone()));
                    assert_eq!(first.0, shown.status, "one answer: {} and {by}, {at:?}", first.1);
                    self.tally.add("statuses that agree", usize::from(first.1 != by));
                }
            }
        }
    }

    fn answer(&mut self, question: &Question, view: View, answer: &Answer) {
        for (&at, shown) in answer {
            self.shown(question, view, at, shown);
        }
        let is_left_out =
            |day: &i64| !answer.keys().any(|bucket| (bucket.first..=bucket.last).contains(day));
        for day in (0..=self.last).filter(is_left_out) {
            // A week that the data cuts short leaves out its later days.
            if view != View::ByWeek || self.demand == Demand::Settled {
                let at = match view {
                    View::ByWeek => Bucket::week_of(day, self.last),
                    _ => Bucket::day(day),
                };
                let expected = self.reference.numbers(question.name, question.name, at);
                let may_lack = self.reference.statuses(question.name, Bucket::day(day));
                let is_cut = view == View::ByWeek && may_lack.contains("missing");
                let Question { model, name, .. } = question;
                assert!(
                    expected.is_empty() || is_cut,
                    "truth: {model}_{name}, {view:?} lacks day {day}"
                );
            }
        }
    }

    fn shown(&mut self, question: &Question, view: View, at: Bucket, shown: &Shown) {
        let (&Question { model, name, .. }, status) = (question, &*shown.status);
        let context = format!("{model}_{name}, {view:?}, {at:?} is {status}");
        if self.demand == Demand::Settled {
            let allowed = self.reference.statuses(name, at);
            assert!(allowed.contains(status), "no drift: {context}, and not one of {allowed:?}");
            if status == "missing" && view == View::Results {
                self.table_has_no_number(question, at.last);
            }
        }
        if status == "missing" {
            let has_none = shown.columns.values().all(Numbers::is_empty);
            assert!(has_none, "truth: {context}, and has {:?}", shown.columns);
        }
        if matches!(status, "stale" | "missing") {
            return self.tally.add(status, 1);
        }
        assert!(!self.reference.is_held_back(name, at), "truth: {context} without its load");
        let columns = match self.reference.shape.indicator(name) {
            Indicator::Summary(all) => all.clone(),
            _ => vec![name],
        };
        for column in columns {
            let expected = self.reference.numbers(name, column, at);
            let found = shown.columns.get(column).cloned().unwrap_or_default();
            assert!(
                are_close(&found, &expected),
                "truth: {context}, and its {column} is\n{found:?}, not\n{expected:?}"
            );
            self.tally.add(&format!("numbers {view:?}"), expected.len());
            if self.demand != Demand::Settled {
                self.tally.add("numbers amid trouble", expected.len());
            }
        }
    }

    /// The API hides a missing day's rows, but a BI tool would read them.
    fn table_has_no_number(&mut self, &Question { model, name, .. }: &Question, day: i64) {
        let column = if name == "wide" { "sales" } else { name };
        let found = self.warehouse.sql(&format!(
            "SELECT count({model}_{column}) FROM ${{s}}.{model}_{name} WHERE ds = '{}'",
            partition(day)
        ));
        assert_eq!(found, "0", "truth: {model}_{name} has numbers for the missing day {day}");
    }
}
