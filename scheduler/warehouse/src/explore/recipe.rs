//! What an indicator means at a grain, and how that is worked out from its models.

use rota_core::{Period, Shift, Unit};
use serde::{Deserialize, Serialize};

use super::own_days::join_as_of_own_days;
use super::{DateGrain, Library, Question, Refusal};
use crate::{Fragment, Model, Name, Operand, Role, TableKind, Value};

/// Composites can share operands, so their trees can be far larger than their definitions.
const MAX_NODES: usize = 400;

/// What a number for a week or a month is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The number is worked out from the detail of all its days.
    AllDays,
    /// The indicator has a window of its own, or is a snapshot, so the number is that of the last
    /// day.
    LastDay,
}

impl Library {
    /// An indicator in terms of aggregates alone, if it can be put so.
    pub(super) fn recipe(&self, name: &str) -> Option<Operand> {
        let recipe = self.expanded(name)?;
        let is_aggregate = |(leaf, _): &(&Operand, _)| matches!(leaf.value, Value::Aggregate(_));
        recipe.leaves(None).iter().all(is_aggregate).then_some(recipe)
    }

    /// A formula or a comparison, as it is worked out for a key that has no facts.
    pub(super) fn without_facts(&self, name: &str) -> Option<Operand> {
        let (mut leaves, never) = (self.expanded(name)?, Fragment::parse("1 = 0").ok()?);
        if matches!(leaves.value, Value::Aggregate(_)) {
            return None;
        }
        visit(&mut leaves, &mut |operand| {
            if let Value::Aggregate(aggregate) = &mut operand.value {
                aggregate.conditions = vec![never.clone()];
            }
        });
        Some(leaves)
    }

    /// An indicator in terms of aggregates, and of the results that another system works out.
    fn expanded(&self, name: &str) -> Option<Operand> {
        let value = self.expand(self.indicators.get(name)?.value.as_ref()?, &mut { MAX_NODES })?;
        Some(Operand { name: Name::own("result"), value })
    }

    fn expand(&self, value: &Value, allowance: &mut usize) -> Option<Value> {
        *allowance = allowance.checked_sub(1)?;
        match value {
            Value::Stored { is_external: true, .. } => Some(value.clone()),
            Value::Stored { task, .. } => {
                self.expand(self.indicators.get(task.short())?.value.as_ref()?, allowance)
            }
            Value::Formula { sql, operands } => {
                let operands = operands.iter().map(|Operand { name, value }| {
                    Some(Operand { name: name.clone(), value: self.expand(value, allowance)? })
                });
                Some(Value::Formula {
                    sql: sql.clone(),
                    operands: operands.collect::<Option<_>>()?,
                })
            }
            Value::Aggregate(_) | Value::Compare { .. } => Some(value.clone()),
        }
    }

    /// What an indicator can be read by: the dimensions that all of its models have.
    pub fn dimensions(&self, name: &str) -> Vec<Name> {
        let Some(mut recipe) = self.recipe(name) else {
            let table = self.indicators.get(name).and_then(|indicator| indicator.table.as_ref());
            return table.map_or_else(Vec::new, |table| table.by.clone());
        };
        // An operand's column would hide a dimension of the same name.
        let mut operands = Vec::new();
        visit(&mut recipe, &mut |operand| operands.push(operand.name.clone()));
        let models: Vec<&Model> = recipe
            .aggregates(None)
            .into_iter()
            .map(|(aggregate, _)| &self.models[&aggregate.model.name])
            .collect();
        let has = |model: &&Model, name: &Name| {
            model
                .field(name)
                .is_some_and(|field| matches!(field.role, Role::Dimension | Role::Time { .. }))
        };
        let names = models[0].fields.iter().map(|field| &field.name);
        names
            .filter(|name| !operands.contains(name) && models.iter().all(|model| has(model, name)))
            .cloned()
            .collect()
    }

