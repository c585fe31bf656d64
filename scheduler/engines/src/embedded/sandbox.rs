//! Keeps a task's SQL inside its source's folder, and away from the settings that make it durable.

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ffi};

const MAX_VALUE_BYTES: i32 = 64 << 20;

/// Pragmas that only report. A list of the harmful ones would fall behind SQLite.
const REPORTING_PRAGMAS: [&str; 11] = [
    "data_version",
    "foreign_key_check",
    "foreign_key_list",
    "function_list",
    "index_info",
    "index_list",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];

pub(super) fn configure(sqlite: &Connection) -> rusqlite::Result<()> {
    sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    // Otherwise a misspelt "column" silently becomes a string.
    sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DDL, false)?;
    sqlite.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    Ok(())
}

/// Runs `work` with only the rights of a task's SQL.
pub(super) fn confined<T>(
    sqlite: &mut Connection,
    work: impl FnOnce(&Connection) -> T,
) -> rusqlite::Result<T> {
    sqlite.authorizer(Some(authorize))?;
    let result = work(sqlite);
    sqlite.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
    Ok(result)
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    let allowed = match context.action {
        // VACUUM INTO attaches its target, so this stops it too.
        AuthAction::Attach { .. } | AuthAction::Detach { .. } => false,
        // ATTACH and DETACH arrive in this form when their argument is an expression.
        AuthAction::Unknown { code: ffi::SQLITE_ATTACH | ffi::SQLITE_DETACH, .. } => false,
        AuthAction::Pragma { pragma_name, .. } => {
            REPORTING_PRAGMAS.iter().any(|name| name.eq_ignore_ascii_case(pragma_name))
        }
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "fts3_tokenizer")
        }
        _ => true,
    };
    if allowed { Authorization::Allow } else { Authorization::Deny }
}
