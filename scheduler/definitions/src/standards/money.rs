//! Which names and expressions are money.

use sqlparser::ast::{BinaryOperator, Expr};

use super::parse::{arguments, column, folded, function_name};

const MONEY: &[&str] = &[
    "amount", "amt", "balance", "cost", "fee", "gmv", "income", "money", "payment", "price",
    "profit", "refund", "revenue", "salary", "tax", "金额", "价格", "费用",
];
/// A name with one of these after its word for money, such as `tax_rate`, is something else.
const NOT_MONEY: &[&str] = &[
    "cnt", "code", "count", "date", "days", "flag", "id", "level", "method", "ms", "name", "no",
    "num", "pct", "percent", "qty", "rank", "rate", "ratio", "score", "seconds", "share", "status",
    "time", "type",
];

/// `extra` are the project's own words for money.
pub(super) fn is_named(name: &str, extra: &[String]) -> bool {
    let name = format!("_{}_", name.to_lowercase());
    let is_in_name = |word: &str| {
        // Chinese has no gaps between its words.
        let forms = match word.is_ascii() {
            true => vec![format!("_{word}_"), format!("_{word}s_")],
            false => vec![word.to_owned()],
        };
        let mut rests = forms.iter().filter_map(|form| Some(name.rsplit_once(form)?.1));
        rests.any(|rest| !rest.split('_').any(|later| NOT_MONEY.contains(&later)))
    };
    MONEY.iter().copied().chain(extra.iter().map(String::as_str)).any(is_in_name)
}

/// The name that makes the expression's value money, if one does.
pub(super) fn source(expr: &Expr, is_money: &dyn Fn(&str) -> bool) -> Option<String> {
    // A chain of operators is too deep for recursion.
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        use BinaryOperator::{Divide, Minus, Multiply, Plus};
        match expr {
            Expr::BinaryOp { left, op: Plus | Minus | Multiply, right } => {
                pending.extend([&**right, &**left]);
            }
            // Money over money is a ratio.
            Expr::BinaryOp { left, op: Divide, right } if source(right, is_money).is_none() => {
                pending.push(left);
            }
            Expr::Nested(expr)
            | Expr::UnaryOp { expr, .. }
            | Expr::Cast { expr, .. }
            | Expr::Ceil { expr, .. }
            | Expr::Floor { expr, .. } => pending.push(expr),
            Expr::Case { conditions, else_result, .. } => {
                pending.extend(conditions.iter().map(|when| &when.result));
                pending.extend(else_result.as_deref());
            }
            Expr::Function(function) if !matches!(&*function_name(function), "count" | "sign") => {
                pending.extend(arguments(function));
            }
            _ => {
                if let Some(name) = column(expr).map(folded).filter(|name| is_money(name)) {
                    return Some(name);
                }
            }
        }
    }
    None
}
