//! Engines' own syntax that the parser lacks: lambdas, SQL/JSON clauses, nested types and operators.
//!
//! Each becomes a word that the parser takes for a name, and prints as it is.

use rota_message::Message;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Word};

use super::fragment::Part;
use super::refused::check_name;
use super::set_apart::{GLUE, MARK, SetApart, reference};
use super::{FragmentError, messages};

/// Elsewhere `a -> b` is a step into JSON, unless `a` is used again in `b`.
const TAKE_LAMBDAS: &str = "aggregate all_match any_match array_sort exists filter forall \
    map_filter map_zip_with none_match reduce transform transform_keys transform_values zip_with";
const JSON_FUNCTIONS: &str = "json_array json_exists json_object json_query json_value";
const JSON_CLAUSES: &str = "format key on passing quotes returning wrapper";
const JSON_WORDS: &str = "absent array as conditional default empty encoding error false format \
    json keep key keys null object omit on passing quotes returning scalar string true \
    unconditional unique unknown utf8 utf16 utf32 value with without wrapper";
/// After one of these `div` is a column or a function, and after any other word an operator.
const BEFORE_A_VALUE: &str = "and between both by case default else escape for from ilike in \
    leading like not or placing regexp rlike then to trailing when zone";

pub(super) fn set_apart(
    mut tokens: Vec<Token>,
    apart: &mut SetApart,
) -> Result<Vec<Token>, FragmentError> {
    operators(&mut tokens)?;
    // Going backwards takes an inner lambda before the one around it.
    let mut at = tokens.len();
    while at > 0 {
        at = if tokens[at - 1] == Token::Arrow {
            lambda(&mut tokens, at - 1, apart)
        } else {
            at - 1
        };
    }
    while at + 1 < tokens.len() {
        let end = group_end(&tokens, at + 2, false).min(tokens.len() - 1);
        let follows_as = at > 0 && is_one_of(&tokens[at - 1], "as");
        if tokens[at + 1] != Token::LParen {
        } else if follows_as && is_one_of(&tokens[at], "array map row") {
            let text = spaced(tokens[at..=end].iter().map(Token::to_string));
            tokens.splice(at..=end, [word(text)]);
        } else if is_one_of(&tokens[at], JSON_FUNCTIONS)
            && tokens[at..end].iter().any(|token| is_one_of(token, JSON_CLAUSES))
        {
            let call = json_call(&tokens[at..=end], apart)?;
            tokens.splice(at..=end, [word(call)]);
        }
        at += 1;
    }
    Ok(tokens)
}

fn operators(tokens: &mut [Token]) -> Result<(), FragmentError> {
    for at in 1..tokens.len() {
        let follows_a_value = match &tokens[at - 1] {
            word @ Token::Word(_) => !is_one_of(word, BEFORE_A_VALUE),
            other => matches!(
                other,
                Token::Number(..) | Token::SingleQuotedString(_) | Token::RParen | Token::RBracket
            ),
        };
        let (written, instead) = match &tokens[at..] {
            _ if !follows_a_value => continue,
            // The parser knows it under this spelling, with the same precedence.
            [token, ..] if is_one_of(token, "div") => {
                tokens[at] = Token::DuckIntDiv;
                continue;
            }
            [token, ..] if is_one_of(token, "collate") && ends_with_short_cast(&tokens[..at]) => {
                (messages::expression_collate_after_cast(), "CAST(x AS text) COLLATE \"C\"")
            }
            // Some drivers take a question mark for a parameter.
            [Token::Placeholder(mark), next, ..] if mark == "?" => match next {
                Token::Pipe => (Message::verbatim("`?|`"), "jsonb_exists_any(j, ARRAY['a', 'b'])"),
                Token::Ampersand => {
                    (Message::verbatim("`?&`"), "jsonb_exists_all(j, ARRAY['a', 'b'])")
                }
                _ => (Message::verbatim("`?`"), "jsonb_exists(j, 'a')"),
            },
            [Token::AtQuestion, ..] => (Message::verbatim("`@?`"), "jsonb_path_exists(j, '$.a')"),
            _ => continue,
        };
        return Err(FragmentError::WrittenOtherwise(written, instead));
    }
    Ok(())
}

fn ends_with_short_cast(tokens: &[Token]) -> bool {
    use Token::{DoubleColon, LParen, RParen};
    matches!(tokens, [.., DoubleColon, _] | [.., DoubleColon, _, LParen, _, RParen])
}

fn word(value: String) -> Token {
    Token::Word(Word { value, quote_style: None, keyword: Keyword::NoKeyword })
}

fn bare(token: &Token) -> Option<String> {
    match token {
        Token::Word(word) if word.quote_style.is_none() => Some(word.value.to_lowercase()),
        _ => None,
    }
}

