//! Finds `${name}` in text and fills it in.

use std::ops::Range;

use super::date_expression::{Base, DateExpression};
use super::date_format::resembles_date;
use super::dollar_quotes::DollarQuotes;
use super::error::{Located, ScriptFault};
use super::param_name::{is_name_char, is_param_name};
use super::variables::{is_environment, unprefixed};
use crate::{Lookalike, MAX_NAME_CHARS};

/// A reference is a `${name}`. Without a name, it is the escape `$${`.
#[derive(Debug, Clone)]
pub(super) struct Reference<'a> {
    pub bytes: Range<usize>,
    pub name: Option<&'a str>,
}

/// A `${` can begin a reference, or be part of something else.
#[derive(PartialEq)]
pub(super) enum Opening {
    Reference,
    /// It is the end of `$${`.
    Escape,
    /// Its `$` ends a dollar quote's delimiter, as in `$${"a":1}$$`.
    Text,
}

pub(super) fn opening(text: &str, at: usize, quotes: &DollarQuotes) -> Opening {
    if quotes.delimiter_at(at).is_some() {
        return Opening::Text;
    }
    if !text[..at].ends_with('$') {
        return Opening::Reference;
    }
    // `$$${"a":1}$$` names nothing, so it is read as `$` and the escape, which stored scripts rely
    // on.
    let is_named = |inside| is_name(inside) || is_date(inside) || is_environment(inside);
    match quotes.delimiter_at(at - 1).and(braced(&text[at..])).is_some_and(is_named) {
        true => Opening::Reference,
        false => Opening::Escape,
    }
}

/// Returns what lies inside the `${..}` that the text starts with, without its spaces.
pub(super) fn braced(text: &str) -> Option<&str> {
    let after = text.strip_prefix("${")?;
    let (length, _) = after.char_indices().take(MAX_NAME_CHARS + 1).find(|(_, c)| *c == '}')?;
    Some(after[..length].trim())
}

fn is_name(inside: &str) -> bool {
    is_param_name(unprefixed(inside).unwrap_or(inside))
}

pub(super) fn references(text: &str) -> impl Iterator<Item = Result<Reference<'_>, Located>> {
    let quotes = DollarQuotes::new(text);
    text.match_indices("${").filter_map(move |(at, _)| match opening(text, at, &quotes) {
        Opening::Text => None,
        Opening::Escape => Some(Ok(Reference { bytes: at - 1..at + 2, name: None })),
        Opening::Reference => Some(reference(text, at)),
    })
}

fn reference(text: &str, at: usize) -> Result<Reference<'_>, Located> {
    match braced(&text[at..]) {
        Some(name) if is_name(name) => {
            let length = text[at..].find('}').expect("it is in braces") + 1;
            Ok(Reference { bytes: at..at + length, name: Some(name) })
        }
        Some(name) if is_environment(name) => Err((at, ScriptFault::Environment(name.to_owned()))),
        Some(inside) if is_date(inside) => Err((at, unknown(inside))),
        _ => {
            let mut inside = text[at + 2..].char_indices().take(MAX_NAME_CHARS);
            let stray = inside.find(|&(_, c)| !is_name_char(c) && c != ':');
            Err(stray
                .and_then(|(index, c)| {
                    Some((at + 2 + index, ScriptFault::Lookalike(Lookalike::of(c)?)))
                })
                .unwrap_or((at, ScriptFault::BadReference)))
        }
    }
}

fn is_date(inside: &str) -> bool {
    resembles_date(inside) || DateExpression::parse(Base::BusinessDate, inside).is_ok()
}

pub(super) fn unknown(name: &str) -> ScriptFault {
    if is_date(name) {
        ScriptFault::InlineDate(format!("${{{name}}}"))
    } else {
        ScriptFault::UnknownParam(name.to_owned())
    }
}

/// Text with its references filled in, and the way back to what was written.
pub(super) struct Expansion<'a> {
    pub text: String,
    /// Each reference, and where its value lies in `text`.
    pub filled: Vec<(Reference<'a>, Range<usize>)>,
}

impl<'a> Expansion<'a> {
    /// `fill` appends a name's value to the text so far.
    pub fn new(
        written: &'a str,
        mut fill: impl FnMut(&str, &mut String) -> Result<(), ScriptFault>,
    ) -> Result<Self, Located> {
        let (mut text, mut filled, mut copied) = (String::new(), Vec::new(), 0);
        for reference in references(written) {
            let reference = reference?;
            text.push_str(&written[copied..reference.bytes.start]);
            copied = reference.bytes.end;
            let start = text.len();
            match reference.name {
                Some(name) => fill(name, &mut text).map_err(|e| (reference.bytes.start, e))?,
                None => text.push_str("${"),
            }
            filled.push((reference, start..text.len()));
        }
        text.push_str(&written[copied..]);
        Ok(Self { text, filled })
    }

    /// Returns the text with nothing filled in.
    pub fn verbatim(written: &str) -> Self {
        Self { text: written.to_owned(), filled: Vec::new() }
    }

    /// Returns the name of the parameter whose value holds this offset.
    pub fn value_at(&self, offset: usize) -> Option<&'a str> {
        let before = self.filled.partition_point(|(_, value)| value.start <= offset);
        self.filled[..before].last().filter(|(_, value)| offset < value.end)?.0.name
    }

    /// Leads a fault back to what was written, and says so if its cause is in a value.
    pub fn as_written(&self, (offset, fault): Located) -> Located {
        let fault = match self.value_at(offset) {
            Some(name) if fault.is_in_text() => {
                ScriptFault::InValue(name.to_owned(), Box::new(fault))
            }
            _ => fault,
        };
        (self.written_offset(offset), fault)
    }

    /// An offset inside a value leads back to the start of its reference.
    pub fn written_offset(&self, offset: usize) -> usize {
        let before = self.filled.partition_point(|(_, value)| value.start <= offset);
        match self.filled[..before].last() {
            None => offset,
            Some((reference, value)) if offset < value.end => reference.bytes.start,
            Some((reference, value)) => reference.bytes.end + (offset - value.end),
        }
    }
}
