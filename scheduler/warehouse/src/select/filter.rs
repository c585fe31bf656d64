//! A reader's filter. Its values only ever become literals.

use crate::Name;
use crate::dialect::Dialect;

#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    pub dimension: Name,
    /// `None` is NULL.
    pub values: Vec<Option<String>>,
    /// It keeps the rows that have none of the values.
    pub excludes: bool,
}

impl Filter {
    /// The values that are plain numbers, as SQL.
    pub(crate) fn numbers(&self) -> Vec<&str> {
        let is_number = |text: &&str| {
            text.parse().is_ok_and(f64::is_finite)
                && text.bytes().all(|byte| byte.is_ascii_digit() || b".-eE".contains(&byte))
        };
        self.values.iter().flatten().map(String::as_str).filter(is_number).collect()
    }

    /// Values are matched as text, since the dimension may have any type. A fraction has many
    /// spellings, so it is also matched as a number.
    pub(crate) fn sql(&self, value: &str, is_fraction: bool, sql: &dyn Dialect) -> String {
        let texts: Vec<String> = self.values.iter().flatten().map(|text| sql.text(text)).collect();
        let (numbers, mut any) = (self.numbers(), Vec::new());
        if !texts.is_empty() {
            any.push(format!("CAST({value} AS {}) IN ({})", sql.text_type(), texts.join(", ")));
        }
        if is_fraction && !numbers.is_empty() {
            any.push(format!("{value} IN ({})", numbers.join(", ")));
        }
        let names_null = self.values.contains(&None);
        any.extend(names_null.then(|| format!("{value} IS NULL")));
        match (self.excludes, any.join(" OR ")) {
            (false, one) if any.len() == 1 => one,
            (false, any) => format!("({any})"),
            (true, any) if names_null => format!("NOT ({any})"),
            (true, any) => format!("(NOT ({any}) OR {value} IS NULL)"),
        }
    }
}
