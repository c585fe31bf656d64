//! A project's indicators as a reader sees them: what each means, and what it is made of.

use std::collections::{BTreeMap, BTreeSet};

use chrono_tz::Tz;
use rota_core::{Period, Shift, TaskName};
use rota_message::Message;
use rota_warehouse::explore::Library;
use rota_warehouse::{Agg, Column, Comparison, Name, TableName};

use crate::Section;

/// A definition's section and its name.
pub type PartId = (Section, String);

#[derive(Debug, Clone)]
pub struct Catalog {
    pub zone: Tz,
    pub library: Library,
    /// This holds every table, model, indicator and summary.
    pub parts: BTreeMap<PartId, Part>,
}

#[derive(Debug, Clone, Default)]
pub struct Part {
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    /// The definitions that it names.
    pub uses: BTreeSet<PartId>,
    /// The table that it declares or builds.
    pub table: Option<TableName>,
    /// The task that it becomes.
    pub task: Option<TaskName>,
    /// The tasks that load a table, or a logical model's fact.
    pub loaders: Vec<TaskName>,
    /// Only an indicator or a summary has one.
    pub meaning: Option<Meaning>,
    /// The dimensions of its result table.
    pub by: Vec<String>,
    /// Only a model has fields.
    pub fields: BTreeMap<Name, Column>,
}

/// What an indicator computes. Its expressions are kept as they were written.
#[derive(Debug, Clone, PartialEq)]
pub enum Meaning {
    Atomic(Measure),
    Derived {
        measure: Measure,
        period: Option<Period>,
        time: Option<String>,
    },
    Formula(String),
    Comparison {
        of: String,
        back: Shift,
        form: Comparison,
    },
    External,
    Summary(Vec<String>),
    /// It no longer compiles, for this reason.
    Broken(Message),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Measure {
    pub model: String,
    pub agg: Agg,
    pub of: Option<String>,
    pub conditions: Vec<String>,
}
