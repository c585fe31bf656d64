//! Finds the delimiters of dollar-quoted strings, whose `$` belongs to no placeholder.
//!
//! The tokenizer cannot do this, as it runs only once the placeholders are filled in.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::raw_text::is_word;

/// This is PostgreSQL's limit on a name.
const MAX_TAG_BYTES: usize = 63;

/// This reads the text only when it is first asked about a `$` that could be in a delimiter.
pub(super) struct DollarQuotes<'a> {
    text: &'a str,
    delimiters: OnceCell<Vec<Range<usize>>>,
}

impl<'a> DollarQuotes<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, delimiters: OnceCell::new() }
    }

    /// Returns the `$$` or `$tag$` that the `$` at this offset is part of.
    pub fn delimiter_at(&self, at: usize) -> Option<&'a str> {
        let mut before = self.text.as_bytes()[..at].iter().rev().take(MAX_TAG_BYTES + 1);
        let could_end = before.find(|&&byte| !is_word(byte)) == Some(&b'$');
        if !could_end && leading_delimiter(&self.text[at..]).is_none() {
            return None;
        }
        let all = self.delimiters.get_or_init(|| delimiters(self.text));
        let found = all.get(all.partition_point(|delimiter| delimiter.end <= at))?;
        found.contains(&at).then(|| &self.text[found.clone()])
    }
}

fn leading_delimiter(text: &str) -> Option<&str> {
    let after = text.strip_prefix('$')?;
    let length = after.bytes().take(MAX_TAG_BYTES + 1).position(|byte| !is_word(byte))?;
    let is_tag =
        after[length..].starts_with('$') && !after.starts_with(|c: char| c.is_ascii_digit());
    is_tag.then(|| &text[..length + 2])
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    Quotes(u8),
    EscapingString,
    LineComment,
    BlockComment,
}

/// A body is read as code too, since that of a function may hold dollar quotes of its own.
fn delimiters(text: &str) -> Vec<Range<usize>> {
    let mut closers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, _) in text.match_indices('$') {
        // No SQL has `{` after a string, so there this is an escape or a reference.
        let closer = leading_delimiter(&text[at..]);
        if let Some(closer) = closer.filter(|closer| !text[at + closer.len()..].starts_with('{')) {
            closers.entry(closer).or_default().push(at);
        }
    }
    let bytes = text.as_bytes();
    let (mut found, mut open) = (Vec::<Range<usize>>::new(), Vec::<Range<usize>>::new());
    let (mut at, mut within) = (0, Within::Code);
    while at < bytes.len() {
        if let Some(closer) = open.pop_if(|closer| closer.start <= at) {
            (at, within) = (closer.end, Within::Code);
            found.push(closer);
            continue;
        }
        let follows_word = at > 0 && is_word(bytes[at - 1]);
        let (next, length) = match (within, &bytes[at..]) {
            (Within::Code, [b'$', ..]) if !follows_word => {
                let limit = open.last().map_or(text.len(), |closer| closer.start);
                let closer = leading_delimiter(&text[at..]).and_then(|opener| {
                    let offsets = closers.get(opener)?;
                    let start =
                        *offsets.get(offsets.partition_point(|&p| p < at + opener.len()))?;
                    Some(start..start + opener.len()).filter(|closer| closer.end <= limit)
                });
                let length = closer.as_ref().map_or(1, Range::len);
                found.extend(closer.is_some().then_some(at..at + length));
                open.extend(closer);
                (Within::Code, length)
            }
            (Within::Code, [b'e' | b'E', b'\'', ..]) if !follows_word => {
                (Within::EscapingString, 2)
            }
            (Within::Code, [quote @ (b'\'' | b'"'), ..]) => (Within::Quotes(*quote), 1),
            (Within::Code, [b'-', b'-', ..]) => (Within::LineComment, 2),
            (Within::Code, [b'/', b'*', ..]) => (Within::BlockComment, 2),
            (Within::EscapingString, [b'\\', ..] | [b'\'', b'\'', ..]) => (within, 2),
            (Within::Quotes(quote), [byte, ..]) if *byte == quote => (Within::Code, 1),
            (Within::EscapingString, [b'\'', ..]) | (Within::LineComment, [b'\n' | b'\r', ..]) => {
                (Within::Code, 1)
            }
            (Within::BlockComment, [b'*', b'/', ..]) => (Within::Code, 2),
            _ => (within, 1),
        };
        (within, at) = (next, at + length);
    }
    found
}
