//! `reads` and `writes`: the tables that a task's SQL does not show.

use rota_core::analysis::Declared;
use rota_warehouse::TableName;

use super::messages::tasks as messages;
use super::params::Params;
use super::text;
use crate::keys::task::{READS, WRITES};
use crate::limits::MAX_DECLARED_TABLES;
use crate::read::{Field, Object};

pub(super) fn declared(task: &Object, params: &Params) -> Declared {
    let list = |key| task.get(key).and_then(|field| names(&field, params)).unwrap_or_default();
    Declared { reads: list(READS), writes: list(WRITES) }
}

fn names(field: &Field, params: &Params) -> Option<Vec<String>> {
    if field.value.as_array().is_some_and(|names| names.len() > MAX_DECLARED_TABLES) {
        return field.refuse(messages::task_too_many_tables(MAX_DECLARED_TABLES));
    }
    field.list(|item| {
        let name = text::short(item, params)?;
        item.check(name.parse::<TableName>()).map(|name| name.to_string().to_lowercase())
    })
}
