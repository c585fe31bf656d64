//! One value, with its path.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use rota_core::{Lookalike, check_name};
use serde_json::{Map, Value};

use super::hint;
use crate::limits::MAX_SHORT_TEXT_BYTES;
use crate::problem::{Finding, Problem, Problems, ScriptSpot};

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub value: &'a Value,
    path: Vec<Cow<'a, str>>,
    problems: &'a Problems,
}

impl<'a> Field<'a> {
    pub fn new(path: &[&'a str], value: &'a Value, problems: &'a Problems) -> Self {
        Self { value, path: path.iter().map(|&key| key.into()).collect(), problems }
    }

    pub fn child(&self, key: impl Into<Cow<'a, str>>, value: &'a Value) -> Self {
        let path = self.path.iter().cloned().chain([key.into()]).collect();
        Self { value, path, problems: self.problems }
    }

    pub fn path(&self) -> Vec<String> {
        self.path.iter().map(ToString::to_string).collect()
    }

    pub fn report(&self, message: impl Display) {
        let mut message = message.to_string();
        if !message.contains("U+") {
            message.extend(self.lookalike_note());
        }
        self.report_in_script(None, message);
    }

    /// An invisible or full-width character is the likely cause of a refusal, and hard to see.
    fn lookalike_note(&self) -> Option<String> {
        let key = self.path.last()?;
        // A script's own check knows which characters are inside its strings.
        let value = self.value.as_str().filter(|_| key != "sql").unwrap_or_default();
        [("key", key.as_ref()), ("value", value)].into_iter().find_map(|(what, text)| {
            let short = Some(text).filter(|text| text.len() <= MAX_SHORT_TEXT_BYTES)?;
            let (at, found) =
                Lookalike::all_in(short).min_by_key(|(_, found)| !found.is_invisible())?;
            let (position, advice) = (text[..at].chars().count() + 1, found.advice());
            Some(format!(
                "; character {position} of the {what} is {found}: if that is a slip, {advice}"
            ))
        })
    }

    pub fn report_in_script(&self, in_script: Option<ScriptSpot>, message: impl Display) {
        let problem = Problem::new(self.path.iter().cloned(), message.to_string());
        self.problems.add_finding(Finding { problem, in_script });
    }

    /// Whether so many problems are known that no more would be reported.
    pub fn is_past_reporting(&self) -> bool {
        self.problems.is_full()
    }

    pub fn refuse<T>(&self, message: impl Display) -> Option<T> {
        self.report(message);
        None
    }

    pub fn check<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.report(error)).ok()
    }

    /// Refuses the value as not being what is `wanted`.
    pub fn expected<T>(&self, wanted: impl Display) -> Option<T> {
        let found = match self.value {
            Value::Null => "nothing".to_owned(),
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "a map".to_owned(),
            Value::String(text) if text.len() > 200 => "a long text".to_owned(),
            scalar => scalar.to_string(),
        };
        self.refuse(format_args!("expected {wanted}, but found {found}"))
    }

    /// The entries of a map. An empty value has none.
    pub fn entries(&self) -> Option<impl Iterator<Item = (&'a str, Self)>> {
        let map: Option<&'a Map<String, Value>> = match self.value {
            Value::Object(map) => Some(map),
            Value::Null => None,
            _ => return self.expected("a map of `key: value`"),
        };
        let entries = map.into_iter().flatten().take_while(|_| !self.is_past_reporting());
        Some(entries.map(|(key, value)| (key.as_str(), self.child(key.as_str(), value))))
    }

    /// The items of a list. A single value is a list of one.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        let listed = self.value.as_array().into_iter().flatten().enumerate();
        listed
            .take_while(|_| !self.is_past_reporting())
            .map(|(index, value)| self.child(index.to_string(), value))
            .chain((!self.value.is_array()).then(|| self.clone()))
    }

    /// Reads every item, so that each wrong one is reported.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        let items: Vec<Option<T>> = self.items().map(|item| read(&item)).collect();
        items.into_iter().collect()
    }

    pub fn text(&self, max_bytes: usize) -> Option<Cow<'a, str>> {
        let text: Cow<'a, str> = match self.value {
            Value::String(text) => text.into(),
            // JSON does not keep 1.10 apart from 1.1.
            Value::Number(number) if number.is_f64() => return self.expected("text, in quotes"),
            Value::Number(_) | Value::Bool(_) => self.value.to_string().into(),
            _ => return self.expected("text"),
        };
        if text.len() > max_bytes {
            self.refuse(format_args!("this is over {} KiB: shorten it", max_bytes >> 10))
        } else if text.contains('\0') {
            self.refuse("this holds a NUL character: remove it")
        } else {
            Some(text)
        }
    }

    /// Short text that `read` understands, or else a refusal that says what is `wanted`.
    pub fn parse<T>(
        &self,
        wanted: impl Display,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let read = match self.value {
            Value::String(text) if text.len() <= MAX_SHORT_TEXT_BYTES => read(text.trim()),
            Value::Number(_) | Value::Bool(_) => read(&self.value.to_string()),
            _ => None,
        };
        read.or_else(|| self.expected(wanted))
    }

    pub fn short_text(&self) -> Option<Cow<'a, str>> {
        self.text(MAX_SHORT_TEXT_BYTES)
    }

    /// One part of the name of a tenant, project, source or task.
    pub fn name(&self) -> Option<Cow<'a, str>> {
        self.short_text().filter(|name| self.check(check_name(name)).is_some())
    }

    pub fn number<T: FromStr + PartialOrd + Display>(&self, range: RangeInclusive<T>) -> Option<T> {
        let wanted = format_args!("a number from {} to {}", range.start(), range.end());
        self.parse(wanted, |text| text.parse().ok().filter(|number| range.contains(number)))
    }

    pub fn boolean(&self) -> Option<bool> {
        self.parse("true or false", |text| match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// The one of `words` that is given, in any case.
    pub fn choice(&self, words: &[&'static str]) -> Option<&'static str> {
        let text = self.short_text()?;
        let found = words.iter().copied().find(|word| word.eq_ignore_ascii_case(&text));
        found
            .or_else(|| self.refuse(format_args!("unknown value {text:?}: {}", hint(&text, words))))
    }
}
