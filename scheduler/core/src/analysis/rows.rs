//! Some of a table's rows, as conditions on its columns.

use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::value::{Term, Value};
use crate::sql::Moment;

/// This column stands for the date in a table's name, which tells tables apart as a partition does
/// rows.
pub(super) const NAME_DATE: &str = "";
/// A condition with more alternatives than this is left out.
pub(super) const MAX_RANGES: usize = 64;
/// This marks the column of a condition that tells only roughly which dates its rows have.
pub(super) const ROUGH: char = '\0';

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Rows<V> {
    /// Each of the rows meets all of these conditions.
    pub conditions: Vec<Condition<V>>,
    /// Every row that meets the conditions is among the rows.
    pub is_exact: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Condition<V> {
    pub column: String,
    /// The column's value lies in one of these ranges.
    pub ranges: Vec<Range<V>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Range<V> {
    One(V),
    Between(Bound<V>, Bound<V>),
}

impl<V> Rows<V> {
    pub const ALL: Self = Self { conditions: Vec::new(), is_exact: true };

    pub fn is_whole_table(&self) -> bool {
        self.is_exact && self.conditions.iter().all(|condition| condition.column == NAME_DATE)
    }

    /// Returns each pair of conditions, one from each side, that are about the same column.
    pub fn pairs<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Condition<V>, &'a Condition<V>)> {
        self.conditions.iter().filter(|ours| !ours.column.starts_with(ROUGH)).flat_map(|ours| {
            let theirs = other.conditions.iter().filter(|theirs| theirs.column == ours.column);
            theirs.map(move |theirs| (ours, theirs))
        })
    }
}

impl<V> Range<V> {
    pub fn bounds(&self) -> (Bound<&V>, Bound<&V>) {
        match self {
            Self::One(value) => (Included(value), Included(value)),
            Self::Between(low, high) => (low.as_ref(), high.as_ref()),
        }
    }
}

pub(super) fn end<V>(bound: Bound<&V>) -> Option<&V> {
    match bound {
        Included(value) | Excluded(value) => Some(value),
        Unbounded => None,
    }
}

impl Rows<Term> {
    /// Adds a condition. A lower and an upper bound on one column become one range.
    pub fn narrow(&mut self, condition: Condition<Term>) {
        for known in self.conditions.iter_mut().filter(|known| known.column == condition.column) {
            match (known.ranges.as_mut_slice(), condition.ranges.as_slice()) {
                ([Range::Between(_, open @ Unbounded)], [Range::Between(Unbounded, bound)])
                | ([Range::Between(open @ Unbounded, _)], [Range::Between(bound, Unbounded)]) => {
                    return *open = bound.clone();
                }
                (ours, theirs) if ours == theirs => return,
                _ => {}
            }
        }
        if self.conditions.len() < MAX_RANGES {
            self.conditions.push(condition);
        } else {
            self.is_exact = false;
        }
    }

    pub fn at(&self, moment: Moment) -> Rows<Value> {
        let known = self.conditions.iter().filter_map(|condition| condition.at(moment));
        let conditions: Vec<_> = known.collect();
        Rows { is_exact: self.is_exact && conditions.len() == self.conditions.len(), conditions }
    }
}

impl Condition<Term> {
    /// Returns the column as the script names it.
    pub fn name(&self) -> &str {
        self.column.trim_start_matches(ROUGH)
    }

    pub fn is_dated(&self) -> bool {
        self.ranges.iter().any(Range::is_dated)
    }

    pub fn at(&self, moment: Moment) -> Option<Condition<Value>> {
        let ranges = self.ranges.iter().map(|range| range.at(moment));
        Some(Condition { column: self.column.clone(), ranges: ranges.collect::<Option<_>>()? })
    }
}

impl Range<Term> {
    pub fn is_dated(&self) -> bool {
        <[_; 2]>::from(self.bounds()).into_iter().filter_map(end).any(Term::is_dated)
    }

    pub fn at(&self, moment: Moment) -> Option<Range<Value>> {
        let bound = |bound: &Bound<Term>| match bound {
            Included(term) => term.at(moment).map(Included),
            Excluded(term) => term.at(moment).map(Excluded),
            Unbounded => Some(Unbounded),
        };
        match self {
            Self::One(term) => term.at(moment).map(Range::One),
            Self::Between(low, high) => Some(Range::Between(bound(low)?, bound(high)?)),
        }
    }
}

impl Rows<Value> {
    pub fn may_overlap(&self, other: &Self) -> bool {
        !self.pairs(other).any(|(ours, theirs)| ours.excludes(theirs))
    }

    pub fn covers(&self, other: &Self) -> bool {
        let is_met = |ours: &Condition<Value>| {
            let is_inside = |inner| ours.ranges.iter().any(|outer| outer.encloses(inner));
            let mut theirs = other.conditions.iter().filter(|theirs| theirs.column == ours.column);
            theirs.any(|theirs| theirs.ranges.iter().all(is_inside))
        };
        self.is_exact && self.conditions.iter().all(is_met)
    }

    pub fn describe(&self) -> Option<String> {
        let describe = |Condition { column, ranges }: &Condition<Value>| {
            let each: Vec<String> = ranges.iter().map(|range| range.describe(column)).collect();
            if each.len() == 1 { each.concat() } else { format!("({})", each.join(" or ")) }
        };
        let named = self.conditions.iter().filter(|condition| {
            condition.column != NAME_DATE && !condition.column.starts_with(ROUGH)
        });
        let all: Vec<String> = named.map(describe).collect();
        (!all.is_empty()).then(|| all.join(" and "))
    }
}

impl Condition<Value> {
    pub fn excludes(&self, other: &Self) -> bool {
        self.holds_for_all(other, |ours, theirs| match (ours, theirs) {
            (Range::One(ours), Range::One(theirs)) => ours.differs(theirs),
            _ => ours.is_before(theirs) || theirs.is_before(ours),
        })
    }

    pub fn is_before(&self, other: &Self) -> bool {
        self.holds_for_all(other, Range::is_before)
    }

    fn holds_for_all(&self, other: &Self, holds: fn(&Range<Value>, &Range<Value>) -> bool) -> bool {
        self.ranges.iter().all(|ours| other.ranges.iter().all(|theirs| holds(ours, theirs)))
    }
}

impl Range<Value> {
    fn is_before(&self, other: &Self) -> bool {
        match (self.bounds().1, other.bounds().0) {
            (Included(high), Included(low)) => high.order(low) == Some(Ordering::Less),
            (high, low) => end(high)
                .zip(end(low))
                .is_some_and(|(high, low)| high.order(low).is_some_and(Ordering::is_le)),
        }
    }

    fn encloses(&self, inner: &Self) -> bool {
        let reaches = |outer: Bound<&Value>, inner: Bound<&Value>, beyond: Ordering| {
            let Some(limit) = end(outer) else { return true };
            match end(inner).and_then(|value| limit.order(value)) {
                Some(Ordering::Equal) => !matches!((outer, inner), (Excluded(_), Included(_))),
                order => order == Some(beyond),
            }
        };
        let (outer, inner) = (self.bounds(), inner.bounds());
        reaches(outer.0, inner.0, Ordering::Less) && reaches(outer.1, inner.1, Ordering::Greater)
    }

    fn describe(&self, column: &str) -> String {
        let side = |bound: &Bound<Value>, sign: &str| match bound {
            Included(value) => Some(format!("{column} {sign}= {}", value.text)),
            Excluded(value) => Some(format!("{column} {sign} {}", value.text)),
            Unbounded => None,
        };
        match self {
            Self::One(value) => format!("{column} = {}", value.text),
            Self::Between(low, high) => {
                let sides: Vec<String> =
                    side(low, ">").into_iter().chain(side(high, "<")).collect();
                sides.join(" and ")
            }
        }
    }
}
