//! The stand-in's keys, and what its requests share.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use url::Url;

pub const KEY_ID: &str = "test-key";
/// Needs [`SECURITY_TOKEN`] as well as the secret.
pub const TEMPORARY_KEY_ID: &str = "STS.test-key";
pub const SECRET: &str = "test-secret";
pub const SECURITY_TOKEN: &str = "test+token/==";

pub struct Shared {
    pub database: Url,
    pub nonces: Mutex<HashSet<String>>,
    pub time_limit: Mutex<Duration>,
    pub requests: Mutex<Vec<String>>,
    pub violations: Mutex<Vec<String>>,
}
