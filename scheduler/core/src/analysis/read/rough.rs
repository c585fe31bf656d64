//! Conditions that reach a date column through a function or a pattern.
//!
//! They say which dates a script reads, which is enough for its edges, but prove nothing of its rows.

use std::ops::Bound::{Included, Unbounded};

use sqlparser::ast::{BinaryOperator, Expr, Value};

use super::filter::ColumnRef;
use super::reader::Reader;
use super::terms::{MAX_DEPTH, SECS_A_DAY, call, integer, string};
use crate::analysis::rows::{ROUGH, Range};
use crate::analysis::value::{Function, Term};

/// These functions only spell their first argument's date another way.
const RESPELLING: &[&str] = &[
    "date",
    "to_date",
    "date_parse",
    "parse_datetime",
    "from_iso8601_date",
    "to_timestamp",
    "date_format",
    "format_datetime",
    "to_char",
    "replace",
    "regexp_replace",
    "left",
];

fn column_under(mut expr: &Expr) -> Option<ColumnRef> {
    for _ in 0..MAX_DEPTH {
        expr = match expr {
            Expr::Cast { expr, .. } | Expr::Nested(expr) => expr,
            Expr::Substring { expr, substring_from: Some(from), .. } => {
                integer(from, MAX_DEPTH).filter(|&from| from <= 1).map(|_| expr)?
            }
            Expr::Function(_) => {
                let (name, arguments) = call(expr)?;
                arguments.first().filter(|_| RESPELLING.contains(&name.as_str()))?
            }
            _ => {
                let column = ColumnRef::of(expr)?;
                return Some(ColumnRef { name: format!("{ROUGH}{}", column.name), ..column });
            }
        };
    }
    None
}

impl Reader<'_> {
    pub(super) fn rough_comparison(&self, expr: &Expr) -> Option<(ColumnRef, Vec<Range<Term>>)> {
        let found = match expr {
            Expr::Like { negated: false, expr, pattern, .. } => {
                let start = string(pattern)?.strip_suffix('%')?.trim_end_matches(['-', '/']);
                let start = Expr::value(Value::SingleQuotedString(start.to_owned()));
                (column_under(expr)?, vec![Range::One(self.term(&start)?)])
            }
            _ => self.days_before(expr).or_else(|| self.comparison(expr, column_under))?,
        };
        Some(found).filter(|(_, ranges)| ranges.iter().all(Range::is_dated))
    }

    /// Reads a limit on `datediff(a date, a column)`.
    fn days_before(&self, expr: &Expr) -> Option<(ColumnRef, Vec<Range<Term>>)> {
        let days = |expr| integer(expr, MAX_DEPTH);
        let (difference, least, most) = match expr {
            Expr::Between { expr, negated: false, low, high } => {
                (expr, Some(days(low)?), days(high)?)
            }
            Expr::BinaryOp { left, op, right } => match op {
                BinaryOperator::Eq => (left, Some(days(right)?), days(right)?),
                BinaryOperator::LtEq => (left, None, days(right)?),
                BinaryOperator::Lt => (left, None, days(right)? - 1),
                _ => return None,
            },
            _ => return None,
        };
        let (name, arguments) = call(difference)?;
        let (date, column) = match (name.as_str(), &arguments[..]) {
            ("datediff", &[date, column]) => (date, column),
            ("date_diff", &[unit, column, date]) if string(unit)? == "day" => (date, column),
            _ => return None,
        };
        let date = self.term(date)?;
        let ago = |days: i64| Included(date.clone().then(Function::AddSecs(-days * SECS_A_DAY)));
        Some((column_under(column)?, vec![Range::Between(ago(most), least.map_or(Unbounded, ago))]))
    }
}
