//! The names of columns and tables.

use std::fmt;
use std::hash::Hasher;
use std::str::FromStr;

use rota_message::Message;
use serde::{Deserialize, Serialize};

use super::messages;

/// This begins the name of each column that Rota adds for its own use.
pub const INTERNAL_PREFIX: &str = "rota_";
const MAX_CHARS: usize = 128;
/// PostgreSQL cuts a longer name, and says nothing.
pub(crate) const SHORTEST_LIMIT_BYTES: usize = 63;

/// An identifier, in lower case unless it was written in quotes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", Message::from(self.clone()))]
pub enum NameError {
    Characters,
    NeedsQuotes(String),
    Parts,
}

impl From<NameError> for Message {
    fn from(error: NameError) -> Self {
        match error {
            NameError::Characters => messages::sql_name_characters(MAX_CHARS),
            NameError::NeedsQuotes(name) => messages::sql_name_needs_quotes(&name),
            NameError::Parts => messages::sql_table_name_parts(),
        }
    }
}

impl Name {
    pub fn folded(text: &str) -> Self {
        Self(text.to_ascii_lowercase())
    }

    pub fn exact(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub(crate) fn own(text: impl fmt::Display) -> Self {
        Self(format!("{INTERNAL_PREFIX}{text}")).fitted()
    }

    /// Cuts the name to fit every engine. A hash at its end keeps it apart from other cut names.
    pub(crate) fn fitted(self) -> Self {
        if self.0.len() <= SHORTEST_LIMIT_BYTES {
            return self;
        }
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(self.0.as_bytes());
        let kept = &self.0[..self.0.floor_char_boundary(SHORTEST_LIMIT_BYTES - 9)];
        Self(format!("{kept}_{:08x}", hasher.finish() as u32))
    }

    pub fn is_internal(&self) -> bool {
        self.0.starts_with(INTERNAL_PREFIX)
    }

    /// The name as a definition must spell it.
    pub fn written(&self) -> String {
        let is_bare = |c: char| c == '_' || (c.is_alphanumeric() && !c.is_ascii_uppercase());
        match self.0.chars().all(is_bare) && !self.0.starts_with(char::is_numeric) {
            true => self.0.clone(),
            false => format!("\"{}\"", self.0),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        let quoted = ['"', '`'].iter().find_map(|&q| text.strip_prefix(q)?.strip_suffix(q));
        let inside = quoted.unwrap_or(text);
        if !(1..=MAX_CHARS).contains(&inside.chars().count()) || inside.contains(char::is_control) {
            Err(NameError::Characters)
        } else if quoted.is_some() {
            Ok(Self::exact(inside))
        } else if inside.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$')) {
            Ok(Self::folded(inside))
        } else {
            Err(NameError::NeedsQuotes(inside.to_owned()))
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TableName {
    pub catalog: Option<Name>,
    pub schema: Option<Name>,
    pub table: Name,
}

impl TableName {
    pub fn parts(&self) -> impl Iterator<Item = &Name> {
        self.catalog.iter().chain(&self.schema).chain([&self.table])
    }

    /// Another table in the same schema.
    pub(crate) fn sibling(&self, table: &str) -> Self {
        Self { table: Name::exact(table), ..self.clone() }
    }

    /// The name with a source's defaults filled in, so that two spellings of one table are equal.
    pub fn in_full(&self, catalog: Option<&str>, schema: Option<&str>) -> Self {
        Self {
            catalog: self.catalog.clone().or(catalog.map(Name::folded)),
            schema: self.schema.clone().or(schema.map(Name::folded)),
            table: self.table.clone(),
        }
    }
}

impl FromStr for TableName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let mut is_quoted = false;
        let parts = text.split(|c| {
            is_quoted ^= matches!(c, '"' | '`');
            c == '.' && !is_quoted
        });
        let mut parts = parts.map(str::parse).collect::<Result<Vec<Name>, _>>()?;
        let table = parts.pop().ok_or(NameError::Parts)?;
        let name = Self { table, schema: parts.pop(), catalog: parts.pop() };
        if parts.is_empty() { Ok(name) } else { Err(NameError::Parts) }
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts().map(Name::as_str).collect::<Vec<_>>().join("."))
    }
}
