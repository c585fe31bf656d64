//! This module words the meaning of an indicator in English.

use rota_core::{Period, Unit};
use rota_definitions::{Meaning, Measure};
use rota_warehouse::{Agg, Comparison};

/// Describes an indicator in one sentence.
pub fn define(meaning: &Meaning, by: &[String]) -> String {
    let what = match meaning {
        Meaning::Atomic(aggregate) => measure(aggregate),
        Meaning::Derived { measure: aggregate, period, time } => {
            let time = time.iter().map(|time| format!(" (time dimension: {time})"));
            let period = period
                .map(|period| format!(", {}{}", define_period(period), String::from_iter(time)));
            measure(aggregate) + &period.unwrap_or_default()
        }
        Meaning::Formula(expression) => format!("The value of {expression}"),
        Meaning::Comparison { of, back, form: Comparison::Value } => {
            format!("{of} as it was {back} earlier")
        }
        Meaning::Comparison { of, back, form: Comparison::Diff } => {
            format!("The change in {of} from {back} earlier")
        }
        Meaning::Comparison { of, back, form: Comparison::Rate } => {
            format!("The change in {of} from {back} earlier, as a share of the earlier value")
        }
        Meaning::Broken(why) => format!("It no longer compiles: {why}"),
        Meaning::External => "A number that another system works out".into(),
        Meaning::Summary(names) => format!("One table of {}", listed(names)),
    };
    if by.is_empty() { what + "." } else { format!("{what}, for each {}.", listed(by)) }
}

fn measure(Measure { model, agg, of, conditions }: &Measure) -> String {
    let what = match (agg, of) {
        (_, None) => "The number of rows".into(),
        (Agg::Sum, Some(of)) => format!("The sum of {of}"),
        (Agg::Count, Some(of)) => format!("The number of rows with any {of}"),
        (Agg::CountDistinct, Some(of)) => format!("The number of different values of {of}"),
        (Agg::Avg, Some(of)) => format!("The average of {of}"),
        (Agg::Min, Some(of)) => format!("The least {of}"),
        (Agg::Max, Some(of)) => format!("The greatest {of}"),
    };
    match conditions.as_slice() {
        [] => format!("{what} in {model}"),
        all => format!("{what} in {model}, where {}", all.join(", and where ")),
    }
}

fn define_period(period: Period) -> String {
    let unit = |unit| match unit {
        Unit::Week => "week",
        Unit::Month => "month",
        Unit::Quarter => "quarter",
        Unit::Year => "year",
    };
    match period {
        Period::Days(1) => "on the business date".into(),
        Period::Days(days) => format!("over the {days} days that end on the business date"),
        Period::ToDate(calendar_unit) => {
            format!("from the start of the {} to the business date", unit(calendar_unit))
        }
        Period::Complete(calendar_unit) => {
            format!("over the latest complete {}", unit(calendar_unit))
        }
        Period::AllTime => "over all time up to the business date".into(),
    }
}

fn listed(names: &[String]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
