//! Why a question has no answer.

use rota_core::Shift;

use super::{DateGrain, Limit};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("Choose at least one indicator.")]
    NothingAsked,
    #[error("The project has no indicator `{0}`. The catalog lists those that it has.")]
    NoIndicator(String),
    #[error("The definition of `{indicator}` is broken: {why}. Correct it, and publish it again.")]
    Broken { indicator: String, why: String },
    #[error(
        "`{0}` joins a table as of each fact's date, and its model does not say which date that \
         is. Name it under `fact_date`."
    )]
    NoFactDate(String),
    #[error("The range ends before it begins. Put the earlier date first.")]
    Backwards,
    #[error("A filter's value cannot hold a NUL character. Remove it.")]
    Nul,
    #[error(
        "`{dimension}` is a time dimension, and {value:?} is not a date. Write one as 2027-01-04."
    )]
    NoDate { dimension: String, value: String },
    #[error("{}", over(*.0))]
    Over(Limit),
    #[error("`{indicator}` has no dimension `{dimension}`. It has: [{}].", .known.join(", "))]
    NoDimension { indicator: String, dimension: String, known: Vec<String> },
    #[error(
        "Rota cannot work `{indicator}` out from models, so it can be read only as its table \
         holds it: by day, and by [{}].",
        .by.join(", ")
    )]
    OnlyAsStored { indicator: String, by: Vec<String> },
    #[error(
        "`{0}` reads a plain table with no period, so its model gives only its present value, and \
         not that of each date. Read a derived indicator by its own dimensions, or store the model."
    )]
    Timeless(String),
    #[error("`{indicator}` needs a time dimension to count by. Choose one of: {}.", .times.join(", "))]
    WhichTime { indicator: String, times: Vec<String> },
    #[error(
        "`{0}` mixes one day's number with a longer window or a snapshot, so it means nothing for \
         a week or a month. Read it by day."
    )]
    MixedPeriods(String),
    #[error(
        "`{indicator}` compares with {back} earlier, which is not another {grain}. Read it by day, \
         or read what it compares."
    )]
    UnevenShift { indicator: String, back: Shift, grain: DateGrain },
    #[error(
        "`{indicator}` joins `{join}` as of each business date, which this query cannot do for all \
         days of a week or a month at once. Read it by day, or {}.",
        if *.fact_date_helps {
            "set that join's `as_of` to `fact_date`"
        } else {
            "derive an indicator with the period `wtd` or `mtd`, which is joined as of its last day"
        }
    )]
    JoinedAsOfOneDay { indicator: String, join: String, fact_date_helps: bool },
    #[error(
        "No row of `{indicator}` by `{dimension}` has a match in an earlier window. Leave that \
         dimension out, or the comparison."
    )]
    ByItsTime { indicator: String, dimension: String },
    #[error(
        "`{0}` has no earlier value that is worked out in the same way. Turn year-on-year off."
    )]
    Incomparable(String),
    #[error(
        "These indicators are not all on one source. Read them one at a time, or give each a `source`."
    )]
    Sources,
    /// A check found data that would make the numbers wrong.
    #[error("{0}")]
    Data(String),
    #[error("The engine failed the query: {0}")]
    Engine(String),
    #[error("The query took over {0} s, and was cancelled. Shorten the range, or add a filter.")]
    TimedOut(u32),
    #[error("The source is busy with other readers' queries. Try again in a minute.")]
    Busy,
}

fn over(limit: Limit) -> String {
    let (what, way_out) = match limit {
        Limit::Indicators => ("indicators", "Choose fewer"),
        Limit::Dimensions => ("dimensions", "Choose fewer"),
        Limit::FilterValues => ("filter values", "Give fewer"),
        Limit::ValueBytes => ("bytes in a filter's value", "Shorten it"),
        Limit::Buckets => ("days, weeks or months", "Shorten the range, or choose a coarser grain"),
        Limit::Rows => ("rows", "Add a filter, drop a dimension, or shorten the range"),
    };
    format!("A query has at most {} {what}. {way_out}.", limit.most())
}

impl Refusal {
    /// The part of the question that is at fault, if one is.
    pub fn field(&self) -> &'static str {
        match self {
            Self::NothingAsked
            | Self::Broken { .. }
            | Self::NoFactDate(_)
            | Self::NoIndicator(_)
            | Self::Timeless(_)
            | Self::Sources => "indicator",
            Self::Over(Limit::Indicators) => "indicator",
            Self::Over(Limit::Dimensions) | Self::ByItsTime { .. } => "by",
            Self::Over(Limit::FilterValues | Limit::ValueBytes)
            | Self::Nul
            | Self::NoDate { .. } => "filter",
            Self::Over(Limit::Buckets) | Self::Backwards => "to",
            Self::MixedPeriods(_) | Self::UnevenShift { .. } | Self::JoinedAsOfOneDay { .. } => {
                "grain"
            }
            Self::WhichTime { .. } => "time",
            Self::Incomparable(_) => "yoy",
            _ => "",
        }
    }
}
