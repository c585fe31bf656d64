//! Hive and Spark take a SET's value, and the arguments of ADD JAR and dfs, as raw text. There,
//! `/logs/*` opens no comment and `today's` no string.

use std::ops::Range;

pub(super) const RESOURCES: &[&str] = &["jar", "jars", "file", "files", "archive", "archives"];

#[derive(Default)]
pub(super) struct RawText {
    /// The pieces are in order. They leave out paired quotes and line comments, which still hide a
    /// `;`.
    pub pieces: Vec<Range<usize>>,
    /// A piece has what any other engine would take for the start of a string or a comment.
    pub needs_hive: bool,
}

impl RawText {
    pub fn of(script: &str) -> Self {
        let bytes = script.as_bytes();
        let (mut raw, mut at, mut starts_statement) = (Self::default(), 0, true);
        while let Some(&byte) = bytes.get(at) {
            at = match (byte, bytes.get(at + 1)) {
                (b'-', Some(b'-')) => line_end(bytes, at),
                (b'/', Some(b'*')) => comment_end(bytes, at),
                (b';', _) => {
                    starts_statement = true;
                    at + 1
                }
                (b'\'' | b'"' | b'`', _) => {
                    let has_r =
                        matches!(bytes[..at], [.., before, b'r' | b'R'] if !is_word(before));
                    quote_end(bytes, at, byte != b'`' && !has_r).unwrap_or(bytes.len())
                }
                _ if starts_statement && byte.is_ascii_alphabetic() => {
                    starts_statement = false;
                    match after_command(&script[at..]) {
                        Some(rest) => raw.read(bytes, script.len() - rest.len()),
                        None => at + 1,
                    }
                }
                _ => at + 1,
            };
        }
        raw
    }

    /// Takes the pieces from `start` to the end of the statement, and returns that end.
    fn read(&mut self, bytes: &[u8], mut start: usize) -> usize {
        let mut at = start;
        while bytes.get(at).is_some_and(|&byte| byte != b';') {
            let follows_space = bytes[at - 1].is_ascii_whitespace();
            let skip_to = match bytes[at..] {
                [b'\\', b'\'' | b'"' | b'`' | b'\\', ..] => {
                    at += 1;
                    None
                }
                [b'\'' | b'"' | b'`', ..] => {
                    let end = paired_quote_end(bytes, at);
                    self.needs_hive |= end.is_none();
                    end
                }
                // `--add-opens` is an option of Java's.
                [b'-', b'-', next, ..] if follows_space && !next.is_ascii_alphabetic() => {
                    Some(line_end(bytes, at))
                }
                [b'-', b'-', ..] | [b'/', b'*', ..] => {
                    self.needs_hive |= !follows_space;
                    None
                }
                _ => None,
            };
            match skip_to {
                Some(end) => {
                    self.push(bytes, start..at);
                    (start, at) = (end, end);
                }
                None => at += 1,
            }
        }
        self.push(bytes, start..at);
        at
    }

    fn push(&mut self, bytes: &[u8], piece: Range<usize>) {
        let start = piece.end - bytes[piece.clone()].trim_ascii_start().len();
        let end = piece.start + bytes[piece].trim_ascii_end().len();
        self.pieces.extend((start < end).then_some(start..end));
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    let is_word = first.eq_ignore_ascii_case(word) && rest.starts_with(char::is_whitespace);
    is_word.then(|| rest.trim_start())
}

/// Returns the key of the `SET key=value` that the text starts with, and all that follows its `=`.
pub(super) fn setting(text: &str) -> Option<(&str, &str)> {
    let rest = after_word(text, "set")?;
    let ends_key = |c: char| c.is_whitespace() || "=;'\"/".contains(c);
    let (key, rest) = rest.split_at(rest.find(ends_key)?);
    Some((key, rest.trim_start().strip_prefix('=')?))
}

/// Returns where the raw text begins, if the statement at the start of this text has any.
fn after_command(text: &str) -> Option<&str> {
    let resource = || {
        let rest = ["add", "delete", "list"].iter().find_map(|verb| after_word(text, verb))?;
        RESOURCES.iter().find_map(|kind| after_word(rest, kind))
    };
    setting(text).map(|(_, value)| value).or_else(|| after_word(text, "dfs")).or_else(resource)
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    let length = bytes[at..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
    length.map_or(bytes.len(), |length| at + length)
}

fn comment_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    loop {
        match bytes[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [] => return at,
            _ => at += 1,
        }
        if depth == 0 {
            return at;
        }
    }
}

fn quote_end(bytes: &[u8], open: usize, has_escapes: bool) -> Option<usize> {
    let mut at = open + 1;
    while *bytes.get(at)? != bytes[open] {
        at += if has_escapes && bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// A stray quote would pair with one in a later statement. So a pair must stand clear of words,
/// and one that spans lines must end the value.
fn paired_quote_end(bytes: &[u8], open: usize) -> Option<usize> {
    if is_word(bytes[open - 1]) {
        return None;
    }
    let end = quote_end(bytes, open, bytes[open] != b'`')?;
    let is_pair = match bytes[open..end].contains(&b'\n') {
        true => matches!(bytes[end..].trim_ascii_start(), [] | [b';', ..]),
        false => !bytes.get(end).is_some_and(|&byte| is_word(byte)),
    };
    is_pair.then_some(end)
}
