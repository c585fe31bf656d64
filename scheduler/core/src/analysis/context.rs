//! What the analysis is told beside the script itself.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::sql::{Script, Syntax};

/// What a script's text does not say about its tables. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// It is `None` without a server, since only the server knows the engine.
    pub syntax: Option<Syntax>,
    /// The source's catalog and schema complete the names that leave them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// On SQLite, the schema `temp` holds the tables that end with the session.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_temp_schema: bool,
    /// The views that other tasks create, each with the tables under it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub views: BTreeMap<String, Vec<String>>,
}

impl Context {
    /// Returns the script as this source's engine splits it, if it can.
    pub fn split<'s>(&self, script: &'s Script) -> Option<Cow<'s, Script>> {
        script.read_as(self.syntax.unwrap_or(script.syntax())).ok()
    }

    pub fn is_of_same_source(&self, other: &Self) -> bool {
        let Self { syntax, catalog, schema, has_temp_schema, views: _ } = self;
        (syntax, catalog, schema, has_temp_schema)
            == (&other.syntax, &other.catalog, &other.schema, &other.has_temp_schema)
    }
}

/// A task declares `reads` and `writes` for the tables that its SQL hides. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

impl Declared {
    pub fn is_empty(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty()
    }
}
