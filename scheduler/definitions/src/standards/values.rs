//! The rules on how a value is worked out: its casts and its rounding.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, visit_expressions};
use sqlparser::tokenizer::Location;

use super::judge::Judge;
use super::parse::{arguments, function_name, start};
use super::rules::Rule;
use super::site::Site;
use super::types::Type;
use super::{messages, money};

const ROUNDING: [&str; 6] = ["round", "bround", "trunc", "truncate", "ceil", "ceiling"];

/// Where expressions stand: in a statement, or in a model or an indicator.
pub(super) struct Scope<'a> {
    pub judge: &'a Judge<'a>,
    pub site: &'a dyn Fn(Location) -> Site,
    pub is_money: &'a dyn Fn(&str) -> bool,
    /// Its casts decide the types of columns.
    pub defines_columns: bool,
}

impl Scope<'_> {
    /// Judges the expression and all that it holds. `name` is that of its column.
    pub fn judge_all(&self, expr: &Expr, name: Option<&str>) {
        name.into_iter().for_each(|name| self.judge_named(expr, name));
        let _ = visit_expressions(expr, |part| {
            self.judge_top(part);
            ControlFlow::<()>::Continue(())
        });
    }

    /// Judges the outermost operation alone.
    pub fn judge_top(&self, expr: &Expr) {
        let Some((operand, cast)) = conversion(expr) else { return };
        if let Some(cast) = cast.as_ref().filter(|_| self.defines_columns) {
            cast.judge_size(
                &messages::standard_subject_cast(),
                &(self.site)(start(expr)),
                self.judge,
            );
        }
        if let Some(name) = money::source(operand, self.is_money) {
            self.judge_money(expr, cast, &name);
        }
    }

    /// A value also counts as money if only its column's name says so.
    pub fn judge_named(&self, expr: &Expr, name: &str) {
        if let Some((operand, cast)) = conversion(expr)
            && money::is_named(name, &self.judge.options.money)
            && money::source(operand, self.is_money).is_none()
            // Parsing text as a whole number of cents rounds nothing.
            && cast.as_ref().is_none_or(Type::is_float)
        {
            self.judge_money(expr, cast, name);
        }
    }

    fn judge_money(&self, expr: &Expr, cast: Option<Type>, name: &str) {
        let site = (self.site)(start(expr));
        match cast {
            Some(cast) if !cast.is_whole() => cast.judge_for_money(name, &site, self.judge),
            _ => {
                let fault = messages::standard_money_rounded(name);
                let fix = messages::standard_fix_money_rounding();
                self.judge.breach(Rule::MoneyRounding, &site, fault, fix);
            }
        }
    }
}

/// What a cast or a rounding works on, with the type if it is a cast.
pub(super) fn conversion(expr: &Expr) -> Option<(&Expr, Option<Type>)> {
    match expr {
        Expr::Nested(inside) => conversion(inside),
        Expr::Cast { expr, data_type, .. } => Some((expr, Some(Type::of(data_type)))),
        Expr::Ceil { expr, .. } | Expr::Floor { expr, .. } => Some((expr, None)),
        Expr::Function(function) if ROUNDING.contains(&&*function_name(function)) => {
            Some((arguments(function).next()?, None))
        }
        _ => None,
    }
}
