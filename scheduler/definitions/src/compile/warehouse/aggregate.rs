//! Atomic indicators, and those derived from them.

use rota_core::Period;
use rota_warehouse::{
    Agg, Aggregate, Fragment, JoinKind, Model, Name, Reference, Role, TableKind, Value,
};

use super::indicators::{Declared, Reading};
use super::{Compiler, models, text};
use crate::compile::about::ABOUT_KEYS;
use crate::compile::params::Params;
use crate::read::{Field, Keys, Object, hint};
use crate::{Problem, Section};

const ATOMIC_KEYS: Keys =
    Keys::only(&[&["model", "agg", "of", "where", "per", "waive"], ABOUT_KEYS]);

#[derive(Clone)]
pub(super) struct Atomic {
    pub model: String,
    pub agg: Agg,
    pub of: Option<Fragment>,
    pub conditions: Vec<Fragment>,
    comment: String,
}

impl<'a> Compiler<'a> {
    pub(super) fn atomic(&self, field: &Field<'a>) -> Option<Atomic> {
        if let Some(key) = ["period", "by"].into_iter().find(|key| field.value.get(key).is_some()) {
            return field.refuse(format_args!(
                "an atomic indicator has no `{key}`: derive one from it, as in `{{atomic: gmv, period: 7d, by: [city]}}`"
            ));
        }
        let (object, params) = (field.object(&ATOMIC_KEYS)?, &self.settings.defaults.params);
        let agg: Option<Agg> = object.require("agg", "sum").and_then(|own| text::word(&own));
        let named = object.require("model", "sales")?;
        let name = self.refer(&named, &named.short_text()?, Section::Models)?;
        let declared = self.models.get(name)?.as_ref()?;
        let model = &declared.model;
        let conditions = self.conditions(&object, model, params);
        let written = match agg? {
            Agg::Count => object.get("of").filter(|own| own.value != "*"),
            _ => Some(object.require("of", "amount")?),
        };
        let of = match &written {
            Some(field) => {
                Some(text::fragment(field, params).filter(|of| knows(model, of, field))?)
            }
            None => None,
        };
        let is_per_fact =
            object.get("per").map_or(Some(false), |own| own.choice(&["fact"]).map(|_| true))?;
        if let Some((of, field)) = of
            .as_ref()
            .zip(written.as_ref())
            .filter(|_| matches!(agg, Some(Agg::Sum | Agg::Avg)) && !is_per_fact)
        {
            check_grain(declared, of, field, &mut self.cautions.borrow_mut())?;
        }
        let what = written.as_ref().and_then(|own| own.value.as_str()).unwrap_or("rows");
        let comment = text::comment(&object, format_args!("{} of {what}", agg?));
        Some(Atomic { model: name.to_owned(), agg: agg?, of, conditions: conditions?, comment })
    }

    pub(super) fn derived(&mut self, object: &Object<'a>, params: &Params) -> Option<Reading> {
        // It comes first, so that a broken model does not hide a problem with it.
        let period = object.get("period").map_or(Some(None), |field| {
            field.check(field.short_text()?.parse::<Period>()).map(Some)
        });
        let named = object.require("atomic", "gmv")?;
        let name = self.refer(&named, &named.short_text()?, Section::Indicators)?;
        let Declared::Atomic(atomic) = self.indicator(name)? else {
            return named.refuse(format_args!("`{name}` is not atomic, and results cannot be added up again: name one that has a `model`"));
        };
        let declared = self.models.get(atomic.model.as_str())?.as_ref()?;
        let model = &declared.model;
        let by = object.get("by").map_or(Some(Vec::new()), |field| {
            let by = text::columns(&field)?;
            let known: Vec<_> =
                field.items().zip(&by).map(|(item, name)| dimension(model, name, &item)).collect();
            known.into_iter().collect::<Option<()>>().map(|()| by)
        });
        let conditions = self.conditions(object, model, params);
        let period = period?;
        let (time, by) = (time(object, model, period)?, by?);
        let conditions = [atomic.conditions, conditions?].concat();
        let used = atomic.of.iter().chain(&conditions).flat_map(Fragment::heads).chain(&by);
        let Some(narrowed) = model.narrowed(used, time.as_ref()) else {
            return object.field.refuse(format_args!(
                "`{}` joins a table as of each fact's date, and has several time dimensions, of which this \
                 indicator's is none that can serve: give the model a `fact_date`, such as `fact_date: {}`",
                model.name,
                model.times().find(|own| model.can_date_facts(own)).map_or("ds", |own| own.name.as_str())
            ));
        };
        let aggregate =
            Aggregate { model: narrowed, agg: atomic.agg, of: atomic.of, conditions, period, time };
        let value = Value::Aggregate(Box::new(aggregate));
        Some(Reading {
            by: by.iter().map(|name| declared.columns[name].clone()).collect(),
            comment: period
                .map_or(atomic.comment.clone(), |period| format!("{}, {period}", atomic.comment)),
            value: Some(value.clone()),
            formula: None,
            computed: Ok(value),
            restates: model.has_row_updates(),
            source: declared.source.clone(),
        })
    }

