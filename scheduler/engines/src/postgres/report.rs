//! An error or a notice from the server.

use std::io;

use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::ErrorFields;
use rota_message::Message;

#[derive(Default)]
pub(crate) struct Report {
    pub severity: String,
    /// The SQLSTATE.
    pub code: String,
    pub message: String,
    detail: Option<String>,
    hint: Option<String>,
    /// The position counts characters, from 1.
    position: Option<usize>,
}

impl Report {
    pub fn read(mut fields: ErrorFields) -> io::Result<Self> {
        let mut report = Self::default();
        while let Some(field) = fields.next()? {
            let text = String::from_utf8_lossy(field.value_bytes()).into_owned();
            match field.type_() {
                // V follows S, and is never translated.
                b'S' | b'V' => report.severity = text,
                b'C' => report.code = text,
                b'M' => report.message = text,
                b'D' => report.detail = Some(text),
                b'H' => report.hint = Some(text),
                b'P' => report.position = text.parse().ok(),
                _ => {}
            }
        }
        Ok(report)
    }

    /// The outcome is in doubt after a broken link behind the server, a shutdown, or "statement
    /// completion unknown".
    pub fn leaves_doubt(&self) -> bool {
        ["08", "57P", "40003"].iter().any(|class| self.code.starts_with(class))
    }

    pub fn describe(&self, sql: &str) -> Message {
        let mut text = format!("{} (SQLSTATE {})", self.message, self.code);
        for more in [&self.detail, &self.hint].into_iter().flatten() {
            text = format!("{text} {more}");
        }
        let error = Message::verbatim(text);
        let Some(position) = self.position else { return error };
        let (line, column) = line_and_column(sql, position);
        crate::messages::engine_error_at(line, column, &error)
    }
}

fn line_and_column(sql: &str, position: usize) -> (usize, usize) {
    let before = sql.chars().take(position.saturating_sub(1));
    let step = |(line, column), c| if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
    before.fold((1, 1), step)
}