fn is_one_of(token: &Token, words: &str) -> bool {
    bare(token).is_some_and(|found| words.split(' ').any(|word| word == found))
}

/// The position of the bracket that closes the group which `from` is in, or of its next comma.
fn group_end(tokens: &[Token], from: usize, stops_at_comma: bool) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(from) {
        match token {
            Token::LParen | Token::LBracket => depth += 1,
            Token::RParen | Token::RBracket if depth > 0 => depth -= 1,
            Token::RParen | Token::RBracket => return at,
            Token::Comma if depth == 0 && stops_at_comma => return at,
            _ => {}
        }
    }
    tokens.len()
}

/// The position of the name of the function that `inside` is an argument of.
fn callee(tokens: &[Token], inside: usize) -> Option<usize> {
    let encloses =
        |&at: &usize| tokens[at] == Token::LParen && group_end(tokens, at + 1, false) > inside;
    let name = (1..inside).rev().find(encloses)? - 1;
    bare(&tokens[name]).map(|_| name)
}

/// Makes `x -> body` the two arguments `x ->` and `body`. Returns where the lambda begins.
fn lambda(tokens: &mut Vec<Token>, arrow: usize, apart: &mut SetApart) -> usize {
    let start = match tokens[..arrow].last() {
        Some(Token::RParen) => tokens[..arrow].iter().rposition(|token| *token == Token::LParen),
        _ => arrow.checked_sub(1),
    };
    let begins_argument = |&start: &usize| start > 0 && tokens[start - 1] == Token::Comma;
    let Some(start) = start.filter(begins_argument) else { return arrow };
    let Some(function) = callee(tokens, start) else { return arrow };
    let variables: Vec<String> = tokens[start..arrow].iter().filter_map(bare).collect();
    let is_variable = |at: &usize| {
        bare(&tokens[*at]).is_some_and(|name| variables.contains(&name))
            && tokens[at - 1] != Token::Period
            && tokens.get(at + 1) != Some(&Token::LParen)
    };
    let uses: Vec<usize> =
        (arrow + 1..group_end(tokens, arrow, true)).filter(is_variable).collect();
    let is_listed = is_one_of(&tokens[function], TAKE_LAMBDAS);
    if uses.is_empty() && !is_listed {
        return arrow;
    }
    for &at in uses.iter().rev() {
        let path = path_at(tokens, at);
        let text: String = tokens[path.clone()].iter().map(Token::to_string).collect();
        tokens.splice(path, [word(apart.mark(Part::Sql(String::new())) + &text.to_lowercase())]);
    }
    let head = spaced(tokens[start..=arrow].iter().map(Token::to_string)).to_lowercase();
    let head = format!("{}{head} {GLUE}", apart.mark(Part::Sql(String::new())));
    tokens.splice(start..=arrow, [word(head), Token::Comma]);
    if let Token::Word(name) = &mut tokens[function] {
        // The parser expects a subquery after EXISTS.
        name.keyword = Keyword::NoKeyword;
    }
    start
}

/// The tokens of the dotted name that begins at a position.
fn path_at(tokens: &[Token], start: usize) -> std::ops::Range<usize> {
    let mut end = start + 1;
    while let [Token::Period, Token::Word(_), ..] = &tokens[end..] {
        end += 2;
    }
    start..end
}

fn json_call(tokens: &[Token], apart: &mut SetApart) -> Result<String, FragmentError> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let path = path_at(tokens, at);
        let names_a_type = at > 0 && is_one_of(&tokens[at - 1], "as returning");
        let (piece, length) = match token {
            Token::Div => return Err(FragmentError::DivisionInJson),
            _ if is_one_of(token, "select") => return Err(FragmentError::Subquery),
            Token::SingleQuotedString(text) => (apart.mark(Part::Text(text.clone())), 1),
            Token::Word(word) if word.value.contains(MARK) => (word.value.clone(), 1),
            Token::Word(word) if tokens.get(at + 1) == Some(&Token::LParen) => {
                check_name(&word.value.to_lowercase())?;
                (token.to_string(), 1)
            }
            Token::Word(_) if path.len() > 1 || !(names_a_type || is_one_of(token, JSON_WORDS)) => {
                let names = tokens[path.clone()].iter().filter_map(|token| match token {
                    Token::Word(word) => Some((word.value.as_str(), word.quote_style.is_some())),
                    _ => None,
                });
                (apart.mark(reference(names)), path.len())
            }
            other => (other.to_string(), 1),
        };
        pieces.push(piece);
        at += length;
    }
    Ok(apart.mark(Part::Sql(String::new())) + &spaced(pieces.into_iter()))
}

fn spaced(pieces: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for piece in pieces {
        let is_tight = text.is_empty() || text.ends_with('(') || ["(", ")", ","].contains(&&*piece);
        text += if is_tight { "" } else { " " };
        text += &piece;
    }
    text
}
