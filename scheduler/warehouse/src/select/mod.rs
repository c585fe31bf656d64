//! The queries: a model's rows, an indicator's values, a zipper's history, and the guards.

mod date_table;
mod edits;
mod filter;
mod formats;
mod formula;
mod guards;
mod history;
pub(crate) mod messages;
mod model;
mod query;
mod scan;
mod scope;
mod sums;
mod values;

pub(crate) use self::scope::{ReadMode, RowScope};
pub(crate) use date_table::DateTable;
pub(crate) use edits::{EditQueries, EditedTable};
pub use filter::Filter;
pub(crate) use guards::{FailureRule, Guard, Guards};
pub(crate) use history::Replay;
pub(crate) use model::ModelRows;
pub(crate) use query::{Select, With, indented};
pub(crate) use sums::{rounded_sum, sums_to_check};
pub(crate) use values::{ManyDates, Values, applied};

use self::scan::{Scan, When};
use crate::dialect::Dialect;
use crate::{Answer, Build, Days, Engine, Name, Table, TableName};

/// The rows that a table has for one day, by its declaration alone.
pub(crate) fn table_rows(table: &Table, day: chrono::NaiveDate, sql: &dyn Dialect) -> Select {
    let scan = Scan { table, when: When::Days(Days::one(day)), alias: None, sql };
    Select::new(vec![("1".into(), Name::own("row"))], scan.from()).filter(scan.conditions())
}

/// Asks which columns a built table has. It gets a new one only in its task's next run.
pub fn columns_of(table: &TableName, engine: Engine) -> String {
    every_column(table, engine.dialect())
}

pub(crate) fn every_column(table: &TableName, sql: &dyn Dialect) -> String {
    format!("SELECT * FROM {} WHERE 1 = 0", sql.table(table))
}

/// Reads a built table: the partition, if it has one, and then each of its columns.
/// `found` is the answer to [`columns_of`].
pub fn results(build: &Build, found: &Answer, days: Days, engine: Engine) -> String {
    let (sql, table) = (engine.dialect(), &build.target.name);
    let partition = build.partition();
    let names =
        build.target.columns.iter().map(|column| &column.name).filter(|name| !name.is_own());
    let names = partition.iter().map(|partition| &partition.column).chain(names);
    let conditions = partition
        .iter()
        .flat_map(|partition| partition.format.within(&sql.name(&partition.column), days, sql));
    let select = Select::of_table(names, table, found, sql).filter(conditions);
    let key = build.key();
    // Trino groups by a map, but does not sort by one.
    let sorts = |name: &&Name| {
        found.type_of(table, name).is_some_and(|type_name| !type_name.contains("map("))
    };
    let order = partition.iter().map(|partition| &partition.column).chain(key.iter().filter(sorts));
    format!("{}\nORDER BY {}", select.sql(sql), sql.list(order))
}
