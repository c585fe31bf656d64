//! Values in PostgreSQL's text form.

use rota_message::Message;
use serde_json::Value;

use super::messages;
use crate::rows;

/// The types that are not strings in JSON. A numeric is one, so it stays exact.
#[derive(Clone, Copy)]
pub(crate) enum ValueKind {
    Boolean,
    Integer,
    Float,
    Binary,
    Text,
}

impl ValueKind {
    /// The OIDs of built-in types are fixed.
    pub fn of_oid(oid: u32) -> Self {
        match oid {
            16 => Self::Boolean,
            17 => Self::Binary,
            20 | 21 | 23 | 26 => Self::Integer,
            700 | 701 => Self::Float,
            _ => Self::Text,
        }
    }

    pub fn of_name(name: &str) -> Self {
        match name {
            "bool" => Self::Boolean,
            "bytea" => Self::Binary,
            "int2" | "int4" | "int8" | "oid" => Self::Integer,
            "float4" | "float8" => Self::Float,
            _ => Self::Text,
        }
    }

    pub fn read(self, text: &str) -> Result<Value, Message> {
        let value = match (self, text) {
            (Self::Boolean, "t" | "true") => Some(true.into()),
            (Self::Boolean, "f" | "false") => Some(false.into()),
            (Self::Boolean, _) => None,
            (Self::Integer, _) => text.parse::<i64>().ok().map(Value::from),
            (Self::Float, _) => text.parse().ok().map(rows::float),
            (Self::Binary, _) => (text.strip_prefix("\\x").and_then(|text| hex::decode(text).ok()))
                .map(|bytes| rows::binary(&bytes)),
            (Self::Text, _) => Some(text.into()),
        };
        value.ok_or_else(messages::postgres_value_mismatch)
    }
}