    fn conditions(&self, object: &Object, model: &Model, params: &Params) -> Option<Vec<Fragment>> {
        let Some(field) = object.get("where") else { return Some(Vec::new()) };
        let all = text::conditions(&field, params)
            .filter(|all| all.iter().all(|own| knows(model, own, &field)))?;
        let is_optional = |alias: &Name| {
            model.joins.iter().any(|join| join.alias == *alias && join.kind == JoinKind::Left)
        };
        let named = all.iter().filter(|own| own.excludes_nulls_unsaid()).flat_map(Fragment::heads);
        let optional = named
            .filter_map(|name| model.field(name))
            .find(|own| own.sql.is_reference() && own.sql.heads().all(is_optional));
        if let Some(name) = optional.map(|own| &own.name) {
            let message = format!(
                "`{name}` is NULL for a fact that its left join finds no row for, and this condition then drops the fact. \
                 To keep it, write `(... OR {name} IS NULL)`. To drop it, add `AND {name} IS NOT NULL`"
            );
            let says_so = |own: &Fragment| own.minds_nulls() && own.heads().any(|it| it == name);
            self.cautions
                .borrow_mut()
                .extend((!all.iter().any(says_so)).then(|| Problem::new(field.path(), message)));
        }
        Some(all)
    }
}

/// A joined table's value would be added once for each of its facts, as an order's freight for each line.
fn check_grain(
    declared: &models::Declared,
    of: &Fragment,
    field: &Field,
    cautions: &mut Vec<Problem>,
) -> Option<()> {
    let (model, single) = (&declared.model, declared.model.one_to_one());
    let fields = |references: Vec<&Reference>| {
        references.iter().filter_map(|own| model.field(&own.0[0])).collect::<Vec<_>>()
    };
    let (all, valued) = (fields(of.references().collect()), fields(of.valued()));
    let mut tables: Vec<&Name> =
        valued.iter().flat_map(|own| own.sql.valued()).map(|own| &own.0[0]).collect();
    if tables.is_empty() {
        tables.extend(all.iter().flat_map(|own| own.sql.heads()));
    }
    let is_meant = all.iter().any(|own| declared.per_fact.contains(&own.name));
    let repeated = tables.iter().find(|alias| !is_meant && !single.contains(*alias));
    let Some((_, table)) = repeated.and_then(|&alias| model.tables().find(|own| own.0 == alias))
    else {
        return Some(());
    };
    if tables.iter().any(|alias| single.contains(alias)) {
        // A price less a unit cost is right, and a line's amount plus its order's freight is not.
        let is_added = !of.multiplies() && !valued.iter().any(|field| field.sql.multiplies());
        let message = format!(
            "this takes a value of the joined table {} once for every fact, so an order's freight would count once for each line. \
         If that is meant, add `per: fact`. Otherwise sum that table as the fact of a model of its own",
            table.name
        );
        cautions.extend(is_added.then(|| Problem::new(field.path(), message)));
        return Some(());
    }
    field.refuse(format_args!(
"this comes only from the joined table {}, so each of its rows would count once for every fact that it is joined to. \
         Make that table the fact of a model of its own, or if once for each fact is meant, add `per: fact`. \
         If it has at most one fact for each row, join it by the fact's whole `key`",
        table.name
    ))
}

