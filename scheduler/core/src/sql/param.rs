//! A parameter's value: plain text, date expressions, or both.

use std::str::FromStr;
use std::sync::LazyLock;

use rota_message::Message;
use serde::{Deserialize, Serialize};

use super::MAX_PARAM_BYTES;
use super::date_expression::{Base, DateExpression, Moment};
use super::date_format::resembles_date;
use super::dollar_quotes::DollarQuotes;
use super::expand::{Opening, braced, opening};
use super::param_error::{DateError, ParamError};
use super::param_name::is_param_name;
use super::variables::{is_environment, unprefixed};
use crate::MAX_NAME_CHARS;
use crate::messages::params as messages;

const BUILT_IN: [(&str, &str); 11] = [
    ("bizdate", "${yyyymmdd}"),
    ("bizdate_iso", "${yyyy-mm-dd}"),
    ("cyctime", "$[yyyymmddhh24miss]"),
    ("bdp.system.bizdate", "${yyyymmdd}"),
    ("bdp.system.bizdate2", "${yyyy-mm-dd}"),
    ("bdp.system.cyctime", "$[yyyymmddhh24miss]"),
    ("bdp.system.currmonth", "$[yyyymm]"),
    ("bdp.system.premonth", "$[add_months(yyyymm,-1)]"),
    ("system.biz.date", "${yyyymmdd}"),
    ("system.biz.curdate", "$[yyyymmdd]"),
    ("system.datetime", "$[yyyymmddhh24miss]"),
];

/// A name stands for a date expression, or else has advice on what to write instead.
type Meaning = Result<&'static str, fn() -> Message>;

/// These are DataWorks' `$name` variables.
const DOLLAR_NAMES: [(&str, Meaning); 8] = [
    ("$bizdate", Ok("${yyyymmdd}")),
    ("$cyctime", Ok("$[yyyymmddhh24miss]")),
    ("$gmtdate", Ok("$[yyyymmdd]")),
    ("$bizmonth", Err(messages::param_advice_month)),
    ("$bdp.system", Err(messages::param_advice_add_braces)),
    ("$jobid", Err(messages::param_advice_no_such_id)),
    ("$nodeid", Err(messages::param_advice_no_such_id)),
    ("$taskid", Err(messages::param_advice_no_such_id)),
];

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

pub(super) fn built_in(name: &str) -> Option<&'static Param> {
    static VALUES: LazyLock<[Param; BUILT_IN.len()]> =
        LazyLock::new(|| BUILT_IN.map(|(_, value)| value.parse().expect("built-ins are valid")));
    built_in_names().position(|known| known == name).map(|index| &VALUES[index])
}

/// A parameter is stored as written. Its value has the same length in bytes for every slot.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Param {
    written: String,
    parts: Vec<Part>,
    /// Why a stored value, which an earlier release took, can no longer be used.
    refusal: Option<Box<ParamError>>,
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

    pub(super) fn refusal(&self) -> Option<&ParamError> {
        self.refusal.as_deref()
    }

    /// Builds the value of a Hive variable. That is never stored, so its text is only a sample.
    pub(super) fn push(&mut self, part: Part) {
        match &part {
            Part::Text(text) if text.is_empty() => return,
            Part::Text(text) => self.written.push_str(text),
            Part::Date(expression) => expression.write(Moment::default(), &mut self.written),
        }
        self.parts.push(part);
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
            let instead = messages::param_advice_add_placeholder();
            return Err(ParamError::Foreign { written: written.to_owned(), instead });
        }
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), written);
        let quotes = DollarQuotes::new(written);
        while let Some(at) = rest.find('$') {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            let at = written.len() - rest.len();
            if let Some(after) = rest.strip_prefix("$${")
                && opening(written, at + 1, &quotes) == Opening::Escape
            {
                text.push_str("${");
                rest = after;
            } else if quotes.delimiter_at(at).is_none()
                && let Some((length, dates)) = leading_date(rest)?
            {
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
        Ok(Self { written: written.to_owned(), parts, refusal: None })
    }
}

/// Returns the date expression that `text` starts with, if it does, and its length.
fn leading_date(text: &str) -> Result<Option<(usize, Vec<Part>)>, ParamError> {
    if let Some(name) =
        braced(text).filter(|name| is_environment(name) || unprefixed(name).is_some())
    {
        let instead = messages::param_advice_no_variable();
        return Err(ParamError::Foreign { written: format!("${{{name}}}"), instead });
    }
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

/// Returns the one of `DOLLAR_NAMES` that `text` starts with, in any case.
fn dollar_name(text: &str) -> Option<(&'static str, Meaning)> {
    let starts = |name: &str| text.get(..name.len()).is_some_and(|s| s.eq_ignore_ascii_case(name));
    DOLLAR_NAMES.into_iter().find(|(name, _)| starts(name))
}

fn leading_dollar_name(text: &str) -> Result<Option<(usize, Vec<Part>)>, ParamError> {
    if text.starts_with("$bizdate_iso") {
        let instead = messages::param_advice_bizdate_iso();
        return Err(ParamError::Foreign { written: "$bizdate_iso".to_owned(), instead });
    }
    let Some((name, meaning)) = dollar_name(text) else { return Ok(None) };
    let expression = meaning
        .map_err(|advice| ParamError::Foreign { written: name.to_owned(), instead: advice() })?;
    let after = &text[name.len()..];
    if after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        || after.trim_start().starts_with(['+', '-'])
    {
        let instead = messages::param_advice_date_expression();
        return Err(ParamError::Foreign { written: text.to_owned(), instead });
    }
    Ok(Some((name.len(), expression.parse::<Param>()?.parts)))
}

/// Returns the `$[yyyymmdd]` or `$bizdate` that some SQL starts with, which only a parameter
/// evaluates.
pub(super) fn leading_pasted_date(sql: &str) -> Option<&str> {
    if let Some((name, Ok(_)) | (name @ "$bizmonth", _)) = dollar_name(sql) {
        return Some(&sql[..name.len()]);
    }
    let length = sql.strip_prefix("$[")?.bytes().take(MAX_NAME_CHARS).position(|b| b == b']')?;
    let inside = &sql[2..2 + length];
    let is_date = resembles_date(inside) || DateExpression::parse(Base::Slot, inside).is_ok();
    (is_date || is_call(inside)).then(|| &sql[..length + 3])
}

fn is_call(text: &str) -> bool {
    let Some((name, arguments)) = text.split_once('(') else { return false };
    is_param_name(name.trim()) && arguments.contains(')')
}

/// Reads a stored value, which must open even if it is now refused. Use `parse` for a new one.
impl From<String> for Param {
    fn from(written: String) -> Self {
        written.parse().unwrap_or_else(|error| Self {
            parts: vec![Part::Text(written.clone())],
            written,
            refusal: Some(Box::new(error)),
        })
    }
}

impl From<Param> for String {
    fn from(param: Param) -> Self {
        param.written
    }
}
