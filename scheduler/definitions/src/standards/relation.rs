//! The name of a table or a view, as far as the SQL gives it.

use std::fmt;

use rota_warehouse::{Name, TableName};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Relation {
    pub schema: Option<String>,
    pub table: String,
}

impl Relation {
    pub fn of(mut parts: Vec<String>) -> Self {
        Self { table: parts.pop().unwrap_or_default(), schema: parts.pop() }
    }

    /// A name without a schema may be in any.
    pub fn may_be(&self, other: &Self) -> bool {
        self.table == other.table
            && self.schema.as_ref().zip(other.schema.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

impl From<&TableName> for Relation {
    fn from(name: &TableName) -> Self {
        Self::of(name.parts().map(Name::to_string).collect())
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.schema.iter().try_for_each(|schema| write!(f, "{schema}."))?;
        f.write_str(&self.table)
    }
}
