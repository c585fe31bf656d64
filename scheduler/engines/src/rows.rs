//! Gathers a result within its limits, in the JSON forms that Trino uses.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rota_message::Message;
use serde_json::{Number, Value};

use crate::{Output, messages};

const MAX_KEPT_BYTES: usize = 64 << 20;

pub(crate) struct Collector {
    keep_rows: Option<usize>,
    kept_bytes: usize,
    pub output: Output,
}

impl Collector {
    pub fn new(keep_rows: Option<usize>) -> Self {
        Self { keep_rows, kept_bytes: 0, output: Output::default() }
    }

    /// Counts a row, and decodes it only if rows are kept.
    pub fn push(
        &mut self,
        decode: impl FnOnce() -> Result<Vec<Value>, Message>,
    ) -> Result<(), Message> {
        self.output.row_count += 1;
        let Some(limit) = self.keep_rows else { return Ok(()) };
        if self.output.rows.len() == limit {
            return Err(messages::query_result_too_many_rows(limit));
        }
        let row = decode()?;
        self.kept_bytes += row.iter().map(size_in_memory).sum::<usize>();
        if self.kept_bytes > MAX_KEPT_BYTES {
            return Err(messages::query_result_too_large(MAX_KEPT_BYTES >> 20));
        }
        self.output.rows.push(row);
        Ok(())
    }
}

pub(crate) fn float(value: f64) -> Value {
    match Number::from_f64(value) {
        Some(number) => number.into(),
        None if value.is_nan() => "NaN".into(),
        None if value > 0.0 => "Infinity".into(),
        None => "-Infinity".into(),
    }
}

pub(crate) fn binary(bytes: &[u8]) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}

fn size_in_memory(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size_in_memory).sum(),
            Value::Object(map) => map.iter().map(|(key, v)| key.len() + size_in_memory(v)).sum(),
            Value::Null | Value::Bool(_) | Value::Number(_) => 0,
        }
}
