//! What a reader asks.

use chrono::NaiveDate;

use super::{DateGrain, Filter, Limit, Refusal};
use crate::Name;

#[derive(Debug, Clone)]
pub struct Question {
    pub indicators: Vec<String>,
    pub by: Vec<Name>,
    pub filters: Vec<Filter>,
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub grain: DateGrain,
    /// For an atomic indicator whose model has several time dimensions.
    pub time: Option<Name>,
    pub year_on_year: bool,
    /// Today's date in the project's time zone. Its rows are still arriving.
    pub today: NaiveDate,
    /// The name of that zone.
    pub zone: String,
}

impl Question {
    pub(super) fn check(&self) -> Result<(), Refusal> {
        if self.indicators.is_empty() {
            return Err(Refusal::NothingAsked);
        } else if self.to < self.from {
            return Err(Refusal::Backwards);
        }
        let values = || self.filters.iter().flat_map(|filter| &filter.values);
        Limit::Indicators.check(self.indicators.len())?;
        Limit::Dimensions.check(self.by.len())?;
        Limit::FilterValues.check(values().count())?;
        Limit::ValueBytes.check(values().flatten().map(String::len).max().unwrap_or(0))?;
        Limit::Buckets.check(self.grain.buckets(self.from, self.to).len())?;
        // Some engines take it for the end of the statement.
        match values().flatten().any(|value| value.contains('\0')) {
            true => Err(Refusal::Nul),
            false => Ok(()),
        }
    }

    pub(super) fn filtered(&self) -> Vec<Name> {
        self.filters.iter().map(|filter| filter.dimension.clone()).collect()
    }

    /// Whether a result table by these dimensions has the rows that are asked for.
    pub(super) fn is_by(&self, by: &[Name]) -> bool {
        by.len() == self.by.len()
            && self.by.iter().chain(&self.filtered()).all(|name| by.contains(name))
    }
}
