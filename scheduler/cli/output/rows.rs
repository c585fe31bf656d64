//! The rows of a query, as a table, JSON or CSV.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Format, Table, print_json};

pub fn print(columns: &[String], rows: &[Vec<Value>], format: Format) -> Result<()> {
    match format {
        Format::Json => {
            let keys = &distinct_keys(columns);
            print_json(&rows.iter().map(|values| Row { keys, values }).collect::<Vec<_>>())
        }
        Format::Text if columns.is_empty() => Ok(()),
        Format::Text => {
            super::print(Table::new(columns, rows.iter().map(|row| row.iter().map(cell))))
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An object would keep only one of two columns named `id`, so the second becomes `id_2`.
fn distinct_keys(columns: &[String]) -> Vec<String> {
    let (named, mut used) = (columns.iter().collect::<HashSet<_>>(), HashSet::new());
    let key = |column: &String| {
        let (mut key, mut number) = (column.clone(), 1);
        while number > 1 && named.contains(&key) || !used.insert(key.clone()) {
            number += 1;
            key = format!("{column}_{number}");
        }
        key
    };
    columns.iter().map(key).collect()
}

/// This serializes a row as an object that keeps the order of the columns.
struct Row<'a> {
    keys: &'a [String],
    values: &'a [Value],
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.keys.iter().zip(self.values))
    }
}
