//! Something that Rota has to tell a user.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The front ends, as far as their words differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// English for the API, the command line and logs.
    Plain,
    /// English for the console.
    Console,
    /// Chinese for the console.
    Chinese,
}

/// A stable code, its arguments, and its words for each front end.
///
/// It displays and serializes as its plain English. [`StoredMessage`] keeps all of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message(Arc<Parts>);

/// A whole message as a document. It holds its words, so it reads the same in later releases.
/// A plain string, as earlier formats have, reads as a verbatim message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredMessage(pub Message);

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Parts {
    plain: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    console: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chinese: Option<String>,
    code: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    arguments: BTreeMap<Cow<'static, str>, String>,
}

impl Message {
    /// Only [`messages!`](crate::messages) calls this.
    #[doc(hidden)]
    pub fn declared(
        code: &'static str,
        given: Vec<(&'static str, String, Option<&Self>)>,
        word: &dyn Fn(Wording) -> String,
    ) -> Self {
        let mut arguments = BTreeMap::new();
        for (name, text, inner) in given {
            arguments.insert(name.into(), text);
            if let Some(inner) = inner.filter(|inner| !inner.is_empty()) {
                for (part, value) in inner.arguments().chain([("code", inner.code())]) {
                    arguments.insert(format!("{name}.{part}").into(), value.to_owned());
                }
            }
        }
        Self::new(code.into(), arguments, word)
    }

    #[doc(hidden)]
    pub fn as_message(&self) -> Option<&Self> {
        Some(self)
    }

    fn new(
        code: Cow<'static, str>,
        arguments: BTreeMap<Cow<'static, str>, String>,
        word: &dyn Fn(Wording) -> String,
    ) -> Self {
        let plain = word(Wording::Plain);
        let if_other = |wording| Some(word(wording)).filter(|text| *text != plain);
        let (console, chinese) = (if_other(Wording::Console), if_other(Wording::Chinese));
        Self(Arc::new(Parts { plain, console, chinese, code, arguments }))
    }

    /// For words that are not Rota's, such as an engine's error or a user's name for something.
    pub fn verbatim(text: impl fmt::Display) -> Self {
        let (plain, code) = (text.to_string(), "verbatim".into());
        let arguments = BTreeMap::new();
        Self(Arc::new(Parts { plain, console: None, chinese: None, code, arguments }))
    }

    /// Several messages as one, with a separator for each language. It has the first one's code.
    pub fn join(parts: impl IntoIterator<Item = Self>, english: &str, chinese: &str) -> Self {
        let parts: Vec<Self> = parts.into_iter().collect();
        let Some(first) = parts.first() else { return Self::default() };
        Self::new(first.0.code.clone(), first.0.arguments.clone(), &|wording| {
            let texts: Vec<&str> = parts.iter().map(|part| part.worded(wording)).collect();
            texts.join(if wording == Wording::Chinese { chinese } else { english })
        })
    }

    pub fn code(&self) -> &str {
        &self.0.code
    }

    /// By name, each in plain English. An argument that is a message, say `cause`, also gives its
    /// `cause.code` and its own arguments, so that no program needs to read its words.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.arguments.iter().map(|(name, value)| (&**name, &**value))
    }

    pub fn worded(&self, wording: Wording) -> &str {
        let other = match wording {
            Wording::Plain => &None,
            Wording::Console => &self.0.console,
            Wording::Chinese => &self.0.chinese,
        };
        other.as_ref().unwrap_or(&self.0.plain)
    }

    pub fn is_empty(&self) -> bool {
        self.0.plain.is_empty()
    }

    /// Changes each of its wordings and arguments alike, as to take a secret out or to cut it short.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        let arguments = self.0.arguments.iter().map(|(name, value)| (name.clone(), change(value)));
        Self::new(self.0.code.clone(), arguments.collect(), &|wording| change(self.worded(wording)))
    }
}

/// It says nothing, and so stands for a part that a message leaves out.
impl Default for Message {
    fn default() -> Self {
        Self::verbatim("")
    }
}

impl Serialize for StoredMessage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredMessage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Form {
            Text(String),
            Whole(Parts),
        }
        Ok(Self(match Form::deserialize(deserializer)? {
            Form::Text(text) => Message::verbatim(text),
            Form::Whole(parts) => Message(Arc::new(parts)),
        }))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.plain)
    }
}

impl std::error::Error for Message {}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.plain)
    }
}

/// A client of the API gets the words that the server chose.
impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::verbatim)
    }
}
