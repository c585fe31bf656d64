//! The expressions of models and indicators, judged from their written text as a script's are.

use std::collections::{BTreeMap, BTreeSet};

use rota_warehouse::Model;
use serde_json::Value;
use sqlparser::ast::Expr;

use super::facts::{Facts, Filter};
use super::judge::Judge;
use super::messages;
use super::money;
use super::nulls::{self, NeverTrue};
use super::parse::{self, column, folded, qualifier};
use super::relation::Relation;
use super::rules::Rule;
use super::site::Site;
use super::types::Type;
use super::values::{Scope, conversion};
use crate::compile::Settings;
use crate::limits::MAX_COMPOSITE_DEPTH;
use crate::problem::Problems;
use crate::read::Field;
use crate::{Bundle, Project, Section};

/// What a model's field is, as far as its expression shows.
pub(super) struct ModelField {
    pub cast: Option<Type>,
    is_money: bool,
    /// A field that is just a column has that column and its table here.
    column: Option<(Relation, String)>,
}

/// The key is the name of the model and that of the field, in lower case.
#[derive(Default)]
pub(super) struct ModelFields(BTreeMap<(String, String), ModelField>);

impl ModelFields {
    pub fn get(&self, model: &str, field: &str) -> Option<&ModelField> {
        self.0.get(&(key(model), key(field)))
    }
}

fn key(name: &str) -> String {
    name.trim().trim_matches('"').to_lowercase()
}

struct Reader<'a> {
    bundle: &'a Bundle,
    settings: &'a Settings<'a>,
    judge: &'a Judge<'a>,
    fields: ModelFields,
}

struct Indicator<'a> {
    name: &'a str,
    body: &'a Value,
    /// Only an atomic or a derived indicator has a model.
    model: Option<&'a str>,
    /// This is the expression under `of` or `expr`.
    value: Option<(Expr, Site)>,
}

pub(super) fn read(
    bundle: &Bundle,
    project: &Project,
    facts: &mut Facts,
    judge: &Judge,
) -> ModelFields {
    // Compiling has already reported whatever is wrong with the settings.
    let ignored = Problems::default();
    let settings = Settings::read(&Field::new(&[], &bundle.settings, &ignored));
    let mut reader = Reader { bundle, settings: &settings, judge, fields: ModelFields::default() };
    for (name, body) in &bundle.models {
        reader.model(name, body, project.models.get(name).map(|(model, _)| model));
    }
    let indicators: BTreeMap<String, Indicator> = bundle
        .indicators
        .iter()
        .map(|(name, body)| (key(name), reader.indicator(name, body)))
        .collect();
    let money = reader.money_among(&indicators);
    for indicator in indicators.values() {
        if let Some((expr, site)) = &indicator.value {
            let is_money = |name: &str| reader.is_money(indicator, name, &money);
            reader.value(expr, indicator.name, site, &is_money);
        }
        reader.filter(indicator, facts);
    }
    reader.fields
}

impl<'a> Reader<'a> {
    /// The expression at a path below a definition, with its parameters filled in.
    fn expression(&self, section: Section, name: &str, below: &[&str]) -> Option<(Expr, Site)> {
        let definition = self.bundle.section(section).get(name)?;
        let written = below.iter().try_fold(definition, |value, key| value.get(key))?;
        let text = self.settings.expand(definition, written.as_str()?)?;
        let site = Site::new(section, name, below);
        match parse::expression(&text) {
            Ok(expr) => Some((expr, site)),
            Err(why) => {
                self.judge.not_judged(&site, messages::standard_expression_unread(&why));
                None
            }
        }
    }

    fn is_named_money(&self, name: &str) -> bool {
        money::is_named(name, &self.judge.options.money)
    }

    fn model(&mut self, name: &str, body: &Value, model: Option<&Model>) {
        for group in ["time", "dimensions", "measures"] {
            for (label, written) in body.get(group).and_then(Value::as_object).into_iter().flatten()
            {
                let below = [group, label, "column"];
                let below = if written.is_object() { &below[..] } else { &below[..2] };
                let Some((expr, site)) = self.expression(Section::Models, name, below) else {
                    continue;
                };
                let is_money = |name: &str| self.is_named_money(name);
                self.value(&expr, label, &site, &is_money);
                let field = ModelField {
                    cast: conversion(&expr).and_then(|(_, cast)| cast),
                    is_money: is_money(label) || money::source(&expr, &is_money).is_some(),
                    column: model.and_then(|model| column_of(&expr, model)),
                };
                self.fields.0.insert((key(name), key(label)), field);
            }
        }
    }

