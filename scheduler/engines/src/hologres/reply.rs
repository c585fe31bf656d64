//! ExecuteStatement's reply, which can report a failure at each of its three levels.

use rota_message::Message;
use serde::Deserialize;
use serde_json::Value;

use super::batch::Batch;
use super::messages;
use crate::hologres_limits::{MAX_ROWS, TIME_LIMIT};
use crate::postgres::ValueKind;
use crate::redactor::{MAX_ERROR_CHARS, Redactor};
use crate::rows::Collector;
use crate::{Failure, Output};

const NULL: &str = "\\N";
const TIME_OUT_SIGNS: [&str; 4] =
    ["statement timeout", "query timeout", "timed out", "canceling statement"];
/// The gateway lost its own connection, so it does not know the statement's fate either.
const BREAKDOWN_SIGNS: [&str; 4] = ["internal", "connection", "i/o error", "unavailable"];

/// The API sends this as a string at the top level, and as a boolean below.
#[derive(Deserialize)]
#[serde(untagged)]
enum Success {
    Boolean(bool),
    Text(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Reply {
    success: Success,
    error_code: Option<String>,
    error_message: Option<String>,
    data: Option<Data>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    success: Success,
    error_code: Option<String>,
    error_message: Option<String>,
    results: Option<Vec<Rows>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rows {
    success: Success,
    error_code: Option<String>,
    error_message: Option<String>,
    query_id: Option<String>,
    count: Option<i64>,
    update_count: Option<i64>,
    truncated: Option<bool>,
    column_metadata: Option<Vec<Column>>,
    records: Option<Vec<Vec<Option<String>>>>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    r#type: String,
}

impl Success {
    fn error(&self, code: &Option<String>, message: &Option<String>) -> Option<String> {
        match self {
            Self::Boolean(true) => None,
            Self::Text(text) if text == "true" => None,
            _ => {
                Some([code, message].into_iter().flatten().cloned().collect::<Vec<_>>().join(": "))
            }
        }
    }
}

impl Reply {
    pub fn query_id(&self) -> Option<&str> {
        self.results().last()?.query_id.as_deref()
    }

    /// `is_late` says that the reply took as long as the API lets a query run.
    pub fn into_output(
        self,
        batch: &Batch,
        keep_rows: Option<usize>,
        is_late: bool,
        redactor: &Redactor,
    ) -> Result<Output, Failure> {
        if let Some((error, is_from_database)) = self.error() {
            let lower = error.to_lowercase();
            let shows = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
            let has_timed_out = is_late
                || shows(&TIME_OUT_SIGNS)
                || lower.split(':').next().is_some_and(|code| code.contains("timeout"));
            let error = if error.is_empty() {
                messages::hologres_no_reason()
            } else {
                Message::verbatim(error)
            };
            let error = redactor.quote_message(&error, MAX_ERROR_CHARS);
            return Err(if has_timed_out {
                Failure::Unknown(with_time_limit(error))
            } else if batch.is_atomic && is_from_database && !shows(&BREAKDOWN_SIGNS) {
                Failure::Rejected(error)
            } else {
                Failure::Unknown(error)
            });
        }
        let rows = self.data.and_then(|data| data.results?.pop());
        let rows = rows.ok_or_else(messages::hologres_no_result);
        let failure = if batch.only_reads { Failure::Rejected } else { Failure::Unknown };
        rows.and_then(|rows| rows.into_output(keep_rows)).map_err(failure)
    }

    fn results(&self) -> &[Rows] {
        self.data.as_ref().and_then(|data| data.results.as_deref()).unwrap_or_default()
    }

    /// Gives the innermost error that has words, and whether the database itself reported one. The
    /// text is empty if none has words.
    fn error(&self) -> Option<(String, bool)> {
        let inner: Vec<String> = (self.results().iter())
            .filter_map(|rows| rows.success.error(&rows.error_code, &rows.error_message))
            .chain(
                (self.data.iter())
                    .filter_map(|data| data.success.error(&data.error_code, &data.error_message)),
            )
            .collect();
        let is_from_database = !inner.is_empty();
        let outer = self.success.error(&self.error_code, &self.error_message);
        if !is_from_database && outer.is_none() {
            return None;
        }
        let error = inner.into_iter().chain(outer).find(|error| !error.is_empty());
        Some((error.unwrap_or_default(), is_from_database))
    }
}

impl Rows {
    fn into_output(self, keep_rows: Option<usize>) -> Result<Output, Message> {
        let records = self.records.unwrap_or_default();
        if self.truncated.unwrap_or(records.len() >= MAX_ROWS)
            || (self.update_count.is_none_or(|count| count < 0)
                && self.count.is_some_and(|count| count > records.len() as i64))
        {
            return Err(messages::hologres_result_truncated(MAX_ROWS));
        }
        let columns = self.column_metadata.unwrap_or_default();
        let types: Vec<String> =
            columns.iter().map(|column| column.r#type.to_lowercase()).collect();
        let mut result = Collector::new(keep_rows);
        for record in records {
            if record.len() != types.len() {
                return Err(messages::hologres_row_mismatch());
            }
            let cell = |(text, name): (&Option<String>, &String)| match text.as_deref() {
                None | Some(NULL) => Ok(Value::Null),
                Some(text) => ValueKind::of_name(name).read(text),
            };
            result.push(|| record.iter().zip(&types).map(cell).collect())?;
        }
        Ok(Output {
            columns: columns.into_iter().map(|column| column.name).collect(),
            column_types: types.iter().map(|name| type_in_ddl(name)).collect(),
            update_count: self.update_count.and_then(|count| count.try_into().ok()),
            ..result.output
        })
    }
}

/// The API gives catalog names, which lack the precision that a numeric needs in Hologres.
fn type_in_ddl(name: &str) -> String {
    match name.strip_prefix('_') {
        _ if matches!(name.trim_start_matches('_'), "numeric" | "decimal" | "bpchar") => {
            String::new()
        }
        Some(item) => format!("{item}[]"),
        None => name.into(),
    }
}

pub(super) fn with_time_limit(failure: Message) -> Message {
    crate::messages::with_advice(failure, messages::hologres_time_limit(TIME_LIMIT.as_secs()))
}
