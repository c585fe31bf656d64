//! This module converts an instance's key to the key of its row in the store.

use rota_core::Key;

pub fn row_key(key: Key) -> (i32, i64) {
    (key.task.0 as i32, key.slot.unix_secs())
}
