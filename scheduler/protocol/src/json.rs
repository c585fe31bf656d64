//! This module serializes values as JSON for storage.

use serde::Serialize;

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored formats have only text as keys")
}
