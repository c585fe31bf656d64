//! Finds invisible and full-width characters outside strings, comments and quoted names.

use std::ops::Range;

use super::error::{Located, ScriptFault};
use super::lexer::{Syntax, Token, is_blank, tokenize};
use crate::Lookalike;

/// `tokens` are all those of the script that lie in `range`.
pub(super) fn check(
    script: &str,
    range: Range<usize>,
    tokens: &[Token],
    syntax: Syntax,
) -> Result<(), Located> {
    if script[range.clone()].is_ascii() {
        return Ok(());
    }
    let mut from = range.start;
    for token in tokens {
        // Raw text can begin or end with blanks that its statement leaves out.
        let start = token.offset.min(range.end);
        let end = (token.offset + token.text.len()).min(range.end);
        check_gap(script, from..start, syntax)?;
        // Raw text may be prose, such as a job's name, but `；` there hides a statement's end.
        let matters =
            |found: Lookalike| !token.is_raw || found.is_invisible() || found.plain == ";";
        if !token.is_quoted()
            && let Some((at, found)) =
                Lookalike::all_in(&script[start..end]).find(|(_, found)| matters(*found))
        {
            return Err((start + at, ScriptFault::Lookalike(found)));
        }
        from = end;
    }
    check_gap(script, from..range.end, syntax)
}

/// Only blanks and comments lie between tokens. This turns the unusual blanks into letters, so any
/// token that then appears is one that stood outside a comment.
fn check_gap(script: &str, gap: Range<usize>, syntax: Syntax) -> Result<(), Located> {
    let text = &script[gap.clone()];
    let is_unusual = |c: char| !c.is_ascii() && is_blank(c);
    if text.is_ascii() || !text.contains(is_unusual) {
        return Ok(());
    }
    let mut lettered = String::with_capacity(text.len());
    for c in text.chars() {
        lettered.extend(std::iter::repeat_n(if c.is_ascii() { c } else { ' ' }, c.len_utf8()));
        if is_unusual(c) {
            let start = lettered.len() - c.len_utf8();
            lettered.replace_range(start..=start, "z");
        }
    }
    let bare = tokenize(&lettered, syntax).ok().and_then(|tokens| Some(tokens.first()?.offset));
    let found = bare.and_then(|at| Some((at, Lookalike::of(text[at..].chars().next()?)?)));
    found.map_or(Ok(()), |(at, found)| Err((gap.start + at, ScriptFault::Lookalike(found))))
}
