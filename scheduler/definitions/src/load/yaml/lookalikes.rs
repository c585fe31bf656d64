//! Names the invisible and full-width characters that change how YAML is read.

use granit_parser::Parser;
use rota_core::Lookalike;

use crate::load::files::place_in;
use crate::load::node::{Node, Scalar, YamlFile};
use crate::problem::{Problem, Problems};

/// Each suspect costs one more reading of the file.
const MAX_SUSPECTS: usize = 8;

/// A character, and its offset in bytes.
type Found = (usize, Lookalike);

fn refusal(file: &YamlFile, (at, found): Found) -> Problem {
    Problem::at(Some(place_in(&file.path, &file.text[..at])), found.refusal())
}

/// Refuses the first character that `find` finds in a node that is written without quotes.
fn check_plain(node: &Node, find: impl Fn(&str) -> Option<Found>) -> Result<(), Problem> {
    let Some(scalar) = node.scalar().filter(|scalar| scalar.is_plain) else { return Ok(()) };
    let file = &node.mark.file;
    match find(&file.text[scalar.bytes.clone()]) {
        Some((at, found)) => Err(refusal(file, (scalar.bytes.start + at, found))),
        None => Ok(()),
    }
}

/// A key with such a character has lost its indentation or its value, so nothing after it is worth
/// reporting.
pub(super) fn check_key(key: &Node) -> Result<(), Problem> {
    check_plain(key, |typed| {
        Lookalike::all_in(typed)
            .find(|(_, found)| found.is_invisible() || [":", ","].contains(&found.plain))
    })
}

/// On a line of its own, `source：wh` is valid YAML, but it is text and not a map.
/// Chinese prose often begins with a word and that colon, so only an ASCII key counts.
pub(super) fn check_not_meant_as_map(node: &Node) -> Result<(), Problem> {
    check_plain(node, |typed| {
        let (at, found) = slip_in_key(typed).filter(|&(at, _)| typed[..at].is_ascii())?;
        (found.plain == ":" || typed.contains(':') || typed.starts_with('-')).then_some((at, found))
    })
}

/// Reports an invisible character at the edge of a plain value, or before what was meant as its
/// comment. The value goes on without it, so that it is not refused a second time.
pub(super) fn trim_edges(scalar: &mut Scalar, file: &YamlFile, problems: &Problems) {
    if scalar.text.is_ascii() || problems.is_full() {
        return;
    }
    let typed = &file.text[scalar.bytes.clone()];
    let hides_comment = |&(at, found): &Found| {
        found.plain == " " && typed[at + found.character.len_utf8()..].starts_with("# ")
    };
    let found =
        Lookalike::at_edge_of(typed).or_else(|| Lookalike::all_in(typed).find(hides_comment));
    if let Some((at, found)) = found {
        problems.add(refusal(file, (scalar.bytes.start + at, found)));
        let is_blank =
            |c: char| c.is_whitespace() || Lookalike::of(c).is_some_and(Lookalike::is_invisible);
        scalar.text = scalar.text.trim_matches(is_blank).to_owned();
    }
}

/// Finds a lookalike that stands in a line's indentation, or in place of the `: ` after its key.
fn slip_in_key(line: &str) -> Option<Found> {
    let key = line.trim_start_matches([' ', '-']);
    let after = key.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    let after = after.trim_start_matches(' ');
    let rest = after.strip_prefix(':').unwrap_or(after);
    let found = Lookalike::of(rest.chars().next()?)?;
    (found.is_invisible() || found.plain == ":").then_some((line.len() - rest.len(), found))
}

/// Applies [`slip_in_key`] to each line, except the text under `|` and `>`.
fn slips_in_keys(text: &str) -> Vec<Found> {
    let (mut slips, mut start, mut block_indent) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if !line.trim_ascii().is_empty() && block_indent.is_none_or(|outer| indent <= outer) {
            slips.extend(slip_in_key(line).map(|(at, found)| (start + at, found)));
            let header = line.trim_end().trim_end_matches(['+', '-']);
            block_indent = header.ends_with(['|', '>']).then_some(indent);
        }
        start += line.len();
    }
    slips
}

/// The parser notices such a character late or never, and Chinese text is full of harmless ones.
/// So one is blamed only if correcting it takes the parser past the line where it stopped.
pub(super) fn cause_of_error(file: &YamlFile, error_line: usize) -> Option<Problem> {
    let text = file.text.as_str();
    let end: usize = text.split_inclusive('\n').take(error_line).map(str::len).sum();
    let helps = |suspects: &[Found]| {
        let corrected = corrected(text, suspects);
        let error = Parser::new_from_str(&corrected).find_map(Result::err);
        error.is_none_or(|error| error.marker().line() > error_line)
    };
    let slips = slips_in_keys(text);
    let mut nearest: Vec<Found> =
        Lookalike::all_in(&text[..end]).rev().take(MAX_SUSPECTS).collect();
    nearest.reverse();
    let on_last_line = nearest.last().map_or(0, |&(last, _)| {
        let line_start = text[..last].rfind('\n').unwrap_or(0);
        nearest.partition_point(|&(at, _)| at < line_start)
    });
    let trials =
        [&slips[..]].into_iter().chain(nearest.chunks(1).rev()).chain([&nearest[on_last_line..]]);
    let mut trials = trials.filter(|suspects| suspects.first().is_some_and(|&(at, _)| at < end));
    trials.find(|suspects| helps(suspects)).map(|suspects| refusal(file, suspects[0]))
}

/// The text with each suspect, and the invisible characters after it, as they were meant.
fn corrected(text: &str, suspects: &[Found]) -> String {
    let (mut corrected, mut copied) = (String::with_capacity(text.len()), 0);
    for &(at, _) in suspects {
        corrected.push_str(&text[copied.min(at)..at]);
        copied = copied.max(at);
        while let Some(found) = text[copied..].chars().next().and_then(Lookalike::of)
            && (copied == at || found.is_invisible())
        {
            corrected.push_str(if found.plain == ":" { ": " } else { found.plain });
            copied += found.character.len_utf8();
        }
    }
    corrected + &text[copied..]
}
