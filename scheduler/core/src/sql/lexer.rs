//! sqlparser's tokenizer, set to each engine's rules for strings and comments.

use std::any::TypeId;
use std::iter;

use sqlparser::dialect::{BigQueryDialect, Dialect};
use sqlparser::tokenizer::{self, Location, Tokenizer};

use super::error::{Located, ScriptFault};
use super::raw_text::RawText;
use crate::Lookalike;

/// How an engine quotes and comments, which decides where its statements end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Syntax {
    /// On Trino and SQLite, a backslash is itself, and block comments do not nest.
    #[default]
    Standard,
    /// On Hive and Spark, a backslash escapes, except in `r'..'`, and `$$` quotes nothing.
    Hive,
    /// On PostgreSQL and Hologres, a backslash escapes only in `E'..'`.
    Postgres,
}

/// A token is anything but white space and comments.
#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    /// The text is as written, so a quoted word never equals a keyword.
    pub text: &'a str,
    pub offset: usize,
    /// It is a piece of [`RawText`].
    pub is_raw: bool,
}

impl Token<'_> {
    /// Returns whether it is a string or a quoted name.
    pub fn is_quoted(&self) -> bool {
        let is_dollar_quoted = self.text.starts_with('$') && self.text.ends_with('$');
        !self.is_raw && (is_dollar_quoted || self.text.ends_with(['\'', '"', '`']))
    }

    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }
}

/// Returns whether there is a token at `index`, and it is one of `words`.
pub(super) fn is_at(tokens: &[Token], index: usize, words: &[&str]) -> bool {
    tokens.get(index).is_some_and(|token| token.is_any(words))
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

impl Dialect for Syntax {
    /// The tokenizer has no switch for `r'..'`, and reads it only for dialects that it knows.
    fn dialect(&self) -> TypeId {
        if *self == Self::Hive { TypeId::of::<BigQueryDialect>() } else { TypeId::of::<Self>() }
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        match self {
            Self::Standard => c == '"' || c == '`',
            Self::Hive => c == '`',
            Self::Postgres => c == '"',
        }
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        *self == Self::Hive
    }

    fn supports_string_escape_constant(&self) -> bool {
        *self == Self::Postgres
    }

    fn supports_nested_comments(&self) -> bool {
        *self != Self::Standard
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic()
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || c == '$'
    }
}

/// Returns an ASCII copy of the same length that keeps only what bears on splitting. The
/// tokenizer's columns, which count characters, then count bytes, and it has no operator or `._` to
/// reject.
fn outline(script: &str, syntax: Syntax) -> String {
    let mut outline = String::with_capacity(script.len());
    let mut is_escaped = false;
    for (at, c) in script.char_indices() {
        // Any other escape is dropped, since the tokenizer would refuse one that it does not know.
        let escapes = c == '\\' && !is_escaped && script[at + 1..].starts_with(['\'', '"', '\\']);
        let stand_in = match c {
            '\n' | '\r' => '\n',
            '\\' if escapes || is_escaped => c,
            '$' if syntax == Syntax::Hive => ',',
            _ if is_blank(c) => ' ',
            _ if c.is_ascii_alphanumeric() || ";'\"`$-/*".contains(c) => c,
            _ if c == '_' || !c.is_ascii() => 'z',
            _ => ',',
        };
        outline.extend(iter::repeat_n(stand_in, c.len_utf8()));
        is_escaped = escapes;
    }
    outline
}

pub(super) fn tokenize(script: &str, syntax: Syntax) -> Result<Vec<Token<'_>>, Located> {
    // SQLite stops reading at a NUL, and would run half a statement.
    if let Some(offset) = script.find('\0') {
        return Err((offset, ScriptFault::Nul));
    }
    let mut outline = outline(script, syntax);
    let raw = if syntax == Syntax::Hive { RawText::of(script).pieces } else { Vec::new() };
    for piece in &raw {
        outline.replace_range(piece.clone(), &"z".repeat(piece.len()));
    }
    let line_starts: Vec<usize> =
        iter::once(0).chain(outline.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let offset = |at: Location| line_starts[at.line as usize - 1] + at.column as usize - 1;

    let mut found = Vec::new();
    if Tokenizer::new(&syntax, &outline).tokenize_with_location_into_buf(&mut found).is_err() {
        // The error's own location is often the end of the script.
        let start = found.last().map_or(0, |token| offset(token.span.end));
        let fault = match outline.as_bytes().get(start) {
            Some(b'/') => ScriptFault::OpenComment,
            Some(b'$') => ScriptFault::OpenDollarString,
            Some(&c) if syntax.is_delimited_identifier_start(c.into()) => ScriptFault::OpenName,
            _ if syntax == Syntax::Hive => ScriptFault::OpenHiveString,
            _ => ScriptFault::OpenString,
        };
        // A string that a curly quote failed to close runs on to a quote on some later line.
        let spans = found.iter().map(|token| token.span);
        let long = spans.filter(|span| span.start.line < span.end.line);
        let starts = long.map(|span| offset(span.start)).chain([start]);
        let mut quotes = starts.filter(|&at| script[at..].starts_with(['\'', '"']));
        return Err(quotes.find_map(|at| curly_quote_beside(script, at)).unwrap_or((start, fault)));
    }
    let tokens = found
        .iter()
        .filter(|found| !matches!(found.token, tokenizer::Token::Whitespace(_)))
        .map(|found| (offset(found.span.start), offset(found.span.end)))
        .map(|(start, end)| Token {
            text: &script[start..end],
            offset: start,
            is_raw: raw.binary_search_by_key(&start, |piece| piece.start).is_ok(),
        });
    Ok(tokens.collect())
}

/// A curly quote that has no partner on its line was likely meant to pair with the plain one at
/// `open`.
fn curly_quote_beside(script: &str, open: usize) -> Option<Located> {
    let start = script[..open].rfind('\n').map_or(0, |at| at + 1);
    let line = script[start..].lines().next()?;
    let quotes: Vec<_> = Lookalike::all_in(line)
        .filter(|(_, found)| found.is_quote() && script[open..].starts_with(found.plain))
        .collect();
    let &(at, found) = quotes.iter().min_by_key(|(at, _)| (start + at).abs_diff(open))?;
    (quotes.len() % 2 == 1).then_some((start + at, ScriptFault::Lookalike(found)))
}
