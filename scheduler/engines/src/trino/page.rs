//! The parts of Trino's `QueryResults` that Rota reads.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page {
    pub id: String,
    pub info_uri: Option<String>,
    pub next_uri: Option<String>,
    pub columns: Option<Vec<Column>>,
    /// The rows stay as text, since most are only counted.
    pub data: Option<Vec<Box<RawValue>>>,
    pub stats: Stats,
    pub error: Option<QueryError>,
    pub warnings: Option<Vec<Warning>>,
    pub update_type: Option<String>,
    pub update_count: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Column {
    pub name: String,
    #[serde(default)]
    r#type: String,
}

impl Column {
    pub fn type_in_ddl(&self) -> String {
        match self.r#type.as_str() {
            // Trino gives this type to a bare NULL.
            "unknown" => String::new(),
            decimal if decimal.starts_with("decimal(") => decimal.replace(' ', ""),
            other => other.to_owned(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stats {
    pub state: String,
    #[serde(default)]
    pub completed_splits: i64,
    #[serde(default)]
    pub total_splits: i64,
    #[serde(default)]
    pub processed_rows: i64,
}

#[derive(Deserialize)]
pub(super) struct Warning {
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct QueryError {
    pub message: Option<String>,
    pub error_name: String,
    pub error_type: String,
    pub error_location: Option<Location>,
    pub failure_info: Option<Exception>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Location {
    pub line_number: u32,
    pub column_number: u32,
}

#[derive(Deserialize)]
pub(super) struct Exception {
    #[serde(default)]
    pub stack: Vec<String>,
    pub cause: Option<Box<Exception>>,
}

pub(super) fn is_done(state: &str) -> bool {
    matches!(state, "FINISHED" | "FAILED")
}
