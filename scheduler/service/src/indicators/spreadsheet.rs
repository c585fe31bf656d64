//! CSV that is safe to open in a spreadsheet.

use rota_protocol::{Error, Result};
use serde_json::Value;

pub const CSV_TYPE: &str = "text/csv; charset=utf-8";

/// Writes the rows as CSV, with an empty cell for NULL.
pub fn to_csv(columns: &[String], rows: &[Vec<Value>]) -> Result<String> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        other => inert(&other.to_string()),
    };
    let write = || -> Result<String, Box<dyn std::error::Error>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(columns.iter().map(|name| inert(name)))?;
        rows.iter().try_for_each(|row| writer.write_record(row.iter().map(cell)))?;
        Ok(String::from_utf8(writer.into_inner()?)?)
    };
    let text = write().map_err(Error::internal)?;
    // Without a byte order mark, Excel reads the file in the system's code page.
    Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
}

/// Puts an apostrophe before text that looks like a formula, so that a spreadsheet does not run it.
fn inert(text: &str) -> String {
    let is_number = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !is_number { format!("'{text}") } else { text.to_owned() }
}
