//! PostgreSQL, whose spelling Hologres shares.

use super::spelling::{Dialect, backslashed, standard_aggregate, standard_operation};
use crate::{Agg, Operation};

pub(super) struct Postgres {
    pub is_hologres: bool,
}

impl Dialect for Postgres {
    /// The E form means the same whatever `standard_conforming_strings` is.
    fn text(&self, text: &str) -> String {
        let prefix = if text.contains(['\\', '\n', '\r']) { "E" } else { "" };
        format!("{prefix}'{}'", backslashed(text, "''"))
    }

    fn text_type(&self) -> &'static str {
        "text"
    }

    fn double_type(&self) -> &'static str {
        "double precision"
    }

    fn digits_of(&self, value: &str) -> String {
        format!("to_char({value}, 'YYYYMMDD')")
    }

    /// Only a numeric can be rounded to some places.
    fn operation(&self, operation: Operation, left: &str, right: &str) -> String {
        match operation {
            Operation::Round if !self.is_hologres => {
                format!("round(CAST({left} AS numeric), {right})")
            }
            Operation::Round => format!("round(CAST({left} AS decimal(38,12)), {right})"),
            _ => standard_operation(operation, left, right, self.double_type()),
        }
    }

    /// PostgreSQL keeps a sum of reals in a real. Multiplying by 1 makes them doubles, and changes
    /// no other number.
    fn aggregate(&self, agg: Agg, of: &str) -> String {
        match (agg, of.chars().all(|c| c.is_alphanumeric() || c == '_')) {
            (Agg::Sum, true) => format!("sum({of} * 1)"),
            (Agg::Sum, false) => format!("sum(({of}) * 1)"),
            _ => standard_aggregate(agg, of, self.double_type()),
        }
    }

    fn as_number(&self, value: &str, type_name: &str) -> Option<String> {
        match type_name {
            "interval" => Some(format!("EXTRACT(EPOCH FROM {value})")),
            "money" => Some(format!("CAST({value} AS numeric)")),
            _ => None,
        }
    }

    fn digest(&self, values: &[String]) -> String {
        let texts: Vec<String> =
            values.iter().map(|value| format!("quote_nullable(CAST({value} AS text))")).collect();
        let hex = format!("'x' || substr(md5({}), 1, 15)", texts.join(" || ',' || "));
        format!("CAST(sum(CAST(CAST({hex} AS bit(60)) AS bigint)) AS text)")
    }

    fn digits_in(&self, text: &str) -> String {
        format!("regexp_replace({text}, '[^0-9]', '', 'g')")
    }

    fn instant_of(&self, value: &str) -> String {
        format!("to_char({value}, 'YYYYMMDDHH24MISSUS')")
    }

    /// Hologres's HTTP API returns at most 1,000 rows.
    fn max_rows(&self) -> usize {
        if self.is_hologres { 1000 } else { 50_000 }
    }

    fn comparable(&self, value: &str, type_name: &str) -> Option<String> {
        match type_name {
            "json" => Some(format!("CAST({value} AS jsonb)")),
            "xml" | "point" | "line" | "lseg" | "box" | "path" | "polygon" | "circle"
            | "json[]" => Some(format!("CAST({value} AS text)")),
            _ => None,
        }
    }

    /// A union of two bare NULLs is text, which no number can then join.
    fn null_like(&self, column: &str, from: &str) -> String {
        format!("(SELECT {column} FROM {from} LIMIT 0)")
    }
}
