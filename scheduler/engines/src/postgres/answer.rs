//! The server's answer to one request, put together message by message.

use std::io;

use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message as BackendMessage};
use rota_message::Message;
use serde_json::Value;

use super::messages;
use super::report::Report;
use super::values::ValueKind;
use super::wire::out_of_turn;
use crate::rows::Collector;

pub(crate) struct Answer {
    keep_rows: Option<usize>,
    /// The latest statement's result.
    pub result: Collector,
    /// Its columns' type OIDs and modifiers.
    pub types: Vec<(u32, i32)>,
    is_reading_rows: bool,
    pub error: Option<Report>,
    /// Why Rota cannot take the result, and wants the statement stopped.
    pub unwanted: Option<Message>,
    /// A statement of the request has committed.
    pub has_committed: bool,
}

impl Answer {
    pub fn new(keep_rows: Option<usize>) -> Self {
        Self {
            keep_rows,
            result: Collector::new(keep_rows),
            types: Vec::new(),
            is_reading_rows: false,
            error: None,
            unwanted: None,
            has_committed: false,
        }
    }

    pub fn absorb(&mut self, message: BackendMessage) -> io::Result<()> {
        match message {
            BackendMessage::RowDescription(body) => {
                self.start_result();
                self.is_reading_rows = true;
                body.fields().for_each(|field| {
                    self.result.output.columns.push(field.name().into());
                    self.types.push((field.type_oid(), field.type_modifier()));
                    Ok(())
                })?;
            }
            BackendMessage::DataRow(body) if self.is_reading_rows => {
                if self.unwanted.is_none() {
                    self.unwanted = self.result.push(|| row(&body, &self.types)).err();
                }
            }
            BackendMessage::CommandComplete(body) => {
                let had_rows = std::mem::take(&mut self.is_reading_rows);
                if !had_rows {
                    self.start_result();
                }
                let tag = body.tag()?;
                self.has_committed |= tag == "COMMIT";
                self.result.output.update_count = update_count(tag, had_rows);
            }
            BackendMessage::ErrorResponse(body) => self.error = Some(Report::read(body.fields())?),
            BackendMessage::CopyOutResponse(_) => {
                self.unwanted = Some(messages::postgres_copy_unsupported());
            }
            BackendMessage::CopyData(_)
            | BackendMessage::CopyDone
            | BackendMessage::EmptyQueryResponse
            | BackendMessage::NotificationResponse(_)
            | BackendMessage::ParameterStatus(_) => {}
            _ => return Err(out_of_turn()),
        }
        Ok(())
    }

    fn start_result(&mut self) {
        self.result = Collector::new(self.keep_rows);
        self.types.clear();
    }
}

/// A tag is like `INSERT 0 5`. `SELECT 5` without rows is CREATE TABLE AS.
fn update_count(tag: &str, had_rows: bool) -> Option<u64> {
    let ((verb, _), (_, count)) = (tag.split_once(' ')?, tag.rsplit_once(' ')?);
    let writes = ["INSERT", "UPDATE", "DELETE", "MERGE", "COPY"].contains(&verb)
        || (verb == "SELECT" && !had_rows);
    count.parse().ok().filter(|_| writes)
}

fn row(body: &DataRowBody, types: &[(u32, i32)]) -> Result<Vec<Value>, Message> {
    let cells: Vec<_> = (body.ranges().collect().ok())
        .filter(|cells: &Vec<_>| cells.len() == types.len())
        .ok_or_else(crate::messages::engine_row_unreadable)?;
    let cell = |(range, (oid, _)): (Option<_>, &(u32, i32))| match range {
        None => Ok(Value::Null),
        Some(range) => ValueKind::of_oid(*oid).read(
            str::from_utf8(&body.buffer()[range])
                .map_err(|_| messages::postgres_value_not_utf8())?,
        ),
    };
    cells.into_iter().zip(types).map(cell).collect()
}
