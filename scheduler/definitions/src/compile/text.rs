//! Names, formats and SQL expressions, as written.

use std::fmt::Display;
use std::str::FromStr;

use rota_core::sql::{expand_fragment, expand_plain};
use rota_message::Message;
use rota_warehouse::{DayFormat, Fragment, INTERNAL_PREFIX, MAX_FRAGMENT_BYTES, Name};

use crate::compile::about::About;
use crate::compile::messages::columns as messages;
use crate::compile::params::Params;
use crate::keys;
use crate::limits::{MAX_COLUMNS, MAX_SHORT_TEXT_BYTES};
use crate::read::{Field, Object};

fn sql(field: &Field, params: &Params) -> Option<String> {
    let text = field.text(MAX_FRAGMENT_BYTES)?;
    let text = expand_fragment(&text, MAX_FRAGMENT_BYTES, |name| params.get(name));
    params.check(field, text)
}

/// Reads short text, and fills in its plain parameters.
pub(crate) fn short(field: &Field, params: &Params) -> Option<String> {
    let text = expand_plain(&field.short_text()?, MAX_SHORT_TEXT_BYTES, |name| params.get(name));
    params.check(field, text)
}

pub(super) fn parsed<T: FromStr<Err: Into<Message>>>(field: &Field, params: &Params) -> Option<T> {
    field.check(short(field, params)?.parse())
}

pub(super) fn column(field: &Field) -> Option<Name> {
    field.check(field.short_text()?.parse())
}

/// The name of a column that Rota will create.
pub(super) fn new_column(name: &str, field: &Field) -> Option<Name> {
    let name: Name = field.check(name.parse())?;
    match name.is_internal() {
        true => field.refuse(messages::column_name_reserved(INTERNAL_PREFIX)),
        false => Some(name),
    }
}

pub(super) fn columns(field: &Field) -> Option<Vec<Name>> {
    if field.value.as_array().is_some_and(|items| items.len() > MAX_COLUMNS) {
        return field.refuse(messages::column_list_too_long(MAX_COLUMNS));
    }
    let names = field.list(column)?;
    match names.iter().enumerate().find(|(position, name)| names[..*position].contains(name)) {
        Some((_, twice)) => field.refuse(messages::column_listed_twice(twice)),
        None => Some(names),
    }
}

pub(super) fn fragment(field: &Field, params: &Params) -> Option<Fragment> {
    field.check(Fragment::parse(&sql(field, params)?))
}

pub(super) fn conditions(field: &Field, params: &Params) -> Option<Vec<Fragment>> {
    field.check(Fragment::conditions(&sql(field, params)?))
}

/// Reads `format` and `type`. With neither, the column is a date or a timestamp.
pub(super) fn day_format(object: &Object) -> Option<DayFormat> {
    let format = match object.get(keys::day::FORMAT) {
        Some(field) => field.parse_as(messages::wanted_day_format, DayFormat::parse)?,
        None => DayFormat::Date,
    };
    let Some(field) = object.get(keys::day::TYPE) else { return Some(format) };
    match (field.word()?, format) {
        ("integer", DayFormat::Date | DayFormat::COMPACT) => Some(DayFormat::Number),
        ("text", DayFormat::Text { .. }) | ("date", DayFormat::Date) => Some(format),
        _ => field.refuse(messages::column_type_and_format_disagree()),
    }
}

/// What a person wrote about a table or a column, or else what Rota can say.
pub(super) fn comment(object: &Object, otherwise: impl Display) -> String {
    let About { title, description, .. } = About::read(object);
    match (title, description) {
        (Some(title), Some(description)) => format!("{title}: {description}"),
        (title, description) => title.or(description).unwrap_or_else(|| otherwise.to_string()),
    }
}

pub(super) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
