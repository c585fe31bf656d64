//! Column types, and pages of rows that arrive by column.

use rota_message::Message;
use serde_json::Value as Json;

use super::thrift::Value;
use crate::rows::{self, Collector};

/// The index is a `TTypeId`. The protocol leaves out what is inside an array, map, struct or union.
const TYPE_NAMES: [&str; 20] = [
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "string",
    "timestamp",
    "binary",
    "",
    "",
    "",
    "",
    "",
    "decimal",
    "",
    "date",
    "varchar",
    "char",
];
const BINARY_COLUMN: i16 = 8;

/// The names and types in a `TTableSchema`.
pub(crate) fn columns(schema: Value) -> Option<(Vec<String>, Vec<String>)> {
    let column = |column: Value| {
        let name = String::from_utf8_lossy(column.field(1)?.binary()?).into_owned();
        Some((name, type_name(column).unwrap_or_default()))
    };
    schema.field(1)?.list()?.1.map(column).collect()
}

fn type_name(column: Value) -> Option<String> {
    let primitive = column.field(2)?.field(1)?.list()?.1.next()?.field(1)?;
    let name = *TYPE_NAMES.get(usize::try_from(primitive.field(1)?.integer()?).ok()?)?;
    let qualifier = |key| primitive.field(2)?.field(1)?.entry(key)?.field(1)?.integer();
    Some(match name {
        "decimal" => format!("{name}({},{})", qualifier("precision")?, qualifier("scale")?),
        "varchar" | "char" => format!("{name}({})", qualifier("characterMaximumLength")?),
        _ => name.into(),
    })
}

/// Adds a `TRowSet` to the result, and gives its number of rows or the limit that it passed.
pub(crate) fn absorb(page: Value, result: &mut Collector) -> Option<Result<usize, Message>> {
    // Rows in the form of Hive 0.12 must not pass for an empty page.
    if page.field(2).and_then(Value::list).is_some_and(|(rows, _)| rows > 0) {
        return None;
    }
    let Some((width @ 1.., columns)) = page.field(3).and_then(Value::list) else {
        return Some(Ok(0));
    };
    if width != result.output.columns.len() {
        return None;
    }
    let (mut heights, mut columns): (Vec<_>, Vec<_>) = columns.map(cells).collect::<Option<_>>()?;
    heights.dedup();
    let [height] = heights[..] else { return None };
    let mut next_row = || {
        let row = columns.iter_mut().map(|column| column.next().flatten());
        row.collect::<Option<_>>().ok_or_else(crate::messages::engine_row_unreadable)
    };
    Some((0..height).try_for_each(|_| result.push(&mut next_row)).map(|()| height))
}

/// The lines in a `TRowSet` of the operation's log.
pub(crate) fn log_lines(page: Value<'_>) -> Option<impl Iterator<Item = &str>> {
    let strings = page.field(3)?.list()?.1.next()?.field(7)?;
    Some(strings.field(1)?.list()?.1.filter_map(Value::text))
}

/// A `TColumn`'s height and values. Its bitmap of NULLs may be cut short after the last one.
fn cells(column: Value<'_>) -> Option<(usize, impl Iterator<Item = Option<Json>>)> {
    let (variant, column) = column.fields().next()?;
    let ((height, values), nulls) = (column.field(1)?.list()?, column.field(2)?.binary()?);
    let cell = move |(row, value): (usize, Value)| {
        if nulls.get(row / 8).is_some_and(|bits| bits >> (row % 8) & 1 == 1) {
            return Some(Json::Null);
        }
        match value.binary() {
            Some(bytes) if variant == BINARY_COLUMN => Some(rows::binary(bytes)),
            Some(bytes) => Some(String::from_utf8_lossy(bytes).into()),
            None => (value.integer().map(Json::from))
                .or_else(|| value.bool().map(Json::from))
                .or_else(|| value.double().map(rows::float)),
        }
    };
    Some((height, values.enumerate().map(cell)))
}
