//! A task's checks: queries that must return no rows.

use rota_core::check_name;

use super::messages::tasks as messages;
use super::params::Params;
use super::script::read_script;
use crate::limits::MAX_CHECKS;
use crate::read::Field;
use crate::{Check, keys};

/// A task's own checks join those of `defaults` by name, and an empty one removes its namesake.
pub(super) fn merged(
    defaults: Option<Field>,
    written: Option<Field>,
    params: &Params,
) -> Vec<Check> {
    let Some(written) = written else { return Vec::new() };
    let mut checks = read(&written, params);
    if let Some(defaults) = defaults.filter(|defaults| !std::ptr::eq(defaults.value, written.value))
    {
        checks.extend(
            read(&defaults, params)
                .into_iter()
                .filter(|check| written.value.get(&check.name).is_none()),
        );
    }
    checks.sort_by(|a, b| a.name.cmp(&b.name));
    checks
}

/// The checks of `defaults` are read again for each task, with that task's parameters.
fn read(field: &Field, params: &Params) -> Vec<Check> {
    if field.value.as_object().is_some_and(|map| map.len() > MAX_CHECKS) {
        field.report(messages::task_too_many_checks(MAX_CHECKS));
        return Vec::new();
    }
    let entries = field.entries().into_iter().flatten().filter(|(_, field)| !field.value.is_null());
    entries.filter_map(|(name, field)| read_one(name, &field, params)).collect()
}

fn read_one(name: &str, field: &Field, params: &Params) -> Option<Check> {
    field.check(check_name(name))?;
    if field.value.is_string() {
        return field.expected(messages::wanted_check_keys());
    }
    let object = field.object_of(keys::check::KEYS)?;
    let warn = object.get(keys::check::WARN).map_or(Some(false), |warn| warn.boolean());
    let sql = object.require(keys::check::SQL)?;
    let script = read_script(&sql, params)?;
    if !Check::is_one_query(&script) {
        return sql.refuse(Check::not_one_query());
    }
    Some(Check { name: name.to_owned(), script, warn: warn? })
}