    /// The time dimensions that an atomic indicator can count by.
    pub fn times(&self, name: &str) -> Vec<Name> {
        match self.indicators.get(name).map(|indicator| (&indicator.value, &indicator.table)) {
            Some((Some(Value::Aggregate(aggregate)), None)) => {
                let fields = self.models[&aggregate.model.name].fields.iter();
                fields
                    .filter(|field| field.time_format().is_some())
                    .map(|field| field.name.clone())
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The recipe for each bucket's last day. `None` if only the indicator's table can answer.
    pub(super) fn fitted(
        &self,
        name: &str,
        question: &Question,
    ) -> Result<Option<(Operand, Basis)>, Refusal> {
        let is_atomic = self.get(name)?.table.is_none();
        let Some(mut recipe) = self.recipe(name) else { return Ok(None) };
        if let (true, Value::Aggregate(aggregate)) = (is_atomic, &mut recipe.value) {
            aggregate.time = match (self.times(name).as_slice(), &question.time) {
                ([], _) => None,
                ([only], _) => Some(only.clone()),
                (times, Some(time)) if times.contains(time) => Some(time.clone()),
                (times, _) => {
                    let times = times.iter().map(Name::to_string).collect();
                    return Err(Refusal::WhichTime { indicator: name.into(), times });
                }
            };
            let has_days =
                aggregate.time.is_some() || aggregate.model.fact.kind != TableKind::Plain;
            aggregate.period = has_days.then_some(Period::Days(1));
        }
        let asked = [question.by.clone(), question.filtered()].concat();
        let (mut of_one_day, mut shifts) = (Vec::new(), Vec::new());
        let mut has_fact_dates = true;
        visit(&mut recipe, &mut |operand| match &mut operand.value {
            Value::Aggregate(aggregate) => {
                let named =
                    aggregate.of.iter().chain(&aggregate.conditions).flat_map(Fragment::heads);
                match self.models[&aggregate.model.name]
                    .narrowed(named.chain(&asked), aggregate.time.as_ref())
                {
                    Some(model) => aggregate.model = model,
                    None => has_fact_dates = false,
                }
                let is_daily = aggregate.period == Some(Period::Days(1))
                    && !aggregate.model.picks_snapshots(aggregate.time.as_ref());
                aggregate.period =
                    if is_daily { Some(question.grain.period()) } else { aggregate.period };
                of_one_day.push(is_daily);
            }
            Value::Compare { back, .. } => shifts.push(*back),
            _ => {}
        });
        if !has_fact_dates {
            return Err(Refusal::NoFactDate(name.into()));
        }
        let basis = basis(name, question.grain, &of_one_day, &shifts)?;
        if basis == Basis::AllDays && question.grain != DateGrain::Day {
            let (is_compared, mut joined) =
                (question.year_on_year || !shifts.is_empty(), Vec::new());
            visit(&mut recipe, &mut |operand| {
                if let Value::Aggregate(aggregate) = &mut operand.value {
                    joined.push(join_as_of_own_days(name, aggregate, is_compared));
                }
            });
            joined.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(Some((recipe, basis)))
    }
}

fn basis(
    name: &str,
    grain: DateGrain,
    of_one_day: &[bool],
    shifts: &[Shift],
) -> Result<Basis, Refusal> {
    let (indicator, is_mixed) = (name.to_owned(), of_one_day.contains(&false));
    match grain.unit() {
        _ if !of_one_day.contains(&true) => Ok(Basis::LastDay),
        None => Ok(if is_mixed { Basis::LastDay } else { Basis::AllDays }),
        Some(_) if is_mixed => Err(Refusal::MixedPeriods(indicator)),
        Some(unit) => match shifts.iter().find(|&&back| !is_even(back, unit)) {
            Some(&back) => Err(Refusal::UnevenShift { indicator, back, grain }),
            None => Ok(Basis::AllDays),
        },
    }
}

/// A year counts as 52 weeks, but a month is no number of them.
fn is_even(back: Shift, unit: Unit) -> bool {
    match (back, unit) {
        (Shift::Months(months), Unit::Week) => months % 12 == 0,
        _ => back.suits(Period::Complete(unit)),
    }
}

fn visit(operand: &mut Operand, each: &mut impl FnMut(&mut Operand)) {
    each(operand);
    match &mut operand.value {
        Value::Formula { operands, .. } => operands.iter_mut().for_each(|inner| visit(inner, each)),
        Value::Compare { of, .. } => visit(of, each),
        Value::Aggregate(_) | Value::Stored { .. } => {}
    }
}
