//! How the store names an instance.

use rota_core::Key;

/// How the store names an instance.
pub fn row_key(key: Key) -> (i32, i64) {
    (key.task.0 as i32, key.slot.unix_secs())
}
