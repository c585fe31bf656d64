//! Runs a prepared statement, and gives its values in the JSON forms that Trino uses.

use rota_message::Message;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value;

use super::errors::Error;
use crate::Output;
use crate::rows::{self, Collector};

pub(super) fn query(
    sqlite: &Connection,
    sql: &str,
    keep_rows: Option<usize>,
) -> Result<Output, Error> {
    let mut prepared = sqlite.prepare(sql)?;
    let mut collector = Collector::new(keep_rows);
    let mut rows = prepared.query([])?;
    while let Some(row) = rows.next()? {
        collector.push(|| {
            (0..row.as_ref().column_count())
                .map(|column| row.get_ref(column).map(to_json).map_err(Message::verbatim))
                .collect()
        })?;
    }
    drop(rows);
    // The columns are read last, since SQLite prepares the statement again if a table has changed.
    let columns = prepared.column_names().map(String::from).collect();
    let column_types =
        prepared.columns().map(|column| column.decl_type().unwrap_or_default().into()).collect();
    Ok(Output { columns, column_types, ..collector.output })
}

fn to_json(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(integer) => integer.into(),
        ValueRef::Real(real) => rows::float(real),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        ValueRef::Blob(bytes) => rows::binary(bytes),
    }
}
