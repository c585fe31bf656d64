//! `models`.

use std::collections::{BTreeMap, BTreeSet};

use rota_core::SourceName;
use rota_warehouse::{AsOf, Column, Content, DayColumn, Model, Name, TableKind};

use super::fields::{per_fact, read_fields};
use super::generated::{BUILT_KEYS, Generated};
use super::joins::{self, Aliases};
use super::{Compiler, KEEPING_KEYS, text};
use crate::Section;
use crate::compile::about::{ABOUT_KEYS, About};
use crate::compile::run_settings::RUN_KEYS;
use crate::read::{Field, Keys, Object};

const KEYS: Keys = Keys::only(&[
    &["fact", "joins", "time", "dimensions", "measures", "store", "fact_date"],
    BUILT_KEYS,
    KEEPING_KEYS,
    RUN_KEYS,
    ABOUT_KEYS,
]);
const LOGICAL_RUN_KEYS: [&str; 4] = ["source", "depends_on", "params", "waive"];

#[derive(Clone)]
pub(super) struct Declared {
    pub model: Model,
    /// Each field as a column of a result table.
    pub columns: BTreeMap<Name, Column>,
    /// Its own, which its indicators take unless they name one.
    pub source: Option<SourceName>,
    /// The measures that count once for each fact, whichever table they are of.
    pub per_fact: BTreeSet<Name>,
}

impl<'a> Compiler<'a> {
    pub(super) fn model(&mut self, name: &'a str, field: &Field<'a>) -> Option<Declared> {
        let object = field.object(&KEYS)?;
        About::read(&object);
        let run = self.run_settings(&object);
        let store =
            object.get("store").map_or(Some("logical"), |own| own.choice(&["logical", "table"]));
        let (fact_key, fact) = self.declared_table(&object.require("fact", "order_line")?)?;
        let fact_alias = Name::folded(fact_key);
        let entries = joins::entries(object.get("joins"), &fact_alias)?;
        let names = [fact_alias.clone()].into_iter().chain(entries.iter().map(|own| own.0.clone()));
        let aliases = Aliases { names: names.collect(), params: &run.params };
        let joins = self.joins(&entries, &aliases);
        let name_in_sql = text::new_column(name, field)?;
        let mut model = Model {
            name: name_in_sql,
            fact_alias,
            fact,
            joins: Vec::new(),
            fields: Vec::new(),
            fact_date: None,
            follows_time: false,
            is_plain_by_day: false,
            stored: None,
        };
        let columns = read_fields(&object, &aliases, &mut model)?;
        model.joins = joins?;
        keep_by_day(&mut model);
        find_fact_date(&mut model, &object, &entries)?;
        let per_fact = per_fact(&object);
        model.keep_keys();
        let source = object.get("source").and(run.source.get());

        if store? == "logical" {
            check_logical(&object, &model)?;
            model.fact.producers.extend(self.producers(object.get("depends_on"), &run.params)?);
            return Some(Declared { model, columns, source, per_fact });
        }
        model.drop_unused_joins(|_| true);
        model.keep_for_readers();
        check_stored(&object, &model, &entries)?;
        let own = |name: &Name, comment: &str| Column {
            name: name.clone(),
            label: name.to_string(),
            comment: comment.into(),
        };
        let stored = model.fields.iter().filter(|field| field.name != model.partition().column);
        let stored = stored.map(|field| {
            columns
                .get(&field.name)
                .cloned()
                .unwrap_or_else(|| own(&field.name, "A key, kept by Rota"))
        });
        let has_fact = model
            .right_join()
            .map(|_| own(&Model::has_fact_column(), "1 for a fact, 0 for a member's own row"));
        let generated = Generated {
            section: Section::Models,
            name,
            comment: format!("The model {name}"),
            columns: stored.chain(has_fact).collect(),
            content: Content::Model(Box::new(model.clone())),
            restates: model.has_row_updates(),
        };
        let stored = self.generate(generated, &object, &run)?;
        model.stored = model.is_readable_as_stored().then_some(stored);
        Some(Declared { model, columns, source, per_fact })
    }
}

fn only_time(model: &Model) -> Option<&rota_warehouse::Field> {
    let mut times = model.times();
    times.next().filter(|_| times.next().is_none())
}

