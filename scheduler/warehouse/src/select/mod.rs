//! The queries: a model's rows, an indicator's values, a zipper's history, and the guards.

mod changes;
mod each;
mod filter;
mod formats;
mod guards;
mod history;
mod model;
mod query;
mod scan;
mod sheet;
mod values;

pub(crate) use changes::{Changes, Edited};
pub(crate) use each::Each;
pub use filter::Filter;
pub(crate) use guards::{Guard, Guards, Verdict};
pub(crate) use history::Replay;
pub(crate) use model::{Cut, ModelRows, Reading};
pub(crate) use query::{Select, With, indented};
pub(crate) use values::{Over, Values};

use self::scan::{Scan, When};
use crate::dialect::Dialect;
use crate::{Build, Days, Engine, Name, Table};

/// The rows that a table has for one day, by its declaration alone.
pub(crate) fn table_rows(table: &Table, day: chrono::NaiveDate, sql: &dyn Dialect) -> Select {
    let scan = Scan { table, when: When::Days(Days::one(day)), alias: None, sql };
    Select::new(vec![("1".into(), Name::own("row"))], scan.from()).filter(scan.conditions())
}

/// Reads a built table: the partition, if it has one, and then each of its columns.
pub fn results(build: &Build, days: Days, engine: Engine) -> String {
    let sql = engine.dialect();
    let partition = build.partition();
    let names = build.target.columns.iter().map(|column| &column.name).filter(|own| !own.is_own());
    let names = partition.iter().map(|own| &own.column).chain(names);
    let conditions =
        partition.iter().flat_map(|own| own.format.within(&sql.name(&own.column), days, sql));
    let select = Select::of(names, sql.table(&build.target.name), sql).filter(conditions);
    let key = build.key();
    let order = partition.iter().map(|own| &own.column).chain(&key);
    format!("{}\nORDER BY {}", select.sql(sql), sql.list(order))
}
