//! A parameter's value: plain text, date expressions, or both.

use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::MAX_PARAM_BYTES;
use super::date_expression::{Base, DateExpression, Moment};
use super::date_format::resembles_date;
use super::error::{DateError, ParamError};
use crate::MAX_NAME_CHARS;

const BUILT_IN: [(&str, &str); 8] = [
    ("bizdate", "${yyyymmdd}"),
    ("bizdate_iso", "${yyyy-mm-dd}"),
    ("cyctime", "$[yyyymmddhh24miss]"),
    ("bdp.system.bizdate", "${yyyymmdd}"),
    ("bdp.system.bizdate2", "${yyyy-mm-dd}"),
    ("bdp.system.cyctime", "$[yyyymmddhh24miss]"),
    ("bdp.system.currmonth", "$[yyyymm]"),
    ("bdp.system.premonth", "$[add_months(yyyymm,-1)]"),
];

const NO_SUCH_ID: &str = "tasks and instances have no such number; `${cyctime}` names the slot";

/// DataWorks' `$name` variables: what each stands for, or what to write instead.
const DOLLAR_NAMES: [(&str, Result<&str, &str>); 8] = [
    ("$bizdate", Ok("${yyyymmdd}")),
    ("$cyctime", Ok("$[yyyymmddhh24miss]")),
    ("$gmtdate", Ok("$[yyyymmdd]")),
    (
        "$bizmonth",
        Err("write `${yyyymm}` for the business date's month, or `${bdp.system.premonth}` for \
             the month before the slot's"),
    ),
    ("$bdp.system", Err("put the name in braces, as in `${bdp.system.bizdate}`")),
    ("$jobid", Err(NO_SUCH_ID)),
    ("$nodeid", Err(NO_SUCH_ID)),
    ("$taskid", Err(NO_SUCH_ID)),
];

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

pub(super) fn built_in(name: &str) -> Option<&'static Param> {
    static VALUES: LazyLock<[Param; BUILT_IN.len()]> =
        LazyLock::new(|| BUILT_IN.map(|(_, value)| value.parse().expect("built-ins are valid")));
    built_in_names().position(|known| known == name).map(|index| &VALUES[index])
}

/// Whether `${name}` can refer to it.
pub fn is_param_name(name: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.chars().all(allowed)
}

/// Stored as written. Its value has the same length in bytes for every slot.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Param {
    written: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Part {
    Text(String),
    Date(DateExpression),
}

impl Param {
    pub(super) fn written_bytes(&self) -> usize {
        self.written.len()
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(super) fn is_plain(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Text(_)))
    }

    pub(super) fn write(&self, moment: Moment, out: &mut String) {
        for part in &self.parts {
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Date(expression) => expression.write(moment, out),
            }
        }
    }
}

impl FromStr for Param {
    type Err = ParamError;

    fn from_str(written: &str) -> Result<Self, ParamError> {
        if written.len() > MAX_PARAM_BYTES {
            return Err(ParamError::TooLong);
        }
        if written.starts_with("bdp.system.") {
            let instead = "put the name in `${..}`, as in `${bdp.system.bizdate}`";
            return Err(ParamError::Foreign { written: written.to_owned(), instead });
        }
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), written);
        while let Some(at) = rest.find('$') {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            if let Some(after) = rest.strip_prefix("$${") {
                text.push_str("${");
                rest = after;
            } else if let Some((length, dates)) = leading_date(rest)? {
                parts.push(Part::Text(std::mem::take(&mut text)));
                parts.extend(dates);
                rest = &rest[length..];
            } else {
                text.push('$');
                rest = &rest[1..];
            }
        }
        let is_quoted = written.starts_with('\'') && written.ends_with('\'');
        if parts.is_empty() && !is_quoted && !written.contains("$${") && resembles_date(written) {
            return Err(ParamError::BareDate);
        }
        parts.push(Part::Text(text + rest));
        Ok(Self { written: written.to_owned(), parts })
    }
}

/// The date expression that `text` starts with, if it does, and its length.
fn leading_date(text: &str) -> Result<Option<(usize, Vec<Part>)>, ParamError> {
    let (base, open, close) = if text.starts_with("${") {
        (Base::BusinessDate, "${", '}')
    } else if opens_slot_expression(text) {
        (Base::Slot, "$[", ']')
    } else {
        return leading_dollar_name(text);
    };
    let length = text.find(close).ok_or(ParamError::Unclosed(open, close))? + 1;
    let inside = text[2..length - 1].trim();
    let parts = match DateExpression::parse(base, inside) {
        Ok(expression) => vec![Part::Date(expression)],
        Err(DateError::Format(_))
            if base == Base::BusinessDate && is_param_name(inside) && !resembles_date(inside) =>
        {
            built_in(inside).ok_or_else(|| ParamError::Reference(inside.to_owned()))?.parts.clone()
        }
        Err(error) => return Err(ParamError::Date { written: text[..length].to_owned(), error }),
    };
    Ok(Some((length, parts)))
}

/// JSON paths (`$[0]`, `$[last]`) and patterns (`$[a-z]`) are text.
fn opens_slot_expression(text: &str) -> bool {
    let Some(inside) = text.strip_prefix("$[").map(str::trim_start) else { return false };
    let is_last_element = inside.strip_prefix("last").is_some_and(|rest| !rest.starts_with('_'));
    inside.starts_with(|c: char| c.is_ascii_alphabetic())
        && !inside[1..].starts_with('-')
        && !is_last_element
}

/// The one of `DOLLAR_NAMES` that `text` starts with, in any case.
fn dollar_name(text: &str) -> Option<(&'static str, Result<&'static str, &'static str>)> {
    let starts = |name: &str| text.get(..name.len()).is_some_and(|s| s.eq_ignore_ascii_case(name));
    DOLLAR_NAMES.into_iter().find(|(name, _)| starts(name))
}

fn leading_dollar_name(text: &str) -> Result<Option<(usize, Vec<Part>)>, ParamError> {
    let Some((name, meaning)) = dollar_name(text) else { return Ok(None) };
    let expression =
        meaning.map_err(|instead| ParamError::Foreign { written: name.to_owned(), instead })?;
    let after = &text[name.len()..];
    if after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        || after.trim_start().starts_with(['+', '-'])
    {
        let instead = "write a date expression, as in `${yyyymmdd-1}` or `${yyyymmdd}_suffix`";
        return Err(ParamError::Foreign { written: text.to_owned(), instead });
    }
    Ok(Some((name.len(), expression.parse::<Param>()?.parts)))
}

/// The `$[yyyymmdd]` or `$bizdate` that some SQL starts with, which only a parameter evaluates.
pub(super) fn leading_pasted_date(sql: &str) -> Option<&str> {
    if let Some((name, Ok(_))) = dollar_name(sql) {
        return Some(&sql[..name.len()]);
    }
    let length = sql.strip_prefix("$[")?.bytes().take(MAX_NAME_CHARS).position(|b| b == b']')?;
    let inside = &sql[2..2 + length];
    let is_date = resembles_date(inside) || DateExpression::parse(Base::Slot, inside).is_ok();
    is_date.then(|| &sql[..length + 3])
}

impl TryFrom<String> for Param {
    type Error = ParamError;

    fn try_from(written: String) -> Result<Self, ParamError> {
        written.parse()
    }
}

impl From<Param> for String {
    fn from(param: Param) -> Self {
        param.written
    }
}
