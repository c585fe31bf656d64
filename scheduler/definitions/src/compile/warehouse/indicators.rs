//! `indicators` and `summaries`: which kind each is, and its result table.

use rota_core::{SourceName, TaskName};
use rota_warehouse::{Column, Content, Name, Operand, TableName, Target, Value};

use super::aggregate::Atomic;
use super::composite::{Unfolded, on_all_keys};
use super::generated::{BUILT_KEYS, Generated};
use super::{Compiler, KEEPING_KEYS, text};
use crate::Section;
use crate::compile::about::ABOUT_KEYS;
use crate::compile::run_settings::{RUN_KEYS, RunSettings, Setting};
use crate::limits::MAX_COMPOSITE_DEPTH;
use crate::read::{Field, Keys, Object};

macro_rules! built_keys {
    ($($key:literal),*) => {
        Keys::only(&[&[$($key,)* "external"], BUILT_KEYS, KEEPING_KEYS, RUN_KEYS, ABOUT_KEYS])
    };
}

const DERIVED_KEYS: Keys = built_keys!("atomic", "period", "by", "where", "time");
const FORMULA_KEYS: Keys = built_keys!("expr");
const COMPARE_KEYS: Keys = built_keys!("compare", "back", "as");
const EXTERNAL_KEYS: Keys = built_keys!("by");
const SUMMARY_KEYS: Keys = built_keys!("indicators");

#[derive(Clone)]
pub(super) enum Declared {
    Atomic(Atomic),
    Table(Box<Results>),
}

/// A derived or composite indicator.
#[derive(Clone)]
pub(super) struct Results {
    pub by: Vec<Column>,
    pub column: Column,
    /// As read from its result table.
    pub stored: Operand,
    /// As worked out from its models, or why it cannot be.
    pub computed: Result<Operand, String>,
    /// For a formula that Rota works out.
    pub formula: Option<Unfolded>,
    pub restates: bool,
    pub source: Option<SourceName>,
}

/// What one kind of indicator says about its result.
pub(super) struct Reading {
    pub by: Vec<Column>,
    pub comment: String,
    /// `None` for one that only another system knows how to work out.
    pub value: Option<Value>,
    pub computed: Result<Value, String>,
    pub formula: Option<Unfolded>,
    pub restates: bool,
    /// The source of what it reads, if that names its own.
    pub source: Option<SourceName>,
}

impl<'a> Compiler<'a> {
    pub(super) fn indicator(&mut self, name: &'a str) -> Option<Declared> {
        if let Some(known) = self.indicators.get(name) {
            return known.clone();
        }
        let field = Field::new(&["indicators", name], &self.bundle.indicators[name], self.problems);
        if let Some(start) = self.reading.iter().position(|own| *own == name) {
            let ring = self.reading[start..].join(" -> ");
            return field.refuse(format_args!("these indicators rest on each other in a circle: {ring} -> {name}. Change one of them"));
        } else if self.reading.len() > MAX_COMPOSITE_DEPTH {
            return field.refuse(format_args!("composites rest on at most {MAX_COMPOSITE_DEPTH} levels of others: write one formula"));
        }
        self.reading.push(name);
        let declared = self.read_indicator(name, &field);
        self.reading.pop();
        self.indicators.insert(name, declared.clone());
        declared
    }