fn names(model: &Model, is_wanted: impl Fn(Role) -> bool) -> Vec<&str> {
    model.fields.iter().filter(|own| is_wanted(own.role)).map(|own| own.name.as_str()).collect()
}

/// Reports a name that is not one of the model's fields.
fn knows(model: &Model, fragment: &Fragment, field: &Field) -> bool {
    let known = names(model, |role| role != Role::Key);
    let unknown = fragment.references().find(|own| !known.contains(&own.0[0].as_str()));
    if let Some(reference) = unknown {
        let name = reference.0.iter().map(Name::as_str).collect::<Vec<_>>().join(".");
        field.report(format_args!(
            "the model `{}` has no dimension or measure `{name}`: {}. Text goes in 'single quotes'",
            model.name,
            hint(&name, &known).trim_end_matches('?')
        ));
    }
    unknown.is_none()
}

fn dimension(model: &Model, name: &Name, field: &Field) -> Option<()> {
    let known = names(model, |role| matches!(role, Role::Dimension | Role::Time { .. }));
    match model.field(name) {
        _ if known.contains(&name.as_str()) => Some(()),
        Some(_) => field.refuse(format_args!(
            "`{name}` is a measure: to group by it, declare it under `dimensions` with another name"
        )),
        None if known.is_empty() => field.refuse(format_args!(
            "the model `{}` has no dimensions: declare `{name}` there",
            model.name
        )),
        None => field.refuse(format_args!(
            "the model `{}` has no dimension `{name}`: {}",
            model.name,
            hint(name.as_str(), &known)
        )),
    }
}

/// The time dimension that the period filters, if it needs one.
fn time(object: &Object, model: &Model, period: Option<Period>) -> Option<Option<Name>> {
    let (known, fact) = (names(model, |role| matches!(role, Role::Time { .. })), &model.fact);
    // A plain fact is read up to the business date, with a period or without.
    let has_days = period.is_some() || (fact.kind == TableKind::Plain && !known.is_empty());
    let Some(written) = has_days.then(|| object.get("period").unwrap_or(object.field.clone()))
    else {
        return object.get("time").map_or(Some(None), |own| {
            own.refuse("without a `period` nothing is filtered by time: add one, or remove this")
        });
    };
    let period = period.unwrap_or(Period::AllTime);
    let time = match (object.get("time"), known.as_slice()) {
        (Some(field), []) => {
            return field.refuse(format_args!(
                "the model `{}` has no time dimension: declare one under `time`",
                model.name
            ));
        }
        (Some(field), _) => match text::column(&field)? {
            name if known.contains(&name.as_str()) => Some(name),
            name => {
                return field.refuse(format_args!(
                    "the model has no time dimension `{name}`: {}",
                    hint(name.as_str(), &known)
                ));
            }
        },
        (None, []) if !fact.is_incremental() && !fact.has_snapshots() => {
            return written.refuse(format_args!(
                "the model `{}` has no time dimension for a period: declare one under `time`",
                model.name
            ));
        }
        (None, []) => None,
        (None, [_]) => {
            model.fields.iter().find(|own| own.time_format().is_some()).map(|own| own.name.clone())
        }
        (None, _) => {
            return written.refuse(format_args!(
                "the model has several time dimensions: add `time`, with one of {}",
                known.join(", ")
            ));
        }
    };
    if model.picks_snapshots(time.as_ref()) && period != Period::Days(1) {
        return written.refuse(format_args!(
            "each day of the {} table {} is a snapshot of everything, so `{period}` would count a row once for each: \
             use `1d` or no period, a time dimension such as the day of creation, or an incremental fact",
            fact.kind, fact.name
        ));
    }
    Some(time)
}
