//! All that the command line prints: data on standard output, and the rest on standard error.
//!
//! Titles, SQL, rows and engines' errors are other people's text, so no control character in them
//! reaches the terminal.

pub mod rows;
mod table;

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use chrono::{DateTime, TimeZone};
use serde::Serialize;
pub use table::Table;

static IS_UNREAD: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints the data as JSON, or else as `text` words it.
    pub fn show<D: Display>(self, data: &impl Serialize, text: impl FnOnce() -> D) -> Result<()> {
        match self {
            Self::Text => print(text()),
            Self::Json => print_json(data),
        }
    }
}

/// Prints lines of data. Empty text prints nothing.
pub fn print(text: impl Display) -> Result<()> {
    let text = visible(&text.to_string());
    if text.is_empty() { Ok(()) } else { write_line(&text) }
}

/// Prints data exactly, for a file. On a terminal it still escapes control characters.
pub fn print_data(text: &str) -> Result<()> {
    let text = text.strip_suffix('\n').unwrap_or(text);
    if std::io::stdout().is_terminal() { print(text) } else { write_line(text) }
}

pub fn print_json(data: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(data)?;
    // JSON escapes only the first 32 control characters. The others can occur only inside strings,
    // so escaping them is safe.
    write_line(&escape(&json, |control| format!("\\u{:04x}", u32::from(control))))
}

/// Prints progress, a warning or an error on standard error.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{}", visible(&text.to_string())).ok();
}

/// Hides URLs with passwords, since a parser's message may quote a misplaced database URL.
pub fn without_passwords(message: &str) -> String {
    let hide = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) if rest.contains('@') || rest.contains("password=") => {
            format!("{scheme}://...{}", &word[word.trim_end().len()..])
        }
        _ => word.to_owned(),
    };
    message.split_inclusive(char::is_whitespace).map(hide).collect()
}

/// Returns whether the reader of standard output has gone, as `head` does.
pub fn is_unread() -> bool {
    IS_UNREAD.load(Ordering::Relaxed)
}

fn write_line(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        // The command goes on, so that `rota apply --yes | head` still publishes or fails.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {
            IS_UNREAD.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.context("cannot write to standard output"),
    }
}

fn visible(text: &str) -> String {
    escape(text, |control| control.escape_default().to_string())
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || character.is_control() && !matches!(character, '\n' | '\t') {
            escaped += &spell(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Formats a time as `--slot` takes it.
pub fn minute<Z: TimeZone>(time: &DateTime<Z>) -> String {
    rota_protocol::time::as_argument(&time.fixed_offset())
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