    fn read_indicator(&mut self, name: &'a str, field: &Field<'a>) -> Option<Declared> {
        let kinds = ["model", "atomic", "expr", "compare"].into_iter();
        let kinds: Vec<&str> = kinds.filter(|key| field.value.get(key).is_some()).collect();
        let keys = match kinds[..] {
            ["model"] => return self.atomic(field).map(Declared::Atomic),
            ["atomic"] => &DERIVED_KEYS,
            ["expr"] => &FORMULA_KEYS,
            ["compare"] => &COMPARE_KEYS,
            [] if field.value.get("external").is_some() => &EXTERNAL_KEYS,
            _ => return field.refuse("an indicator has exactly one of `model` (atomic), `atomic` (derived), `expr` and `compare`"),
        };
        let object = field.object(keys)?;
        let mut run = self.run_settings(&object);
        let reading = match kinds[..] {
            ["atomic"] => self.derived(&object, &run.params),
            ["expr"] => self.formula(&object, &run.params),
            ["compare"] => self.compare(&object),
            _ => unexplained(&object),
        }?;
        let own = text::new_column(name, field)?;
        let column = Column {
            name: own.clone(),
            label: name.to_owned(),
            comment: text::comment(&object, &reading.comment),
        };
        let is_external = object.get("external").and_then(|own| own.boolean()) == Some(true);
        let values =
            reading.value.iter().map(|value| Operand { name: own.clone(), value: value.clone() });
        let generated = generated(
            Section::Indicators,
            name,
            &reading.by,
            vec![column.clone()],
            values.collect(),
            reading.restates,
        );
        let (task, table) = self.generate_results(generated, &object, &mut run, &reading.source)?;
        // A formula is worked out again instead.
        let is_zero_if_missing = reading.value.is_some_and(|value| match value {
            Value::Formula { .. } => false,
            Value::Compare { .. } if is_external => false,
            _ => value.is_zero_if_missing(),
        });
        let computed = match is_external {
            true => Err(format!("another system works out `{name}`")),
            false => reading.computed.map(|value| Operand { name: own.clone(), value }),
        };
        Some(Declared::Table(Box::new(Results {
            by: reading.by,
            column,
            stored: Operand {
                name: own,
                value: Value::Stored {
                    task,
                    table,
                    is_external,
                    is_zero_if_missing,
                    formula: None,
                },
            },
            computed,
            formula: reading.formula.filter(|_| !is_external),
            restates: reading.restates && !is_external,
            source: object.get("source").and(run.source.get()).or(reading.source),
        })))
    }

    pub(super) fn summary(&mut self, name: &'a str, field: &Field<'a>) -> Option<()> {
        let object = field.object(&SUMMARY_KEYS)?;
        let mut run = self.run_settings(&object);
        let list = object.require("indicators", "[gmv_7d, buyers_7d]")?;
        let items: Vec<_> =
            list.items().map(|item| Some((item.short_text()?.into_owned(), item))).collect();
        let operands = self.operands(&list, items.into_iter().collect::<Option<_>>()?)?;
        let columns = operands.iter().map(|own| own.column.clone()).collect();
        let values = on_all_keys(&operands, &list)?;
        let restates = operands.iter().any(|own| own.restates);
        let generated =
            generated(Section::Summaries, name, &operands[0].by, columns, values, restates);
        self.generate_results(generated, &object, &mut run, &operands[0].source).map(drop)
    }

    fn generate_results(
        &mut self,
        generated: Generated,
        object: &Object<'a>,
        run: &mut RunSettings<'a>,
        source: &Option<SourceName>,
    ) -> Option<(TaskName, TableName)> {
        let mut names: Vec<Name> = vec![Target::usual_partition().column];
        for column in &generated.columns {
            if names.contains(&column.name) {
                return object.field.refuse(format_args!(
                    "its table would have two columns named `{}`, among its dimensions, its values and the partition `ds`: rename one",
                    column.name
                ));
            }
            names.push(column.name.clone());
        }
        if let (None, Some(source)) = (object.written("source"), source) {
            run.source = Setting::Set(source.clone());
        }
        self.generate(generated, object, run)
    }
}

fn generated<'a>(
    section: Section,
    name: &'a str,
    by: &[Column],
    columns: Vec<Column>,
    values: Vec<Operand>,
    restates: bool,
) -> Generated<'a> {
    let labels = |columns: &[Column]| text::listed(columns.iter().map(|column| &column.label));
    Generated {
        section,
        name,
        comment: if by.is_empty() {
            labels(&columns)
        } else {
            format!("{} by {}", labels(&columns), labels(by))
        },
        columns: [by, &columns].concat(),
        content: Content::Values {
            by: by.iter().map(|column| column.name.clone()).collect(),
            values,
        },
        restates,
    }
}

/// An external indicator with only its dimensions.
fn unexplained(object: &Object) -> Option<Reading> {
    let external = object.require("external", "true")?;
    if !external.boolean()? {
        return external
            .refuse("Rota would not know how to work this out: add `atomic`, `expr` or `compare`");
    }
    let by = object.get("by").map_or(Some(Vec::new()), |own| text::columns(&own))?;
    let column = |name: Name| Column { label: name.to_string(), comment: name.to_string(), name };
    Some(Reading {
        by: by.into_iter().map(column).collect(),
        comment: "Worked out by another system".into(),
        value: None,
        formula: None,
        computed: Err(String::new()),
        restates: false,
        source: None,
    })
}
