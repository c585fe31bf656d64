//! What there is to write on a day, and the marks that record it.

use chrono::NaiveDate;
use rota_core::{DaySet, Marks};
use rota_message::Message;

use crate::known::{Known, Number};
use crate::{Build, Content, Operand, Value};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Finding {
    /// It has no number, so its partition is left empty.
    pub is_blank: bool,
    /// Otherwise the earlier window of its comparison is before the data.
    pub has_prior: bool,
    pub is_partial: bool,
    /// Rows that it was once worked out from have expired, so writing it again would lose a number.
    pub is_lossy: bool,
}

impl Finding {
    pub const WHOLE: Self =
        Self { is_blank: false, has_prior: true, is_partial: false, is_lossy: false };

    /// The error says why the day cannot be written.
    pub fn of(build: &Build, day: NaiveDate, known: Known) -> Result<Self, Message> {
        let values = match &build.content {
            Content::Values { values, .. } => values,
            Content::Model(model) => {
                let is_blank = known.number_of_model(model, day)? == Number::Absent;
                return Ok(Self { is_blank, ..Self::WHOLE });
            }
            Content::History(_) => return Ok(Self::WHOLE),
        };
        let each = values.iter().map(|value| Self::of_value(value, day, known));
        let each = each.collect::<Result<Vec<Self>, Message>>()?;
        Ok(Self {
            is_blank: each.iter().all(|finding| finding.is_blank),
            has_prior: each.iter().all(|finding| finding.has_prior),
            is_partial: each
                .iter()
                .any(|finding| finding.is_partial || finding.is_blank || !finding.has_prior),
            is_lossy: each.iter().any(|finding| finding.is_lossy),
        })
    }

    fn of_value(value: &Operand, day: NaiveDate, known: Known) -> Result<Self, Message> {
        let mut finding = Self::WHOLE;
        // The current window comes first, and without it the earlier one is not needed.
        for (leaf, shift) in value.leaves(None) {
            let number = match &leaf.value {
                _ if finding.is_blank => break,
                Value::Aggregate(aggregate) => known.number(aggregate, shift, day)?,
                Value::Stored { task, .. } => match &known.producers.get(task).upkeep.marks {
                    marks if marks.blank.contains(day) => Number::Absent,
                    marks if marks.partial.contains(day) => Number::Partial,
                    _ => Number::Whole,
                },
                Value::Formula { .. } | Value::Compare { .. } => Number::Whole,
            };
            finding.is_blank |= number >= Number::Absent && shift.is_none();
            finding.has_prior &= number < Number::Absent || shift.is_none();
            finding.is_partial |= number == Number::Partial;
            finding.is_lossy |= number == Number::Expired;
        }
        Ok(finding)
    }

    /// Whether the day was written as it would be now.
    pub fn agrees_with(self, marks: &Marks, day: NaiveDate) -> bool {
        (self.is_blank, self.has_prior)
            == (marks.blank.contains(day), !marks.uncompared.contains(day))
    }

    pub fn mark(self, marks: &mut Marks, day: NaiveDate) {
        marks.judged.insert(day, day);
        set(&mut marks.blank, day, self.is_blank);
        set(&mut marks.uncompared, day, !self.has_prior);
        self.mark_partial(marks, day);
    }

    /// A day can become whole with no change to its rows.
    pub fn mark_partial(self, marks: &mut Marks, day: NaiveDate) {
        set(&mut marks.partial, day, self.is_partial && !self.is_blank);
    }
}

fn set(days: &mut DaySet, day: NaiveDate, holds: bool) {
    match (days.contains(day), holds) {
        (false, true) => days.insert(day, day),
        (true, false) => *days = days.without(&DaySet::between(day, day)),
        _ => {}
    }
}
