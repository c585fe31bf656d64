//! The table that a build writes: its name, its columns and how the engine keeps it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DayColumn, DayFormat, Name, TableName};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: TableName,
    pub comment: String,
    /// The partition column is not among these.
    pub columns: Vec<Column>,
    pub properties: Properties,
}

impl Target {
    pub fn usual_partition() -> DayColumn {
        DayColumn { column: Name::folded("ds"), format: DayFormat::COMPACT }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: Name,
    /// The name as it was declared, for showing.
    pub label: String,
    pub comment: String,
}

/// How a table is kept. Each engine takes those that it has, when it creates the table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Properties {
    pub format: Option<FileFormat>,
    /// Numbers, booleans and text, passed on as they are.
    pub extra: BTreeMap<String, serde_json::Value>,
    pub distribution_key: Vec<Name>,
    pub clustering_key: Vec<Name>,
    pub bitmap_columns: Vec<Name>,
    pub event_time_column: Vec<Name>,
    pub orientation: Option<String>,
    pub table_group: Option<String>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FileFormat {
    Orc,
    Parquet,
    Avro,
    Hudi,
}
