//! These are the options with which a daemon starts.

use std::path::PathBuf;
use std::time::Duration;

use crate::data_dir::Installation;
use crate::event_loop::Retention;

pub struct NodeOptions {
    pub installation: Installation,
    /// Without a key file, the daemon uses the folder's key, which the first start creates.
    pub key_file: Option<PathBuf>,
    pub replace_key: bool,
    /// No other daemon shares its PostgreSQL.
    pub alone: bool,
    /// Standbys reach this daemon at this URL.
    pub url: String,
    /// Users reach the console at this URL. It has no `/` at its end.
    pub public_url: Option<String>,
    pub lease: Duration,
    pub retention: Retention,
}

impl NodeOptions {
    pub(super) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.installation.folder.join("secret.key"))
    }
}
