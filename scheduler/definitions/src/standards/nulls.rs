//! The rules on NULL and empty text in comparisons.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, InTarget, Query, UnaryOperator, Value, Visit, Visitor};
use sqlparser::tokenizer::Location;

use super::facts::{Facts, Relation, Site};
use super::parse::{column, folded, qualifier, start};
use super::{Judge, Rule};

/// A comparison that is right only if its column holds no NULL.
pub(super) struct Suspect {
    pub kind: Kind,
    pub column: String,
    /// The table or alias that the column is written with.
    pub qualifier: Option<String>,
    pub at: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `a = ''`, which misses NULL.
    EqualsEmpty,
    /// `a <> 'x'`, `NOT IN` or `NOT LIKE`, which drop NULL too.
    Excludes,
}

/// A suspect, to be judged once every table's columns are known.
pub(super) struct Filter {
    pub kind: Kind,
    /// The name in the condition, which for an indicator is a field of its model.
    pub written: String,
    pub column: String,
    /// Those that the column may be in.
    pub tables: Vec<Relation>,
    pub site: Site,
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

    fn suspect(&self, kind: Kind) -> Option<Suspect> {
        let (name, qualifier) = (column(self.operand)?, qualifier(self.operand).map(folded));
        Some(Suspect { kind, column: folded(name), qualifier, at: name.span.start })
    }
}

fn literal(expr: &Expr) -> Option<&Value> {
    match expr {
        Expr::Value(value) => Some(&value.value),
        Expr::Cast { expr, .. } | Expr::Nested(expr) => literal(expr),
        _ => None,
    }
}

/// It leaves out subqueries, which are judged with their own tables.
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
    subject: String,
}

impl NeverTrue {
    /// For the outermost operation alone. A literal on both sides is a filled-in parameter.
    pub fn at_top(expr: &Expr) -> Option<Self> {
        let Comparison { operand, .. } = comparison(expr)
            .filter(|found| found.has_null() && literal(found.operand).is_none())?;
        let subject = column(operand).map_or("this value".into(), |name| format!("`{name}`"));
        Some(Self { at: start(operand), subject })
    }

    pub fn all_in(expr: &Expr) -> Vec<Self> {
        let mut found = Vec::new();
        each_part(expr, |part| found.extend(Self::at_top(part)));
        found
    }

    /// The standards require this of a WHERE alone, so the rule depends on the place.
    pub fn report(&self, rule: Rule, site: &Site, judge: &Judge) {
        let fault = format!("{} is compared with NULL, which is never true", self.subject);
        judge.breach(rule, site, fault, "use `coalesce` or `IS NULL`");
    }
}

pub(super) fn suspects(condition: &Expr) -> Vec<Suspect> {
    let mut found = empty_tests(condition);
    found.extend(exclusions(condition));
    found
}

fn empty_tests(condition: &Expr) -> Vec<Suspect> {
    let (mut handled, mut found) = (Vec::new(), Vec::new());
    each_part(condition, |part| {
        if let Expr::IsNull(operand) | Expr::IsNotNull(operand) = part {
            handled.extend(column(operand).map(folded));
        }
        let test = comparison(part).filter(|it| it.has_empty() && !it.has_null() && !it.is_negated);
        found.extend(test.and_then(|test| test.suspect(Kind::EqualsEmpty)));
    });
    found.retain(|suspect| !handled.contains(&suspect.column));
    found
}

/// Any other test of the same column shows that its NULLs were thought of.
fn exclusions(condition: &Expr) -> Vec<Suspect> {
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
                match test.and_then(|test| test.suspect(Kind::Excludes)) {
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
        if *kind == Kind::EqualsEmpty {
            let fault = format!("`{written} = ''` misses the rows in which it is NULL");
            let fix = format!("write `coalesce({written}, '') = ''`");
            judge.breach(Rule::Coalesce, site, fault, &fix);
        } else {
            let rule = if is_nullable.is_some() { Rule::Coalesce } else { Rule::NullComparison };
            let fault = format!("leaving out values of `{written}` also drops its NULLs");
            let fix = format!("compare `coalesce({written}, ..)`, or add `{written} IS NOT NULL`");
            judge.breach(rule, site, fault, &fix);
        }
    }
}
