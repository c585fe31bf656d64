//! The SQL of a task or a check.

use rota_core::sql::{MAX_SCRIPT_BYTES, Script, ScriptFault};
use serde_json::Value;

use super::messages::tasks as messages;
use super::params::Params;
use crate::problem::ScriptSpot;
use crate::read::Field;

pub(super) fn read_script(field: &Field, params: &Params) -> Option<Script> {
    let text = match field.value {
        Value::String(text) if text.len() > MAX_SCRIPT_BYTES => {
            return field.check(Err(ScriptFault::TooLarge));
        }
        Value::String(text)
            if text.trim().ends_with(".sql") && !text.trim().contains(char::is_whitespace) =>
        {
            return field.refuse(messages::task_sql_is_file_name());
        }
        Value::String(text) => text,
        Value::Null => "",
        _ => return field.expected(messages::wanted_sql()),
    };
    let errors = match Script::new(text, |name| params.get(name)) {
        Ok(script) => return Some(script),
        Err(errors) => errors,
    };
    for error in errors {
        let spot = ScriptSpot { line: error.line, offset: error.offset };
        let mut message = params.explain(&error.fault);
        if error.fault == ScriptFault::Empty {
            message = messages::task_script_empty(&message);
        }
        field.report_in_script(Some(spot), message);
    }
    None
}