    fn indicator(&self, name: &'a str, body: &'a Value) -> Indicator<'a> {
        let atomic = body.get("atomic").and_then(Value::as_str);
        let atomic = atomic.and_then(|atomic| self.bundle.indicators.get(atomic));
        let model = atomic.unwrap_or(body).get("model").and_then(Value::as_str);
        let value = ["of", "expr"]
            .into_iter()
            .find_map(|key| self.expression(Section::Indicators, name, &[key]));
        Indicator { name, body, model, value }
    }

    /// The indicators whose values are money. It passes from operands to their readers, by one
    /// level of nesting in each round.
    fn money_among(&self, indicators: &BTreeMap<String, Indicator>) -> BTreeSet<String> {
        let mut money = BTreeSet::new();
        for _ in 0..MAX_COMPOSITE_DEPTH + 2 {
            let is_new = |(name, indicator): &(&String, &Indicator)| {
                !money.contains(*name) && self.yields_money(indicator, &money)
            };
            let found: Vec<String> =
                indicators.iter().filter(is_new).map(|(name, _)| name.clone()).collect();
            if found.is_empty() {
                break;
            }
            money.extend(found);
        }
        money
    }

    fn yields_money(&self, indicator: &Indicator, money: &BTreeSet<String>) -> bool {
        let text = |name: &str| indicator.body.get(name).and_then(Value::as_str).map(key);
        let is_count = text("agg").is_some_and(|agg| agg.starts_with("count"));
        if is_count || text("as").is_some_and(|form| form == "rate") {
            return false;
        } else if let Some(operand) = text("atomic").or(text("compare")) {
            return money.contains(&operand);
        }
        let is_money = |name: &str| self.is_money(indicator, name, money);
        self.is_named_money(indicator.name)
            || indicator.value.iter().any(|(expr, _)| money::source(expr, &is_money).is_some())
    }

    /// A name in an indicator's expression is a field of its model, or in a formula an indicator.
    fn is_money(&self, indicator: &Indicator, name: &str, money: &BTreeSet<String>) -> bool {
        match indicator.model {
            Some(model) => self.fields.get(model, name).is_some_and(|field| field.is_money),
            None => money.contains(&key(name)),
        }
    }

    fn value(&self, expr: &Expr, name: &str, site: &Site, is_money: &dyn Fn(&str) -> bool) {
        let scope =
            Scope { judge: self.judge, site: &|_| site.clone(), is_money, defines_columns: true };
        scope.judge_all(expr, Some(name));
        for found in NeverTrue::all_in(expr) {
            found.report(Rule::NullComparison, site, self.judge);
        }
    }

    fn filter(&self, indicator: &Indicator, facts: &mut Facts) {
        let condition = self.expression(Section::Indicators, indicator.name, &["where"]);
        let (Some((condition, site)), Some(model)) = (condition, indicator.model) else { return };
        for found in NeverTrue::all_in(&condition) {
            found.report(Rule::Coalesce, &site, self.judge);
        }
        let is_money = |name: &str| self.is_money(indicator, name, &BTreeSet::new());
        let scope = Scope {
            judge: self.judge,
            site: &|_| site.clone(),
            is_money: &is_money,
            defines_columns: false,
        };
        scope.judge_all(&condition, None);
        // A field that is more than a column, such as a `coalesce`, passes as it would in a script.
        for suspect in nulls::suspects(&condition) {
            let field = self.fields.get(model, &suspect.column);
            if let Some((table, column)) = field.and_then(|field| field.column.clone()) {
                let (kind, written, site) = (suspect.kind, suspect.column, site.clone());
                facts.filters.push(Filter { kind, written, column, tables: vec![table], site });
            }
        }
    }
}

fn column_of(expr: &Expr, model: &Model) -> Option<(Relation, String)> {
    let (name, alias) = (column(expr)?, qualifier(expr).map(folded));
    // The fact comes first, and a column without a table is the fact's.
    let (_, table) = model
        .tables()
        .find(|(known, _)| alias.as_ref().is_none_or(|alias| known.as_str() == alias))?;
    Some((Relation::from(&table.name), folded(name)))
}
