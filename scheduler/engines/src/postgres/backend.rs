//! Finding and ending a session's server process from another connection.

use std::sync::Arc;

use rota_message::Message;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::connection::Connection;
use super::messages;
use super::target::Target;
use crate::{Failure, SessionOptions};

/// The start tells apart two backends that had the same pid. It is null for another user's backend.
const START: &str = "to_char(backend_start AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISSUS')";
/// The handle of a backend that `pg_stat_activity` does not show.
const UNLISTED: &str = "unlisted";

/// The handle is made of the backend's pid, its user's OID and its start.
pub(super) async fn handle(connection: &mut Connection) -> Result<String, Failure> {
    let sql = format!(
        "SELECT pid || ' ' || usesysid || ' ' || {START} FROM pg_catalog.pg_stat_activity \
         WHERE pid = pg_backend_pid() LIMIT 1"
    );
    let row = connection.ask(&sql).await?.unwrap_or_default();
    Ok(row.first().and_then(Value::as_str).unwrap_or(UNLISTED).into())
}

pub(super) async fn end(target: &Arc<Target>, handle: &str) -> Result<(), Message> {
    if handle == UNLISTED {
        return Err(messages::postgres_backend_unlisted());
    }
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let parts: Vec<&str> = handle.split(' ').collect();
    let ([pid, user, start], true) = (&parts[..], parts.iter().all(is_number)) else {
        return Err(messages::postgres_handle_invalid());
    };
    let sql = format!(
        "SELECT CASE WHEN backend_start IS NOT NULL THEN pg_terminate_backend(pid) END \
         FROM pg_catalog.pg_stat_activity WHERE pid = {pid} AND usesysid = {user} \
         AND coalesce({START}, '{start}') = '{start}' LIMIT 1"
    );
    let connection = Connection::open(target, &SessionOptions::default()).await;
    let mut connection = connection.map_err(|refusal| refusal.failure.message)?;
    let deadline = Instant::now() + target.timing.control;
    let result = loop {
        match connection.ask(&sql).await?.as_deref() {
            None => break Ok(()),
            Some([Value::Null]) => break Err(messages::postgres_backend_of_other_user(pid)),
            Some(_) if Instant::now() > deadline => {
                break Err(messages::postgres_backend_still_running(pid));
            }
            Some(_) => sleep(target.timing.first_retry).await,
        }
    };
    connection.close().await;
    result
}
