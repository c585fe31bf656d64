//! A model's `time`, `dimensions` and `measures`.

use std::collections::{BTreeMap, BTreeSet};

use rota_warehouse::{Column, DayFormat, Model, Name, Role};

use super::joins::Aliases;
use crate::compile::messages::models as messages;
use crate::compile::text;
use crate::keys::model::{
    COLUMN, DIMENSION_KEYS, DIMENSIONS, MEASURE_KEYS, MEASURES, PER, TIME, TIME_KEYS,
};
use crate::limits::{MAX_COLUMNS, MAX_TIME_DIMENSIONS};
use crate::read::{Field, Object};

pub(super) fn read_fields(
    object: &Object,
    aliases: &Aliases,
    model: &mut Model,
) -> Option<BTreeMap<Name, Column>> {
    let (mut columns, mut is_whole) = (BTreeMap::new(), true);
    for (key, most) in
        [(TIME, MAX_TIME_DIMENSIONS), (DIMENSIONS, MAX_COLUMNS), (MEASURES, MAX_COLUMNS)]
    {
        let Some(map) = object.get(key) else { continue };
        for (number, (label, field)) in map.entries()?.enumerate() {
            if number == most || columns.len() == MAX_COLUMNS {
                return map
                    .refuse(messages::model_too_many_fields(MAX_COLUMNS, MAX_TIME_DIMENSIONS));
            }
            let role = match key.name {
                name if name == TIME.name => {
                    Role::Time { format: DayFormat::Date, number: number as u8 }
                }
                name if name == DIMENSIONS.name => Role::Dimension,
                _ => Role::Measure,
            };
            let read = read_field(label, &field, role, aliases, model).filter(|(declared, _)| {
                !columns.contains_key(&declared.name)
                    || field
                        .refuse(messages::model_field_named_twice(label.trim()))
                        .unwrap_or(false)
            });
            is_whole &= read.is_some();
            if let Some((declared, comment)) = read {
                columns.insert(
                    declared.name.clone(),
                    Column { name: declared.name.clone(), label: label.to_owned(), comment },
                );
                model.fields.push(declared);
            }
        }
    }
    if is_whole
        && !model.fields.iter().any(|field| field.role == Role::Measure)
        && !object.is_misspelt(MEASURES)
    {
        return object
            .field
            .child(MEASURES.name, &serde_json::Value::Null)
            .refuse(messages::model_without_measure());
    }
    is_whole.then_some(columns)
}

/// The measures that say `per: fact`.
pub(super) fn per_fact(object: &Object) -> BTreeSet<Name> {
    let measures = object.get(MEASURES);
    let if_per_fact = |(label, field): (&str, Field)| {
        field.written(PER)?.word()?;
        label.parse().ok()
    };
    measures.iter().filter_map(Field::entries).flatten().filter_map(if_per_fact).collect()
}

/// An expression, or a map with one as its `column`.
fn read_field(
    label: &str,
    field: &Field,
    mut role: Role,
    aliases: &Aliases,
    model: &Model,
) -> Option<(rota_warehouse::Field, String)> {
    let name = text::new_column(label, field);
    let keys = match role {
        Role::Time { .. } => TIME_KEYS,
        Role::Measure => MEASURE_KEYS,
        _ => DIMENSION_KEYS,
    };
    let object = if field.value.is_object() { Some(field.object_of(keys)?) } else { None };
    let written = object.as_ref().map_or(Some(field.clone()), |object| object.require(COLUMN))?;
    let sql = aliases.fragment(&written)?;
    let as_written =
        written.value.as_str().map_or_else(|| written.value.to_string(), str::to_owned);
    if let Role::Time { format, .. } = &mut role {
        let given = object.as_ref().map_or(Some(DayFormat::Date), text::day_format)?;
        *format = match model
            .fact
            .partition()
            .filter(|partition| sql.is_column(&model.fact_alias, &partition.column))
        {
            Some(partition) if given == DayFormat::Date || given == partition.format => {
                partition.format
            }
            Some(partition)
                if given == DayFormat::COMPACT && partition.format == DayFormat::Number =>
            {
                partition.format
            }
            Some(_) => return field.refuse(messages::model_time_format_not_partitions()),
            None => given.with_time(),
        };
    }
    let comment = object.map_or(as_written.clone(), |object| text::comment(&object, as_written));
    Some((rota_warehouse::Field { name: name?, sql, role }, comment))
}
