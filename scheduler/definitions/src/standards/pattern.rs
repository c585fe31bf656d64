//! A pattern for the names of tables, such as `dws_{domain}_{grain}_{1d|7d|td}`.

use std::fmt;
use std::str::FromStr;

use rota_message::Message;

use super::messages;

pub(super) struct Pattern {
    text: String,
    parts: Vec<Part>,
}

enum Part {
    /// Plain text is a choice of one.
    OneOf(Vec<String>),
    Domain,
    Words,
}

/// Whether it is words of letters and digits, joined by `_`.
pub(super) fn is_name(text: &str) -> bool {
    text.split('_').all(|word| !word.is_empty() && word.chars().all(char::is_alphanumeric))
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_'
}

impl FromStr for Pattern {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let plain = |text: &str| match !text.is_empty() && text.bytes().all(is_plain) {
            true => Ok(text.to_owned()),
            false => Err(messages::standard_pattern_invalid()),
        };
        let (mut parts, mut rest) = (Vec::new(), text);
        while parts.is_empty() || !rest.is_empty() {
            if let Some(opened) = rest.strip_prefix('{') {
                let (inside, after) =
                    opened.split_once('}').ok_or_else(messages::standard_pattern_invalid)?;
                let choices = inside.split('|').map(plain).collect::<Result<Vec<_>, _>>()?;
                parts.push(match &choices[..] {
                    [name] if name == "domain" => Part::Domain,
                    [_] => Part::Words,
                    _ => Part::OneOf(choices),
                });
                rest = after;
            } else {
                let (literal, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
                parts.push(Part::OneOf(vec![plain(literal)?]));
                rest = after;
            }
        }
        Ok(Self { text: text.to_owned(), parts })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Pattern {
    pub fn has_domain(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Domain))
    }

    /// It follows every way of matching at once, so that no pattern can make it backtrack.
    pub fn fits(&self, name: &str, domains: &[String]) -> bool {
        let name = name.as_bytes();
        let mut reached = vec![false; name.len() + 1];
        reached[0] = true;
        for part in &self.parts {
            reached = match part {
                Part::OneOf(choices) => after_choice(name, &reached, choices),
                Part::Domain if !domains.is_empty() => after_choice(name, &reached, domains),
                Part::Domain | Part::Words => after_words(name, &reached),
            };
        }
        reached[name.len()]
    }
}

/// The offsets in `name` at which a choice can end, given those at which it can start.
fn after_choice(name: &[u8], starts: &[bool], choices: &[String]) -> Vec<bool> {
    let ends_at = |end: usize, choice: &String| {
        name[..end].ends_with(choice.as_bytes()) && starts[end - choice.len()]
    };
    (0..starts.len()).map(|end| choices.iter().any(|choice| ends_at(end, choice))).collect()
}

/// Gives the offsets at which a run of words can end, given those at which it can start.
fn after_words(name: &[u8], starts: &[bool]) -> Vec<bool> {
    let (mut ends, mut is_inside) = (vec![false], false);
    for (&byte, &can_start) in name.iter().zip(starts) {
        is_inside = is_plain(byte) && (is_inside || (can_start && byte != b'_'));
        ends.push(is_inside && byte != b'_');
    }
    ends
}
