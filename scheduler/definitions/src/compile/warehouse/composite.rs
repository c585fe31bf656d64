//! Composite indicators: formulas and comparisons.

use std::collections::BTreeSet;

use rota_warehouse::{Aggregate, Column, Fragment, Incomparable, Name, Operand, Value};

use super::indicators::{Declared, Reading, Results};
use super::{Compiler, text};
use crate::Section;
use crate::compile::params::Params;
use crate::limits::{MAX_OPERANDS, MAX_UNFOLDED_DEPTH};
use crate::read::{Field, Object};

/// A formula in terms of the results that are no formulas.
#[derive(Clone)]
pub(super) struct Unfolded {
    /// Or why it is too large for that.
    value: Result<Value, String>,
    leaves: BTreeSet<Name>,
}

impl Unfolded {
    fn of(sql: &Fragment, operands: &[Results]) -> Self {
        let unfold = |own: &Results| match &own.formula {
            Some(formula) => {
                Ok(Operand { name: own.stored.name.clone(), value: formula.value.clone()? })
            }
            None => Ok(own.stored.clone()),
        };
        let unfolded = operands.iter().map(unfold).collect::<Result<Vec<Operand>, String>>();
        let value = unfolded.and_then(|operands| nested(sql, operands));
        Self { value, leaves: leaves(operands) }
    }
}

/// A formula that holds its operands' own definitions, unless that is too large to be stored.
fn nested(sql: &Fragment, operands: Vec<Operand>) -> Result<Value, String> {
    if operands.iter().map(|own| own.leaves(None).len()).sum::<usize>() > MAX_OPERANDS {
        Err(format!("it rests on over {MAX_OPERANDS} indicators"))
    } else if operands.iter().any(|own| depth(&own.value) >= MAX_UNFOLDED_DEPTH) {
        Err(format!("it rests on over {MAX_UNFOLDED_DEPTH} levels of formulas"))
    } else {
        Ok(Value::Formula { sql: sql.clone(), operands })
    }
}

fn depth(value: &Value) -> usize {
    let Value::Formula { operands, .. } = value else { return 0 };
    1 + operands.iter().map(|own| depth(&own.value)).max().unwrap_or(0)
}

fn leaves(operands: &[Results]) -> BTreeSet<Name> {
    let of = |own: &Results| {
        own.formula.as_ref().map_or([own.stored.name.clone()].into(), |it| it.leaves.clone())
    };
    operands.iter().flat_map(of).collect()
}

/// The operands as a reader takes them. A formula that lacks some keys is worked out again.
pub(super) fn on_all_keys(operands: &[Results], field: &Field) -> Option<Vec<Operand>> {
    let all = leaves(operands);
    let read = |own: &Results| {
        let mut operand = own.stored.clone();
        let lacking = own.formula.as_ref().filter(|it| !own.by.is_empty() && it.leaves != all);
        if let (Some(unfolded), Value::Stored { formula, .. }) = (lacking, &mut operand.value) {
            let value = unfolded.value.clone().map_err(|why| {
                format!("`{}` is worked out again for the keys of the others, and {why}: write it as one formula", own.column.label)
            });
            *formula = Some(Box::new(field.check(value)?));
        }
        Some(operand)
    };
    operands.iter().map(read).collect()
}

impl<'a> Compiler<'a> {
    /// At least one, and all by the same dimensions.
    pub(super) fn operands(
        &mut self,
        list: &Field,
        named: Vec<(String, Field)>,
    ) -> Option<Vec<Results>> {
        if !(1..=MAX_OPERANDS).contains(&named.len()) {
            return list.refuse(format_args!(
                "this takes 1 to {MAX_OPERANDS} derived or composite indicators"
            ));
        }
        let read: Vec<_> = named.iter().map(|(name, field)| self.operand(name, field)).collect();
        let operands: Vec<Results> = read.into_iter().collect::<Option<_>>()?;
        let names =
            |by: &[Column]| by.iter().map(|column| column.name.clone()).collect::<BTreeSet<Name>>();
        let first = &operands[0];
        match operands.iter().zip(&named).find(|(own, _)| names(&own.by) != names(&first.by)) {
            Some((other, (_, field))) => field.refuse(format_args!(
                "`{}` is by [{}] and `{}` by [{}], so their rows cannot be matched: give both the same `by`",
                first.column.label,
                text::listed(names(&first.by)),
                other.column.label,
                text::listed(names(&other.by))
            )),
            None => Some(operands),
        }
    }

