//! Characters that arrive by pasting or from an input method, and pass for ordinary ones.

use rota_message::Message;

use crate::messages::{display_as_message, values as messages};

/// Each character has its name and the text that was probably meant, which is empty if there is
/// none. They are in order, for a binary search.
const TABLE: &[(char, &str, &str)] = &[
    ('\u{85}', "next line", " "),
    ('\u{a0}', "no-break space", " "),
    ('\u{ad}', "soft hyphen", ""),
    ('\u{34f}', "combining grapheme joiner", ""),
    ('\u{61c}', "Arabic letter mark", ""),
    ('\u{1680}', "Ogham space mark", " "),
    ('\u{180e}', "Mongolian vowel separator", ""),
    ('\u{2000}', "en quad", " "),
    ('\u{2001}', "em quad", " "),
    ('\u{2002}', "en space", " "),
    ('\u{2003}', "em space", " "),
    ('\u{2004}', "three-per-em space", " "),
    ('\u{2005}', "four-per-em space", " "),
    ('\u{2006}', "six-per-em space", " "),
    ('\u{2007}', "figure space", " "),
    ('\u{2008}', "punctuation space", " "),
    ('\u{2009}', "thin space", " "),
    ('\u{200a}', "hair space", " "),
    ('\u{200b}', "zero-width space", ""),
    ('\u{200c}', "zero-width non-joiner", ""),
    ('\u{200d}', "zero-width joiner", ""),
    ('\u{200e}', "left-to-right mark", ""),
    ('\u{200f}', "right-to-left mark", ""),
    ('\u{2010}', "typographic hyphen", "-"),
    ('\u{2011}', "non-breaking hyphen", "-"),
    ('\u{2013}', "en dash", "-"),
    ('\u{2014}', "em dash", "--"),
    ('\u{2018}', "left curly quote", "'"),
    ('\u{2019}', "right curly quote", "'"),
    ('\u{201c}', "left curly double quote", "\""),
    ('\u{201d}', "right curly double quote", "\""),
    ('\u{2028}', "line separator", " "),
    ('\u{2029}', "paragraph separator", " "),
    ('\u{202a}', "left-to-right embedding", ""),
    ('\u{202b}', "right-to-left embedding", ""),
    ('\u{202c}', "pop directional formatting", ""),
    ('\u{202d}', "left-to-right override", ""),
    ('\u{202e}', "right-to-left override", ""),
    ('\u{202f}', "narrow no-break space", " "),
    ('\u{205f}', "medium mathematical space", " "),
    ('\u{2060}', "word joiner", ""),
    ('\u{2066}', "left-to-right isolate", ""),
    ('\u{2067}', "right-to-left isolate", ""),
    ('\u{2068}', "first strong isolate", ""),
    ('\u{2069}', "pop directional isolate", ""),
    ('\u{2212}', "minus sign", "-"),
    ('\u{3000}', "ideographic space", " "),
    ('\u{3001}', "ideographic comma", ","),
    ('\u{3002}', "ideographic full stop", "."),
    ('\u{300a}', "left double angle bracket", "<"),
    ('\u{300b}', "right double angle bracket", ">"),
    ('\u{3010}', "left lenticular bracket", "["),
    ('\u{3011}', "right lenticular bracket", "]"),
    ('\u{3164}', "Hangul filler", " "),
    ('\u{feff}', "byte-order mark", ""),
    ('\u{ff08}', "full-width left parenthesis", "("),
    ('\u{ff09}', "full-width right parenthesis", ")"),
    ('\u{ff0c}', "full-width comma", ","),
    ('\u{ff1a}', "full-width colon", ":"),
    ('\u{ff1b}', "full-width semicolon", ";"),
    ('\u{ff1d}', "full-width equals sign", "="),
];

/// The other full-width forms follow ASCII's order, from U+FF01.
const FULL_WIDTH: &str = "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`\
                          abcdefghijklmnopqrstuvwxyz{|}~";

/// A character that is invisible, or that looks like one of ASCII's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lookalike {
    pub character: char,
    name: &'static str,
    /// The author probably meant this text.
    pub plain: &'static str,
}

impl Lookalike {
    pub fn of(character: char) -> Option<Self> {
        // This rules out most text at once, Chinese characters included.
        if character.is_ascii() || ('\u{3400}'..'\u{feff}').contains(&character) {
            return None;
        }
        if let Ok(index) = TABLE.binary_search_by_key(&character, |entry| entry.0) {
            let (_, name, plain) = TABLE[index];
            return Some(Self { character, name, plain });
        }
        let index = (character as usize).checked_sub(0xff01)?;
        Some(Self { character, name: "full-width form", plain: FULL_WIDTH.get(index..=index)? })
    }

    /// Returns each lookalike in the text, with its offset in bytes.
    pub fn all_in(text: &str) -> impl DoubleEndedIterator<Item = (usize, Self)> {
        let text = if text.is_ascii() { "" } else { text };
        text.char_indices().filter_map(|(at, character)| Some((at, Self::of(character)?)))
    }

    /// Returns the invisible character that the text begins or ends with, and its offset.
    pub fn at_edge_of(text: &str) -> Option<(usize, Self)> {
        let edges = [text.char_indices().next()?, text.char_indices().next_back()?];
        let mut found = edges.into_iter().filter_map(|(at, edge)| Some((at, Self::of(edge)?)));
        found.find(|(_, edge)| edge.is_invisible())
    }

    pub fn is_invisible(self) -> bool {
        self.plain.trim().is_empty()
    }

    pub fn is_quote(self) -> bool {
        matches!(self.plain, "'" | "\"")
    }

    pub fn advice(self) -> Message {
        match self.plain {
            "" => messages::lookalike_advice_remove(),
            " " => messages::lookalike_advice_space(),
            plain => messages::lookalike_advice_replace(plain),
        }
    }

    /// Returns a whole message, for a problem that points at the character.
    pub fn refusal(self) -> Message {
        messages::lookalike_found(&self.into(), &self.advice())
    }
}

impl From<&Lookalike> for Message {
    fn from(found: &Lookalike) -> Self {
        let code_point = format!("U+{:04X}", u32::from(found.character));
        match found.is_invisible() {
            true => messages::lookalike_invisible(&code_point, found.name),
            false => messages::lookalike_visible(found.character, &code_point, found.name),
        }
    }
}

display_as_message!(Lookalike);

#[cfg(test)]
mod tests {
    use super::{Lookalike, TABLE};

    #[test]
    fn every_space_and_full_width_form_is_known() {
        assert!(TABLE.is_sorted_by_key(|entry| entry.0));
        for space in ('\u{80}'..=char::MAX).filter(|character| character.is_whitespace()) {
            assert_eq!(Lookalike::of(space).unwrap().plain, " ", "{space:?}");
        }
        for (wide, plain) in ('！'..='～').zip('!'..='~') {
            assert_eq!(Lookalike::of(wide).unwrap().plain, plain.to_string());
        }
        assert_eq!(Lookalike::all_in("订单 é ｟ ｶ 🙂 한").count(), 0);
    }
}
