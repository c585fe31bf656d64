//! A model's `time`, `dimensions` and `measures`.

use std::collections::{BTreeMap, BTreeSet};

use rota_warehouse::{Column, DayFormat, Model, Name, Role};

use super::joins::Aliases;
use super::text::{self, FORMAT_KEYS};
use crate::compile::about::ABOUT_KEYS;
use crate::limits::{MAX_COLUMNS, MAX_TIME_DIMENSIONS};
use crate::read::{Field, Keys, Object};

const FIELD_KEYS: Keys = Keys::only(&[&["column"], ABOUT_KEYS]);
const MEASURE_KEYS: Keys = Keys::only(&[&["column", "per"], ABOUT_KEYS]);
const TIME_KEYS: Keys = Keys::only(&[&["column"], FORMAT_KEYS, ABOUT_KEYS]);

pub(super) fn read_fields(
    object: &Object,
    aliases: &Aliases,
    model: &mut Model,
) -> Option<BTreeMap<Name, Column>> {
    let (mut columns, mut is_whole) = (BTreeMap::new(), true);
    for (key, most) in
        [("time", MAX_TIME_DIMENSIONS), ("dimensions", MAX_COLUMNS), ("measures", MAX_COLUMNS)]
    {
        let Some(map) = object.get(key) else { continue };
        for (number, (label, field)) in map.entries()?.enumerate() {
            if number == most || columns.len() == MAX_COLUMNS {
                return map.refuse(format_args!("a model has at most {MAX_COLUMNS} fields, {MAX_TIME_DIMENSIONS} of them times: use fewer"));
            }
            let role = match key {
                "time" => Role::Time { format: DayFormat::Date, number: number as u8 },
                "dimensions" => Role::Dimension,
                _ => Role::Measure,
            };
            let read = read_field(label, &field, role, aliases, model).filter(|(own, _)| {
                !columns.contains_key(&own.name)
                    || field
                        .refuse(format_args!(
                            "the model has two fields named `{}`: rename one",
                            label.trim()
                        ))
                        .unwrap_or(false)
            });
            is_whole &= read.is_some();
            if let Some((own, comment)) = read {
                columns.insert(
                    own.name.clone(),
                    Column { name: own.name.clone(), label: label.to_owned(), comment },
                );
                model.fields.push(own);
            }
        }
    }
    if is_whole
        && !model.fields.iter().any(|field| field.role == Role::Measure)
        && !object.is_misspelt("measures")
    {
        return object.field.child("measures", &serde_json::Value::Null).refuse(
            "a model needs a measure: add one, as in `measures: {amount: order_line.amount}`",
        );
    }
    is_whole.then_some(columns)
}

/// The measures that say `per: fact`.
pub(super) fn per_fact(object: &Object) -> BTreeSet<Name> {
    let measures = object.get("measures");
    let says_so = |(label, field): (&str, Field)| {
        field.child("per", field.value.get("per")?).choice(&["fact"])?;
        label.parse().ok()
    };
    measures.iter().filter_map(Field::entries).flatten().filter_map(says_so).collect()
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
        Role::Time { .. } => &TIME_KEYS,
        Role::Measure => &MEASURE_KEYS,
        _ => &FIELD_KEYS,
    };
    let object = if field.value.is_object() { Some(field.object(keys)?) } else { None };
    let written = object
        .as_ref()
        .map_or(Some(field.clone()), |own| own.require("column", "order_line.amount"))?;
    let sql = aliases.fragment(&written)?;
    let as_written =
        written.value.as_str().map_or_else(|| written.value.to_string(), str::to_owned);
    if let Role::Time { format, .. } = &mut role {
        let given = object.as_ref().map_or(Some(DayFormat::Date), text::day_format)?;
        *format = match model
            .fact
            .partition()
            .filter(|own| sql.is_column(&model.fact_alias, &own.column))
        {
            Some(own) if given == DayFormat::Date || given == own.format => own.format,
            Some(own) if given == DayFormat::COMPACT && own.format == DayFormat::Number => {
                own.format
            }
            Some(_) => return field.refuse(
                "this is the fact's partition, which has another format: leave `format` out here",
            ),
            None => given.with_time(),
        };
    }
    let comment = object.map_or(as_written.clone(), |own| text::comment(&own, as_written));
    Some((rota_warehouse::Field { name: name?, sql, role }, comment))
}
