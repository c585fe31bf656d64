//! Words SQLite's errors for the author of a task, and says what they left behind.

use rota_message::Message;

use super::errors::Error;
use super::schemas::Schemas;
use super::statement::Statement;
use super::{functions, messages};
use crate::Failure;

pub(super) fn classify(error: Error, statement: &Statement, schemas: &Schemas) -> Failure {
    let is_denied = error.is_denied();
    let (words, before) = match error {
        Error::Commit(_) => return Failure::Unknown(error.into()),
        Error::Refused(message) => return Failure::Rejected(message),
        Error::Sqlite(rusqlite::Error::MultipleStatement) => {
            return Failure::Rejected(messages::embedded_several_statements());
        }
        Error::Sqlite(rusqlite::Error::SqlInputError { msg, sql, offset, .. }) => {
            // The offset may be into a second statement, which is a tail of the whole.
            let start = statement.sql.len().saturating_sub(sql.len());
            (msg, usize::try_from(offset).ok().and_then(|n| statement.sql.get(..start + n)))
        }
        Error::Sqlite(error) => (error.to_string(), None),
    };
    let mut message = functions::take_failure(&words).unwrap_or_else(|| Message::verbatim(&words));
    if let Some(before) = before {
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        message = crate::messages::engine_error_at(line, column, &message);
    }
    let advice = if is_denied {
        Some(messages::embedded_pragma_denied())
    } else if words.contains("cannot reference objects in database") {
        Some(messages::embedded_cross_schema_reference())
    } else {
        missing_schema(&words, schemas).map(messages::embedded_schema_missing)
    };
    Failure::Rejected(advice.into_iter().fold(message, crate::messages::with_advice))
}

fn missing_schema<'a>(words: &'a str, schemas: &Schemas) -> Option<&'a str> {
    let (_, table) = words.split_once("no such table: ")?;
    let (schema, _) = table.rsplit_once('.')?;
    (!schemas.exists(&schema.to_ascii_lowercase())).then_some(schema)
}
