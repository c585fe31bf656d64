//! What a WHERE or an ON says about the values of single columns.

use std::ops::Bound::{Excluded, Included, Unbounded};

use sqlparser::ast::{BinaryOperator, Expr, InTarget};

use super::reader::Reader;
use crate::analysis::rows::{Condition, MAX_RANGES, Range, Rows};
use crate::analysis::value::Term;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ColumnRef {
    /// The table's name or alias, if it is given.
    pub table: Option<String>,
    pub name: String,
}

impl ColumnRef {
    pub fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Identifier(name) => Some(Self { table: None, name: name.value.to_lowercase() }),
            Expr::CompoundIdentifier(parts) => {
                let [.., table, name] = parts.as_slice() else { return None };
                Some(Self {
                    table: Some(table.value.to_lowercase()),
                    name: name.value.to_lowercase(),
                })
            }
            Expr::Nested(inner) => Self::of(inner),
            _ => None,
        }
    }

    pub fn may_be_of(&self, alias: &str) -> bool {
        self.table.as_deref().is_none_or(|table| table == alias)
    }
}

/// Every row that passes meets all of its limits.
#[derive(Debug, Clone, Default)]
pub(super) struct Filter {
    pub limits: Vec<(ColumnRef, Vec<Range<Term>>)>,
    /// Pairs of columns that are equal.
    pub equalities: Vec<(ColumnRef, ColumnRef)>,
    /// The SQL has further conditions that the limits do not capture.
    is_partial: bool,
}

impl Filter {
    /// Returns the rows of the table with this alias that can pass.
    pub fn rows_of(&self, alias: &str) -> Rows<Term> {
        let mut rows = Rows { is_exact: !self.is_partial, ..Rows::ALL };
        for (column, ranges) in &self.limits {
            if column.may_be_of(alias) {
                rows.narrow(Condition { column: column.name.clone(), ranges: ranges.clone() });
            } else {
                rows.is_exact = false;
            }
        }
        rows
    }

    fn limit(&mut self, column: ColumnRef, ranges: Vec<Range<Term>>) {
        // Two bounds become one range, so that an OR of such pairs keeps each together.
        let mut rows = Rows::ALL;
        let same = self.limits.extract_if(.., |(known, _)| *known == column).map(|known| known.1);
        for ranges in same.chain([ranges]) {
            rows.narrow(Condition { column: column.name.clone(), ranges });
        }
        let merged = rows.conditions.into_iter().map(|merged| (column.clone(), merged.ranges));
        self.limits.extend(merged);
        self.is_partial |= !rows.is_exact || self.limits.len() > MAX_RANGES;
        self.limits.truncate(MAX_RANGES);
    }
}

/// The operands of a chain of one operator, which may be too long to recurse through.
fn operands<'e>(expr: &'e Expr, operator: &BinaryOperator) -> Vec<&'e Expr> {
    let (mut pending, mut found) = (vec![expr], Vec::new());
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::BinaryOp { left, op, right } if op == operator => {
                pending.extend([&**right, left])
            }
            Expr::Nested(inner) => pending.push(inner),
            _ => found.push(expr),
        }
    }
    found
}

impl Reader<'_> {
    pub(super) fn filter(&self, expr: &Expr) -> Filter {
        let mut filter = Filter::default();
        for part in operands(expr, &BinaryOperator::And) {
            match part {
                Expr::BinaryOp { op: BinaryOperator::Or, .. } => {
                    self.alternatives(part, &mut filter)
                }
                _ => match self.comparison(part, ColumnRef::of) {
                    Some((column, ranges)) => filter.limit(column, ranges),
                    None if is_always_true(part) => {}
                    None => {
                        filter.is_partial = true;
                        if let Some((column, ranges)) = self.rough_comparison(part) {
                            filter.limit(column, ranges);
                        } else if filter.equalities.len() < MAX_RANGES {
                            filter.equalities.extend(equality(part));
                        }
                    }
                },
            }
        }
        filter
    }

    /// A column is limited by an OR only if each of its sides limits it.
    fn alternatives(&self, expr: &Expr, filter: &mut Filter) {
        let sides = operands(expr, &BinaryOperator::Or);
        if sides.len() > MAX_RANGES {
            return filter.is_partial = true;
        }
        let sides: Vec<Filter> = sides.into_iter().map(|side| self.filter(side)).collect();
        let mut is_exact = sides.iter().all(|side| !side.is_partial && side.limits.len() == 1);
        for (column, _) in &sides[0].limits {
            let of_side = |side: &Filter| {
                side.limits.iter().find(|(known, _)| known == column).map(|known| known.1.clone())
            };
            let all = sides.iter().map(of_side).collect::<Option<Vec<_>>>().map(|all| all.concat());
            match all.filter(|ranges| ranges.len() <= MAX_RANGES) {
                Some(ranges) => filter.limit(column.clone(), ranges),
                None => is_exact = false,
            }
        }
        filter.is_partial |= !is_exact;
    }

    pub(super) fn comparison(
        &self,
        expr: &Expr,
        column_of: fn(&Expr) -> Option<ColumnRef>,
    ) -> Option<(ColumnRef, Vec<Range<Term>>)> {
        match expr {
            Expr::Between { expr, negated: false, low, high } => {
                let range = Range::Between(Included(self.term(low)?), Included(self.term(high)?));
                Some((column_of(expr)?, vec![range]))
            }
            Expr::In { expr, target: InTarget::List(list), negated: false, .. }
                if list.len() <= MAX_RANGES =>
            {
                let values = list.iter().map(|value| self.term(value).map(Range::One));
                Some((column_of(expr)?, values.collect::<Option<_>>()?))
            }
            Expr::BinaryOp { left, op, right } => {
                let (column, term, is_mirrored) = match self.term(right) {
                    Some(term) => (column_of(left)?, term, false),
                    None => (column_of(right)?, self.term(left)?, true),
                };
                let (bound, is_lower) = match op {
                    BinaryOperator::Eq => return Some((column, vec![Range::One(term)])),
                    BinaryOperator::Gt => (Excluded(term), true),
                    BinaryOperator::GtEq => (Included(term), true),
                    BinaryOperator::Lt => (Excluded(term), false),
                    BinaryOperator::LtEq => (Included(term), false),
                    _ => return None,
                };
                let range = match is_lower != is_mirrored {
                    true => Range::Between(bound, Unbounded),
                    false => Range::Between(Unbounded, bound),
                };
                Some((column, vec![range]))
            }
            _ => None,
        }
    }
}

fn equality(expr: &Expr) -> Option<(ColumnRef, ColumnRef)> {
    let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = expr else { return None };
    ColumnRef::of(left).zip(ColumnRef::of(right))
}

/// Recognizes `WHERE 1 = 1` and `WHERE true`.
fn is_always_true(expr: &Expr) -> bool {
    use sqlparser::ast::Value;
    let value = |expr: &Expr| {
        if let Expr::Value(literal) = expr { Some(literal.value.clone()) } else { None }
    };
    match expr {
        Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => {
            matches!(value(left), Some(Value::Number(..))) && value(left) == value(right)
        }
        _ => value(expr) == Some(Value::Boolean(true)),
    }
}
