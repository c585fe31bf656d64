//! Whether a statement writes, judged by its keywords. A doubt counts as a write.
//!
//! What it writes, and whether that may be repeated, is for the analysis to say.

use super::lexer::{Token, is_at};
use super::raw_text::RESOURCES;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum StatementKind {
    Read,
    /// The statement changes only the session, or the savepoints of its transaction.
    Session,
    Begin,
    Commit,
    Rollback,
    /// The statement is a step of a generated task, which is safe to repeat.
    RepeatableWrite,
    Write,
}

use StatementKind::{Begin, Commit, Read, Rollback, Session, Write};

const TRANSACTION_OPTIONS: &[&str] =
    &["transaction", "work", "deferred", "immediate", "exclusive", "isolation", "read"];

pub(super) fn classify(tokens: &[Token]) -> StatementKind {
    let [first, rest @ ..] = tokens else { return Write };
    if !first.is("explain") {
        return classify_unexplained(tokens);
    }
    let options = if is_at(rest, 0, &["("]) {
        rest.iter().position(|token| token.is(")")).map_or(rest.len(), |close| close + 1)
    } else {
        rest.iter().take_while(|token| token.is_any(&["analyze", "analyse", "verbose"])).count()
    };
    let (options, explained) = rest.split_at(options);
    let runs = has(options, &["analyze", "analyse"]);
    if runs && classify_unexplained(explained) != Read { Write } else { Read }
}

fn classify_unexplained(tokens: &[Token]) -> StatementKind {
    let parentheses = tokens.iter().take_while(|token| token.is("(")).count();
    let [first, rest @ ..] = &tokens[parentheses..] else { return Write };
    let bare_or = |words| rest.is_empty() || is_at(rest, 0, words);
    match first.text.to_ascii_lowercase().as_str() {
        "select" | "values" | "table" if !has(rest, &["into"]) => Read,
        "show" | "describe" | "desc" => Read,
        // MERGE and REPLACE are recognized by their INTO, since they also name functions.
        "with" if !has(rest, &["into", "update", "delete", "insert"]) => Read,
        "list" | "uncache" | "clear" => Read,
        "add" | "delete" if is_at(rest, 0, RESOURCES) => Session,
        "set" | "reset" | "use" | "prepare" | "deallocate" | "attach" | "detach" => Session,
        "savepoint" | "release" => Session,
        "begin" if bare_or(TRANSACTION_OPTIONS) => Begin,
        "start" if is_at(rest, 0, &["transaction"]) => Begin,
        // What follows AND CHAIN is then taken to commit at once, which errs on the safe side.
        "commit" | "end" if bare_or(&["transaction", "work", "and"]) => Commit,
        "rollback" if has(rest, &["to"]) => Session,
        "rollback" | "abort" if bare_or(&["transaction", "work"]) => Rollback,
        _ => Write,
    }
}

fn has(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| token.is_any(words))
}
