//! The rules on NULL and empty text in comparisons.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, InTarget, Query, UnaryOperator, Value, Visit, Visitor};
use sqlparser::tokenizer::Location;

use super::facts::{Facts, Filter, NullTest};
use super::judge::Judge;
use super::messages;
use super::parse::{column, folded, qualifier, start};
use super::rules::Rule;
use super::site::Site;

/// A comparison that is right only if its column holds no NULL.
pub(super) struct NullSuspect {
    pub kind: NullTest,
    pub column: String,
    /// The table or alias that the column is written with.
    pub qualifier: Option<String>,
    pub at: Location,
}

/// An operand that is tested against values, as in `a = 1`, `a IN (1, 2)` or `a LIKE 'x%'`.
struct Comparison<'e> {
    operand: &'e Expr,
    values: Vec<&'e Value>,
    is_negated: bool,
}

fn comparison(expr: &Expr) -> Option<Comparison<'_>> {
    let (operand, values, is_negated) = match expr {
        Expr::BinaryOp { left, op: op @ (BinaryOperator::Eq | BinaryOperator::NotEq), right } => {
            let (operand, value) = literal(right)
                .map(|value| (left, value))
                .or(literal(left).map(|value| (right, value)))?;
            (operand, vec![value], *op == BinaryOperator::NotEq)
        }
        Expr::In { expr, target: InTarget::List(list), negated, .. } => {
            (expr, list.iter().filter_map(literal).collect(), *negated)
        }
        Expr::Like { expr, pattern, negated, .. } | Expr::ILike { expr, pattern, negated, .. } => {
            (expr, vec![literal(pattern)?], *negated)
        }
        _ => return None,
    };
    Some(Comparison { operand, values, is_negated })
}

impl Comparison<'_> {
    fn has_null(&self) -> bool {
        self.values.contains(&&Value::Null)
    }

    fn has_empty(&self) -> bool {
        self.values
            .iter()
            .any(|value| matches!(value, Value::SingleQuotedString(text) if text.is_empty()))
    }

    fn has_zero(&self) -> bool {
        self.values.iter().any(|value| matches!(value, Value::Number(digits, _) if digits == "0"))
    }

    fn suspect(&self, kind: NullTest) -> Option<NullSuspect> {
        let (name, qualifier) = (column(self.operand)?, qualifier(self.operand).map(folded));
        Some(NullSuspect { kind, column: folded(name), qualifier, at: name.span.start })
    }
}

fn literal(expr: &Expr) -> Option<&Value> {
    match expr {
        Expr::Value(value) => Some(&value.value),
        Expr::Cast { expr, .. } | Expr::Nested(expr) => literal(expr),
        _ => None,
    }
}

/// Subqueries are left out, since they are judged with their own tables.
fn each_part(expr: &Expr, visit: impl FnMut(&Expr)) {
    let _ = expr.visit(&mut Parts { visit, open_queries: 0 });
}

struct Parts<F> {
    visit: F,
    open_queries: usize,
}

impl<F: FnMut(&Expr)> Visitor for Parts<F> {
    type Break = ();

    fn pre_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.open_queries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.open_queries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if self.open_queries == 0 {
            (self.visit)(expr);
        }
        ControlFlow::Continue(())
    }
}

/// A comparison with NULL, which no row passes.
pub(super) struct NeverTrue {
    pub at: Location,
    /// The column that is compared, if the operand is one.
    column: Option<String>,
}

impl NeverTrue {
    /// Looks at the outermost operation alone. A literal on both sides is a filled-in parameter.
    pub fn at_top(expr: &Expr) -> Option<Self> {
        let Comparison { operand, .. } = comparison(expr)
            .filter(|found| found.has_null() && literal(found.operand).is_none())?;
        Some(Self { at: start(operand), column: column(operand).map(ToString::to_string) })
    }

    pub fn all_in(expr: &Expr) -> Vec<Self> {
        let mut found = Vec::new();
        each_part(expr, |part| found.extend(Self::at_top(part)));
        found
    }

    /// The standards require this of a WHERE alone, so the rule depends on the place.
    pub fn report(&self, rule: Rule, site: &Site, judge: &Judge) {
        let fault = match &self.column {
            Some(column) => messages::standard_column_compared_with_null(column),
            None => messages::standard_value_compared_with_null(),
        };
        judge.breach(rule, site, fault, messages::standard_fix_null_comparison());
    }
}

pub(super) fn suspects(condition: &Expr) -> Vec<NullSuspect> {
    let mut found = empty_tests(condition);
    found.extend(exclusions(condition));
    found
}

fn empty_tests(condition: &Expr) -> Vec<NullSuspect> {
    let (mut handled, mut found) = (Vec::new(), Vec::new());
    each_part(condition, |part| {
        if let Expr::IsNull(operand) | Expr::IsNotNull(operand) = part {
            handled.extend(column(operand).map(folded));
        }
        let test = comparison(part)
            .filter(|test| test.has_empty() && !test.has_null() && !test.is_negated);
        found.extend(test.and_then(|test| test.suspect(NullTest::EqualsEmpty)));
    });
    found.retain(|suspect| !handled.contains(&suspect.column));
    found
}

/// Any other test of the same column shows that its NULLs were thought of.
fn exclusions(condition: &Expr) -> Vec<NullSuspect> {
    let (mut handled, mut found) = (Vec::new(), Vec::new());
    let mut pending = vec![(condition, false)];
    while let Some((expr, is_under_not)) = pending.pop() {
        match expr {
            Expr::BinaryOp { left, op: BinaryOperator::And | BinaryOperator::Or, right } => {
                pending.extend([(&**right, is_under_not), (&**left, is_under_not)]);
            }
            Expr::Nested(inside) => pending.push((inside, is_under_not)),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => pending.push((expr, !is_under_not)),
            _ => {
                // `a <> ''` and `a <> 0` drop NULL just as they would with `coalesce`.
                let test = comparison(expr).filter(|test| {
                    test.is_negated != is_under_not
                        && !(test.has_null() || test.has_empty() || test.has_zero())
                });
                match test.and_then(|test| test.suspect(NullTest::Excludes)) {
                    Some(suspect) => found.push(suspect),
                    None => each_part(expr, |part| handled.extend(column(part).map(folded))),
                }
            }
        }
    }
    found.retain(|suspect| !handled.contains(&suspect.column));
    found
}

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    for Filter { kind, written, column, tables, site } in &facts.filters {
        let is_nullable = facts.is_nullable(tables, column);
        // A column whose table is not known is taken to be like its namesakes.
        if !is_nullable.unwrap_or(column != "ds" && !facts.never_null.contains(column)) {
            continue;
        }
        if *kind == NullTest::EqualsEmpty {
            let fault = messages::standard_empty_test_misses_null(written);
            let fix = messages::standard_fix_empty_test(written);
            judge.breach(Rule::Coalesce, site, fault, fix);
        } else {
            let rule = if is_nullable.is_some() { Rule::Coalesce } else { Rule::NullComparison };
            let fault = messages::standard_exclusion_drops_null(written);
            let fix = messages::standard_fix_exclusion(written);
            judge.breach(rule, site, fault, fix);
        }
    }
}