    fn operand(&mut self, name: &str, field: &Field) -> Option<Results> {
        let name = self.refer(field, name, Section::Indicators)?;
        match self.indicator(name)? {
            Declared::Table(results) => Some(*results),
            Declared::Atomic(_) => field.refuse(format_args!(
                "`{name}` is atomic, so it has no results: derive one from it, as in `{{atomic: {name}, period: 1d}}`"
            )),
        }
    }

    pub(super) fn formula(&mut self, object: &Object<'a>, params: &Params) -> Option<Reading> {
        let field = object.require("expr", "gmv_7d / buyers_7d")?;
        let sql = text::fragment(&field, params)?;
        let names: BTreeSet<String> = sql
            .references()
            .map(|own| own.0.iter().map(Name::as_str).collect::<Vec<_>>().join("."))
            .collect();
        let operands =
            self.operands(&field, names.into_iter().map(|name| (name, field.clone())).collect())?;
        let computed =
            operands.iter().map(|own| own.computed.clone()).collect::<Result<Vec<Operand>, _>>();
        let computed = computed.and_then(|operands| nested(&sql, operands));
        Some(Reading {
            by: operands[0].by.clone(),
            comment: field.value.as_str().unwrap_or_default().to_owned(),
            value: Some(Value::Formula {
                sql: sql.clone(),
                operands: on_all_keys(&operands, &field)?,
            }),
            formula: Some(Unfolded::of(&sql, &operands)),
            computed,
            restates: operands.iter().any(|own| own.restates),
            source: operands[0].source.clone(),
        })
    }

    pub(super) fn compare(&mut self, object: &Object<'a>) -> Option<Reading> {
        let back = object
            .require("back", "1 year")
            .and_then(|own| Some((own.check(own.short_text()?.parse())?, own)));
        let form = object
            .require("as", "rate")
            .and_then(|own| Some((text::word(&own)?, own.short_text()?)));
        let named = object.require("compare", "gmv_7d")?;
        let Results { by, column, computed, restates, source, .. } =
            self.operand(&named.short_text()?, &named)?;
        let of = computed.map_err(|why| format!("both windows are worked out from the models, and {why}: compare a derived indicator, or a formula of such"));
        let (of, (back, written), (form, word)) = (named.check(of)?, back?, form?);
        for (leaf, _) in of.leaves(None) {
            let Value::Aggregate(aggregate) = &leaf.value else { continue };
            if let Some(period) =
                aggregate.period.filter(|&period| !rota_core::Shift::suits(back, period))
            {
                return written.refuse(format_args!("`{}` is over `{period}`, and {back} back is not another such period: go back by whole ones", leaf.name));
            } else if let Some(fault) = incomparable(aggregate, &by) {
                return named.refuse(format_args!("`{}` {fault}", leaf.name));
            }
        }
        Some(Reading {
            by,
            comment: format!("{} against {back} earlier, as {word}", column.label),
            value: Some(Value::Compare { of: Box::new(of), back, form }),
            formula: None,
            computed: Err(format!("`{}` is a comparison itself", self.reading.last()?)),
            restates,
            source,
        })
    }
}

fn incomparable(aggregate: &Aggregate, by: &[Column]) -> Option<String> {
    let names: Vec<Name> = by.iter().map(|column| column.name.clone()).collect();
    Some(match aggregate.incomparable(&names)? {
        Incomparable::ByItsTime(name) => format!(
            "is by `{name}`, on which no row of one window matches the other: leave that out of its `by`"
        ),
        Incomparable::Timeless => {
            "has no period and a plain fact, so it has no earlier value: give it a `period`".into()
        }
        Incomparable::StoredWith(join) => format!(
            "is on a stored model, whose earlier day was joined to {} as it was then: \
             set `as_of: fact_date` on that join, or make the model logical",
            join.table.name
        ),
    })
}
