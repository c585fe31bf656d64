//! Finds a script's statements. Nothing here parses SQL: what is valid is the engine's to say.

use std::ops::Range;

use super::calls::calls_unknown_function;
use super::error::{Located, ScriptError, ScriptFault};
use super::kind::{StatementKind, classify};
use super::lexer::{Syntax, Token, is_at, is_blank, tokenize};
use super::lookalikes;
use super::{MAX_SCRIPT_BYTES, MAX_STATEMENT_CHARS, MAX_STATEMENTS};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    /// The SQL is as written, with its comments and without its `;`.
    pub sql: String,
    pub kind: StatementKind,
}

/// Returns the statements of ad-hoc SQL. It has no parameters, so `${` is left alone.
pub fn split(script: &str, syntax: Syntax) -> Result<Vec<Statement>, ScriptError> {
    let spans = || {
        if script.len() > MAX_SCRIPT_BYTES {
            return Err((0, ScriptFault::TooLarge));
        }
        let tokens = tokenize(script, syntax)?;
        spans(script, &tokens, &separators(&tokens)?, syntax, true)
    };
    let spans = spans().map_err(|found| ScriptError::new(script, found))?;
    Ok(spans.iter().map(|span| span.cut(script)).collect())
}

/// Where a statement lies in its script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct StatementSpan {
    pub bytes: Range<usize>,
    pub kind: StatementKind,
}

impl StatementSpan {
    pub fn cut(&self, script: &str) -> Statement {
        Statement { sql: script[self.bytes.clone()].to_owned(), kind: self.kind }
    }
}

/// Returns the indexes of the `;` tokens that end a statement: all but those in a routine's body.
pub(super) fn separators(tokens: &[Token]) -> Result<Vec<usize>, Located> {
    let mut separators = Vec::new();
    let mut in_routine = false;
    let mut open_blocks = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.is(";") && open_blocks.is_empty() {
            separators.push(index);
            in_routine = false;
        } else if !in_routine {
            in_routine = declares_routine(tokens, index);
        } else if opens_block(tokens, index) {
            open_blocks.push(token.offset);
        } else if closes_block(tokens, index) {
            open_blocks.pop();
        }
    }
    match open_blocks.first() {
        Some(&offset) => Err((offset, ScriptFault::OpenBlock)),
        None => Ok(separators),
    }
}

fn declares_routine(tokens: &[Token], index: usize) -> bool {
    tokens[index].is_any(&["create", "replace", "temp", "temporary", "with"])
        && is_at(tokens, index + 1, &["trigger", "function", "procedure"])
}

/// `begin` can also name a column, but then no statement or label follows it.
fn opens_block(tokens: &[Token], index: usize) -> bool {
    const STARTS: &[&str] = &[
        "select", "insert", "update", "delete", "replace", "with", "values", "atomic", "declare",
        "set", "return", "if", "case", "loop", "while", "repeat", "iterate", "leave", "begin",
    ];
    tokens[index].is("begin")
        && !is_at(tokens, index - 1, &[".", "return"])
        && (is_at(tokens, index + 1, STARTS) || is_at(tokens, index + 2, &[":"]))
}

/// A block's END follows a `;`, which that of a CASE expression, or a column `end`, never does.
fn closes_block(tokens: &[Token], index: usize) -> bool {
    tokens[index].is("end")
        && is_at(tokens, index - 1, &[";"])
        && !is_at(tokens, index + 1, &["if", "case", "loop", "while", "repeat"])
}

pub(super) fn spans(
    script: &str,
    tokens: &[Token],
    separators: &[usize],
    syntax: Syntax,
    refuses_lookalikes: bool,
) -> Result<Vec<StatementSpan>, Located> {
    let mut spans = Vec::new();
    let mut open_transaction = None;
    let (mut next_token, mut next_byte) = (0, 0);
    for separator in separators.iter().copied().chain([tokens.len()]) {
        let end = tokens.get(separator).map_or(script.len(), |token| token.offset);
        let (words, piece) = (&tokens[next_token..separator], &script[next_byte..end]);
        (next_token, next_byte) = (separator + 1, end + 1);
        let Some(first) = words.first() else { continue };

        let piece = piece.trim_start_matches(is_blank);
        let start = end - piece.len();
        let sql = piece.trim_end_matches(is_blank);
        if sql.chars().count() > MAX_STATEMENT_CHARS {
            return Err((first.offset, ScriptFault::LongStatement));
        }
        if spans.len() == MAX_STATEMENTS {
            return Err((first.offset, ScriptFault::TooManyStatements));
        }
        if refuses_lookalikes {
            lookalikes::check(script, start..start + sql.len(), words, syntax)?;
        }
        // In SQLite a lone SAVEPOINT would begin a transaction that no statement's kind shows.
        if first.is("savepoint") && open_transaction.is_none() {
            return Err((first.offset, ScriptFault::LoneSavepoint));
        }
        let kind = match classify(words) {
            StatementKind::Read if syntax == Syntax::Postgres && calls_unknown_function(words) => {
                StatementKind::Write
            }
            kind => kind,
        };
        match kind {
            StatementKind::Begin => open_transaction = open_transaction.or(Some(first.offset)),
            StatementKind::Commit | StatementKind::Rollback => open_transaction = None,
            _ => {}
        }
        spans.push(StatementSpan { bytes: start..start + sql.len(), kind });
    }
    match open_transaction {
        Some(offset) => Err((offset, ScriptFault::OpenTransaction)),
        None => Ok(spans),
    }
}
