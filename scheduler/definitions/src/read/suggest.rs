//! What a mistyped word was probably meant to be.

use rota_core::MAX_NAME_CHARS;
use rota_message::Message;

use super::messages;

pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_NAME_CHARS {
        return None;
    }
    let word = word.to_lowercase();
    let likeness =
        |known: &str| strsim::normalized_damerau_levenshtein(&word, &known.to_lowercase());
    let scored = known.into_iter().map(|known| (likeness(known), known));
    let best = scored.filter(|(likeness, _)| *likeness >= 0.65).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, known)| known)
}

/// Suggests the closest of a few words, or else lists them all.
pub(crate) fn hint(word: &str, known: &[&str]) -> Message {
    hint_or(word, known.iter().copied(), || messages::hint_known_words(&known.join(", ")))
}

/// Suggests the closest of too many words to list, or else gives other advice.
pub(crate) fn hint_or<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
    advice: impl FnOnce() -> Message,
) -> Message {
    closest(word, known).map_or_else(advice, messages::hint_closest_word)
}