/// A plain fact with row updates is stored by its time dimension, so that an edit touches one
/// day, and not a copy of the whole for each.
fn keep_by_day(model: &mut Model) {
    let partition = only_time(model).and_then(|time| {
        let column = time.sql.references().next()?.0.get(1)?.clone();
        time.sql
            .is_column(&model.fact_alias, &column)
            .then_some(DayColumn { column, format: time.time_format()? })
    });
    if let (TableKind::Plain, Some(_), Some(partition)) =
        (&model.fact.kind, &model.fact.changed_at, partition)
    {
        model.fact.kind = TableKind::Incremental { partition, late: None };
        model.is_plain_by_day = true;
    }
}

fn written_join<'f, 'a>(entries: &'f [(Name, Field<'a>)], alias: &Name) -> Option<&'f Field<'a>> {
    entries.iter().find(|own| own.0 == *alias).map(|own| &own.1)
}

/// Settles which date a join `as_of: fact_date` follows, or leaves that to each indicator.
fn find_fact_date(model: &mut Model, object: &Object, entries: &[(Name, Field)]) -> Option<()> {
    let Some(first) = model.joins.iter().find(|join| join.as_of == AsOf::FactDate) else {
        return object.get("fact_date").map_or(Some(()), |own| {
            own.refuse("no join is `as_of: fact_date`, so this has no effect: remove it")
        });
    };
    let partition = model.fact.partition().map(|own| &own.column);
    let time = match object.get("fact_date") {
        Some(field) => {
            let name = text::column(&field)?;
            let times = || model.times().filter(|time| model.can_date_facts(time));
            match times().find(|time| time.name == name) {
                _ if model.fact.has_snapshots() => {
                    return field
                        .refuse("a fact in a snapshot has that snapshot's date: remove this");
                }
                None if partition != Some(&name) => {
                    let known = text::listed(times().map(|time| &time.name).chain(partition));
                    return field.refuse(format_args!("a fact's date is a time dimension that no such join gives, or the fact's partition: name one of [{known}]"));
                }
                time => time,
            }
        }
        None if model.fact.has_snapshots() => None,
        None if model.times().count() > 1 => {
            model.follows_time = true;
            return Some(());
        }
        None => only_time(model).filter(|time| model.can_date_facts(time)),
    };
    if time.is_none() && model.fact.kind == TableKind::Plain {
        return written_join(entries, &first.alias)?.refuse(
            "`as_of: fact_date` needs to know a fact's date: give the model a `time`, \
             which does not come from this join, or make the fact `incremental`",
        );
    }
    model.fact_date = time.filter(|time| !model.is_partition(time)).map(|time| time.name.clone());
    Some(())
}

fn check_logical(object: &Object, model: &Model) -> Option<()> {
    let of_tasks = [RUN_KEYS, KEEPING_KEYS, BUILT_KEYS]
        .concat()
        .into_iter()
        .filter(|key| !LOGICAL_RUN_KEYS.contains(key));
    for field in of_tasks.filter_map(|key| object.get(key)) {
        field.report("a logical model has no task and no table, so this has no effect: remove it, or set `store: table`");
    }
    match model.tables().find(|(_, table)| table.changed_at.is_some()) {
        Some((_, table)) => object.field.refuse(format_args!(
            "old rows of {} get edited (`changed_at`), and only a stored model can tell which days they were in: set `store: table`",
            table.name
        )),
        None => Some(()),
    }
}

fn check_stored(object: &Object, model: &Model, entries: &[(Name, Field)]) -> Option<()> {
    if model.follows_time {
        return object.field.refuse(format_args!(
            "its days are stored before any indicator says which time dimension `as_of: fact_date` follows: \
             add `fact_date`, with one of {}",
            text::listed(model.times().map(|time| &time.name))
        ));
    }
    let unstorable = |join: &&rota_warehouse::Join| {
        model.fact.is_incremental()
            && join.table.has_snapshots()
            && join.as_of == AsOf::BusinessDate
    };
    for join in model.joins.iter().filter(unstorable) {
        written_join(entries, &join.alias)?.report(format_args!(
            "a day that is stored once cannot follow later changes to {}, so `as_of: business_date` \
             would give other numbers than a logical model: set `as_of: fact_date` or `as_of: latest`",
            join.table.name
        ));
    }
    let partition = model.partition();
    let is_the_same = |field: &&rota_warehouse::Field| {
        model.is_partition(field) && model.fact.partition() == Some(&partition)
    };
    match model.field(&partition.column).filter(|field| !is_the_same(field)) {
        Some(field) => object.field.refuse(format_args!(
            "`{}` names the stored table's partition: rename that field",
            field.name
        )),
        None => Some(()),
    }
}
