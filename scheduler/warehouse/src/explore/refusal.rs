//! Why a question has no answer.

use rota_core::Shift;
use rota_message::Message;

use super::{DateGrain, Limit, messages};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", Message::from(self.clone()))]
pub enum Refusal {
    NothingAsked,
    NoIndicator(String),
    Broken {
        indicator: String,
        why: Message,
    },
    NoFactDate(String),
    Backwards,
    Nul,
    NoDate {
        dimension: String,
        value: String,
    },
    Over(Limit),
    NoDimension {
        indicator: String,
        dimension: String,
        known: Vec<String>,
    },
    OnlyAsStored {
        indicator: String,
        by: Vec<String>,
    },
    Timeless(String),
    WhichTime {
        indicator: String,
        times: Vec<String>,
    },
    MixedPeriods(String),
    UnevenShift {
        indicator: String,
        back: Shift,
        grain: DateGrain,
    },
    JoinedAsOfOneDay {
        indicator: String,
        join: String,
        fact_date_helps: bool,
    },
    ByItsTime {
        indicator: String,
        dimension: String,
    },
    Incomparable(String),
    Sources,
    /// A check found data that would make the numbers wrong.
    Data(Message),
    Engine(Message),
    TimedOut(u32),
    Busy,
}

impl From<Refusal> for Message {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NothingAsked => messages::explore_nothing_asked(),
            Refusal::NoIndicator(indicator) => messages::explore_no_indicator(&indicator),
            Refusal::Broken { indicator, why } => {
                messages::explore_definition_broken(&indicator, &why)
            }
            Refusal::NoFactDate(indicator) => messages::explore_no_fact_date(&indicator),
            Refusal::Backwards => messages::explore_range_backwards(),
            Refusal::Nul => messages::explore_filter_has_nul(),
            Refusal::NoDate { dimension, value } => {
                messages::explore_filter_not_a_date(&dimension, &value)
            }
            Refusal::Over(limit) => over(limit),
            Refusal::NoDimension { indicator, dimension, known } => {
                messages::explore_no_dimension(&indicator, &dimension, &listed(&known))
            }
            Refusal::OnlyAsStored { indicator, by } => {
                messages::explore_only_as_stored(&indicator, &listed(&by))
            }
            Refusal::Timeless(indicator) => messages::explore_indicator_timeless(&indicator),
            Refusal::WhichTime { indicator, times } => {
                messages::explore_time_not_chosen(&indicator, &listed(&times))
            }
            Refusal::MixedPeriods(indicator) => messages::explore_mixed_periods(&indicator),
            Refusal::UnevenShift { indicator, back, grain } => {
                messages::explore_uneven_shift(&indicator, &span(back), &grain_name(grain))
            }
            Refusal::JoinedAsOfOneDay { indicator, join, fact_date_helps } => {
                messages::explore_joined_as_of_one_day(
                    &indicator,
                    &join,
                    &if fact_date_helps {
                        messages::explore_join_by_fact_date()
                    } else {
                        messages::explore_derive_to_date()
                    },
                )
            }
            Refusal::ByItsTime { indicator, dimension } => {
                messages::explore_compared_by_its_time(&indicator, &dimension)
            }
            Refusal::Incomparable(indicator) => messages::explore_no_earlier_value(&indicator),
            Refusal::Sources => messages::explore_several_sources(),
            Refusal::Data(why) => messages::explore_data_check_failed(&why),
            Refusal::Engine(why) => messages::explore_engine_failed(&why),
            Refusal::TimedOut(seconds) => messages::explore_timed_out(seconds),
            Refusal::Busy => messages::explore_source_busy(),
        }
    }
}

fn over(limit: Limit) -> Message {
    let most = limit.most();
    match limit {
        Limit::Indicators => messages::explore_too_many_indicators(most),
        Limit::Dimensions => messages::explore_too_many_dimensions(most),
        Limit::FilterValues => messages::explore_too_many_filter_values(most),
        Limit::ValueBytes => messages::explore_too_many_value_bytes(most),
        Limit::Buckets => messages::explore_too_many_buckets(most),
        Limit::Rows => messages::explore_too_many_rows(most),
    }
}

fn listed(names: &[String]) -> Message {
    Message::join(names.iter().map(Message::verbatim), ", ", "、")
}

fn span(back: Shift) -> Message {
    match back {
        Shift::Days(days) => messages::explore_span_days(days),
        Shift::Months(months) if months % 12 == 0 => messages::explore_span_years(months / 12),
        Shift::Months(months) => messages::explore_span_months(months),
    }
}

fn grain_name(grain: DateGrain) -> Message {
    match grain {
        DateGrain::Day => messages::explore_grain_day(),
        DateGrain::Week => messages::explore_grain_week(),
        DateGrain::Month => messages::explore_grain_month(),
    }
}

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Refusal> {
        if count > self.most() { Err(Refusal::Over(self)) } else { Ok(()) }
    }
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

#[cfg(test)]
mod tests {
    use rota_message::Wording;

    use super::*;

    #[test]
    fn the_parts_of_a_refusal_are_worded_in_its_language() {
        let (back, grain) = (Shift::Months(12), DateGrain::Week);
        let refusal = Refusal::UnevenShift { indicator: "gmv".into(), back, grain };
        let english = format!("`gmv` compares with {back} earlier, which is not another {grain}.");
        assert!(refusal.to_string().starts_with(&english), "{refusal}");
        let chinese = "gmv 与 1 年前比较，对不上另一个完整的周。";
        assert!(Message::from(refusal).worded(Wording::Chinese).starts_with(chinese));
    }
}
