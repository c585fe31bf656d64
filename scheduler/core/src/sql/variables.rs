//! Hive's variables, as in `set hivevar:d=${bizdate}; select '${hivevar:d}'`.
//!
//! Engines differ in whether they fill these in, so Rota does. As on Spark, all the prefixes name
//! one set of variables.

use std::collections::HashMap;
use std::ops::Range;

use super::error::ScriptFault;
use super::lexer::{Syntax, tokenize};
use super::raw_text::setting;

/// Returns the `x` of `hivevar:x` and its kin.
pub(super) fn unprefixed(name: &str) -> Option<&str> {
    let (prefix, name) = name.split_once(':')?;
    ["hivevar", "hiveconf", "spark", "sparkconf"].contains(&prefix).then_some(name)
}

/// Returns whether it names something of the machine that the script used to run on.
pub(super) fn is_environment(name: &str) -> bool {
    name.starts_with("env:") || name.starts_with("system:")
}

/// Where the values lie that a script, as written, sets each variable to.
pub(super) struct Assignments<'a>(HashMap<&'a str, Vec<Range<usize>>>);

impl<'a> Assignments<'a> {
    pub fn of(script: &'a str) -> Self {
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        // A script that Hive cannot split is refused for that, or is not Hive's.
        let tokens = tokenize(script, Syntax::Hive).unwrap_or_default();
        for statement in tokens.split(|token| token.is(";")) {
            let (Some(first), Some(last)) = (statement.first(), statement.last()) else { continue };
            let end = last.offset + last.text.len();
            if let Some((key, value)) = setting(&script[first.offset..end]) {
                let start = end - value.trim_start().len();
                let value = start..start + value.trim().len();
                values.entry(unprefixed(key).unwrap_or(key)).or_default().push(value);
            }
        }
        Self(values)
    }

    pub fn has(&self, variable: &str) -> bool {
        self.0.contains_key(variable)
    }

    /// Returns where the value lies for the reference at `offset`, or `None` if the script never
    /// sets it.
    pub fn value_for(
        &self,
        name: &str,
        offset: usize,
    ) -> Result<Option<Range<usize>>, ScriptFault> {
        let variable = unprefixed(name).unwrap_or(name);
        match self.0.get(variable).map(Vec::as_slice) {
            None => Ok(None),
            Some([value]) if value.end <= offset => Ok(Some(value.clone())),
            Some([_]) => Err(ScriptFault::VariableSetLater(variable.to_owned())),
            Some(_) => Err(ScriptFault::VariableSetTwice(variable.to_owned())),
        }
    }
}
