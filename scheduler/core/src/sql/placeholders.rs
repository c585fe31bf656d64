//! Finds placeholders that nothing fills in. `ds = '$run_day'` is valid SQL that would quietly
//! match nothing. Comments may say anything.

use super::dollar_quotes::DollarQuotes;
use super::error::{Located, ScriptFault};
use super::expand::{Expansion, braced};
use super::lexer::Token;
use super::param::{Param, built_in, leading_pasted_date};
use super::param_name::is_name_char;
use super::variables::{is_environment, unprefixed};
use crate::{Lookalike, MAX_NAME_CHARS};

/// The names that a placeholder could mean.
pub(super) struct Names<'a, 'p> {
    pub declared: &'a dyn Fn(&str) -> Option<&'p Param>,
    /// Whether the script gives it a value with SET.
    pub is_set: &'a dyn Fn(&str) -> bool,
}

impl Names<'_, '_> {
    fn is_param(&self, name: &str) -> bool {
        (self.declared)(name).is_some() || built_in(name).is_some()
    }
}

/// The offset of a fault is in the expansion's text, as are those of `tokens`.
pub(super) fn check(expansion: &Expansion, tokens: &[Token], names: &Names) -> Result<(), Located> {
    let text = expansion.text.as_str();
    let is_in_token = |at: usize| {
        let before = &tokens[..tokens.partition_point(|token| token.offset <= at)];
        before.last().is_some_and(|token| at < token.offset + token.text.len())
    };
    for (at, _) in text.match_indices('{') {
        if let Some(name) = airflow_name(&text[at..]).filter(|_| is_in_token(at)) {
            return Err((at, ScriptFault::AirflowTemplate(name.to_owned())));
        }
    }
    let quotes = DollarQuotes::new(text);
    for (at, _) in text.match_indices('$').filter(|&(at, _)| is_in_token(at)) {
        let rest = &text[at..];
        let fault = if let Some(delimiter) = quotes.delimiter_at(at) {
            let name = braced(rest).filter(|name| names.is_param(name));
            name.map(|name| ScriptFault::SharedDollar {
                quote: delimiter.into(),
                name: name.into(),
            })
        } else if let Some(name) = braced(rest) {
            escaped_variable(name, names)
        } else if let Some(name) = bare_name(&rest[1..], names) {
            Some(bare_fault(expansion, at, name, names, &quotes))
        } else if rest[1..].starts_with('｛') {
            Lookalike::of('｛').map(ScriptFault::Lookalike)
        } else {
            leading_pasted_date(rest).map(|date| ScriptFault::InlineDate(date.to_owned()))
        };
        if let Some(fault) = fault {
            return Err((at, fault));
        }
    }
    Ok(())
}

/// `$${` leaves a variable to the engine, which does not fill it in.
fn escaped_variable(name: &str, names: &Names) -> Option<ScriptFault> {
    if is_environment(name) {
        return Some(ScriptFault::Environment(name.to_owned()));
    }
    let is_variable = unprefixed(name).is_some() || (names.is_set)(name);
    is_variable.then(|| ScriptFault::EscapedVariable(name.to_owned()))
}

/// Returns the longest parameter's name that the text starts with, as `db` in `db.orders`.
fn bare_name<'t>(text: &'t str, names: &Names) -> Option<&'t str> {
    // `$1` is an argument, and `$.a` a JSON path.
    if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return None;
    }
    let mut longest = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]).take(MAX_NAME_CHARS + 1) {
        if !c.is_ascii_alphanumeric() && c != '_' && at > 0 && names.is_param(&text[..at]) {
            longest = Some(&text[..at]);
        }
        if !is_name_char(c) {
            break;
        }
    }
    longest
}

fn bare_fault(
    expansion: &Expansion,
    at: usize,
    name: &str,
    names: &Names,
    quotes: &DollarQuotes,
) -> ScriptFault {
    if let Some(param) = (names.declared)(name).filter(|_| expansion.value_at(at).is_some()) {
        return ScriptFault::NestedParam { name: name.into(), value: param.clone().into() };
    }
    // Braces after `$$` would make the escape, so both `$` must go.
    let is_doubled = expansion.text[..at].ends_with('$') && quotes.delimiter_at(at - 1).is_none();
    let written = format!("{}{name}", if is_doubled { "$$" } else { "$" });
    ScriptFault::BareName { written, name: name.into() }
}

/// Only Airflow's own names count, since `{{1,2},{3,4}}` is an array and `{{name}}` may be data.
fn airflow_name(text: &str) -> Option<&str> {
    const NAMES: &[&str] = &[
        "data_interval_end",
        "data_interval_start",
        "ds",
        "ds_nodash",
        "execution_date",
        "logical_date",
        "macros",
        "next_ds",
        "next_ds_nodash",
        "params",
        "prev_ds",
        "prev_ds_nodash",
        "ts",
        "ts_nodash",
        "yesterday_ds",
        "yesterday_ds_nodash",
    ];
    let inside = text.strip_prefix("{{")?.trim_start_matches([' ', '-']);
    let name = inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    NAMES.contains(&name).then_some(name)
}
