//! Keeps secrets out of whatever a server says back.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rota_message::Message;

use crate::Secret;

pub(crate) const MAX_ERROR_CHARS: usize = 2000;
pub(crate) const MAX_NOTE_CHARS: usize = 500;

#[derive(Clone, Default)]
pub struct Redactor {
    /// The forms in which a server might repeat a secret, longest first.
    echoes: Vec<Secret>,
}

impl Redactor {
    pub fn of<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut forms = Vec::new();
        for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
            let json = serde_json::Value::from(secret).to_string();
            forms.extend([
                secret.to_owned(),
                json[1..json.len() - 1].to_owned(),
                url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
                utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
            ]);
        }
        forms.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        forms.dedup();
        Self { echoes: forms.into_iter().map(Secret::from).collect() }
    }

    /// Makes a server's words fit for a log: no secret, one line, and at most `max_chars`.
    pub fn quote(&self, text: &str, max_chars: usize) -> String {
        // Secrets go before the text is cut, or the first half of one could survive.
        let mut text = text.to_owned();
        for echo in &self.echoes {
            text = text.replace(echo.expose(), "[redacted]");
        }
        let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        let mut line: String = chars.by_ref().take(max_chars).collect();
        line.extend(chars.next().map(|_| '…'));
        line
    }

    /// Does what [`quote`](Self::quote) does to every wording and every argument of a message.
    pub fn quote_message(&self, message: &Message, max_chars: usize) -> Message {
        message.map_text(|text| self.quote(text, max_chars))
    }
}
