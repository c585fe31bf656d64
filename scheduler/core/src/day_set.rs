//! A set of business dates, kept as ranges.

use std::fmt;

use chrono::{Days, NaiveDate};
use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::messages::values as messages;

const DAY: Days = Days::new(1);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaySet(
    /// The ranges are in order. Each includes both its ends, and has a gap after it.
    Vec<(NaiveDate, NaiveDate)>,
);

impl DaySet {
    pub fn between(first: NaiveDate, last: NaiveDate) -> Self {
        Self(if first <= last { vec![(first, last)] } else { Vec::new() })
    }

    pub fn ranges(&self) -> &[(NaiveDate, NaiveDate)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn first(&self) -> Option<NaiveDate> {
        self.0.first().map(|range| range.0)
    }

    pub fn last(&self) -> Option<NaiveDate> {
        self.0.last().map(|range| range.1)
    }

    pub fn contains(&self, day: NaiveDate) -> bool {
        self.0
            .get(self.0.partition_point(|range| range.1 < day))
            .is_some_and(|range| range.0 <= day)
    }

    pub fn days(&self) -> impl Iterator<Item = NaiveDate> {
        self.0
            .iter()
            .flat_map(|&(first, last)| first.iter_days().take_while(move |&day| day <= last))
    }

    pub fn insert(&mut self, first: NaiveDate, last: NaiveDate) {
        if first <= last {
            let touched = self.0.partition_point(|range| range.1 + DAY < first)
                ..self.0.partition_point(|range| range.0 <= last + DAY);
            let merged = self.0[touched.clone()]
                .iter()
                .fold((first, last), |all, range| (all.0.min(range.0), all.1.max(range.1)));
            self.0.splice(touched, [merged]);
        }
    }

    pub fn add(&mut self, other: &Self) {
        for &(first, last) in &other.0 {
            self.insert(first, last);
        }
    }

    /// Returns the days of this set from `first` to `last`.
    pub fn within(&self, first: NaiveDate, last: NaiveDate) -> Self {
        Self(
            self.0
                .iter()
                .map(|range| (range.0.max(first), range.1.min(last)))
                .filter(|range| range.0 <= range.1)
                .collect(),
        )
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut left = Self::default();
        for &(mut first, last) in &self.0 {
            for &(from, to) in other.within(first, last).ranges() {
                left.insert(first, from - DAY);
                first = to + DAY;
            }
            left.insert(first, last);
        }
        left
    }
}

impl FromIterator<NaiveDate> for DaySet {
    fn from_iter<I: IntoIterator<Item = NaiveDate>>(days: I) -> Self {
        let mut set = Self::default();
        days.into_iter().for_each(|day| set.insert(day, day));
        set
    }
}

impl From<&DaySet> for Message {
    fn from(days: &DaySet) -> Self {
        let range = |&(first, last): &(NaiveDate, NaiveDate)| {
            if first == last { Self::verbatim(first) } else { messages::day_set_range(first, last) }
        };
        Self::join(days.0.iter().map(range), ", ", "、")
    }
}

/// Logs show many sets, so this writes the English without making a message.
impl fmt::Display for DaySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |&(first, last): &(NaiveDate, NaiveDate)| {
            if first == last { first.to_string() } else { format!("{first} to {last}") }
        };
        f.write_str(&self.0.iter().map(range).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rota_message::Wording;

    use super::*;

    #[test]
    fn its_message_has_the_english_that_it_displays() {
        let days: DaySet =
            [0, 1, 2, 5].map(|n| NaiveDate::default() + Days::new(n)).into_iter().collect();
        let message = Message::from(&days);
        assert_eq!(message.to_string(), days.to_string());
        assert_eq!(message.worded(Wording::Chinese), "1970-01-01 至 1970-01-03、1970-01-06");
    }

    #[test]
    fn it_agrees_with_a_plain_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let day = |number| NaiveDate::default() + Days::new(number);
        for _ in 0..200 {
            let mut days =
                || (0..random.usize(..25)).map(|_| day(random.u64(..30))).collect::<BTreeSet<_>>();
            let (a, b) = (days(), days());
            let [left, right] = [&a, &b].map(|days| days.iter().rev().copied().collect::<DaySet>());
            assert!(left.without(&right).days().eq(a.difference(&b).copied()));
            assert!(left.within(day(5), day(20)).days().eq(a.range(day(5)..=day(20)).copied()));
            assert!((0..31).all(|number| left.contains(day(number)) == a.contains(&day(number))));
            assert!(left.shared_with(&right).days().eq(a.intersection(&b).copied()));
            let mut union = left;
            union.add(&right);
            assert_eq!(union, a.union(&b).copied().collect());
        }
    }
}
