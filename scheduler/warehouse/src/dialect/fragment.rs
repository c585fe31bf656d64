//! Writes a user's expression in one engine's spelling.

use super::Dialect;
use crate::{Fragment, Part, Reference};

impl Fragment {
    pub(crate) fn sql(&self, sql: &dyn Dialect) -> String {
        let spell = |part: &Part| match part {
            Part::Reference(Reference(path)) => sql.path(&mut path.iter()),
            Part::Text(text) => sql.text(text),
            Part::Name(name) => sql.name(name),
            _ => sql.double_type().to_owned(),
        };
        self.write(spell, |operation, left, right| sql.operation(operation, left, right))
    }

    /// Its SQL, in parentheses if an operator beside it could change its meaning.
    pub(crate) fn operand(&self, sql: &dyn Dialect) -> String {
        if self.is_closed { self.sql(sql) } else { format!("({})", self.sql(sql)) }
    }
}
