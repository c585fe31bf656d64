//! Filters on time dimensions, which take a date however the column spells it.

use chrono::NaiveDate;

use super::{Filter, Refusal};
use crate::{DayFormat, Field, Operand};

/// The filter with each date as the recipe's models write it.
pub(super) fn respelled(filter: &Filter, recipe: Option<&Operand>) -> Result<Filter, Refusal> {
    let models = recipe.into_iter().flat_map(|recipe| recipe.aggregates(None));
    let formats: Vec<Option<DayFormat>> = models
        .map(|(aggregate, _)| aggregate.model.field(&filter.dimension).and_then(Field::time_format))
        .collect();
    if formats.iter().all(Option::is_none) {
        return Ok(filter.clone());
    }
    let mut values = Vec::from_iter(filter.values.contains(&None).then_some(None));
    for value in filter.values.iter().flatten() {
        let day = read_day(value.trim(), &formats).ok_or_else(|| Refusal::NoDate {
            dimension: filter.dimension.to_string(),
            value: value.clone(),
        })?;
        for format in &formats {
            let spelled = Some(format.map_or_else(|| value.clone(), |format| format.write(day)));
            if !values.contains(&spelled) {
                values.push(spelled);
            }
        }
    }
    Ok(Filter { values, ..filter.clone() })
}

/// A time of day is no date: the filter would quietly take in the whole day.
fn read_day(text: &str, formats: &[Option<DayFormat>]) -> Option<NaiveDate> {
    let mut formats = formats.iter().flatten().chain(&[DayFormat::ISO, DayFormat::COMPACT]);
    formats.find_map(|format| format.read(text).filter(|&day| format.write(day) == text))
}
