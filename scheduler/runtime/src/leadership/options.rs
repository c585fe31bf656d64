//! How a daemon is started.

use std::path::PathBuf;
use std::time::Duration;

use crate::data_dir::Installation;
use crate::event_loop::Retention;

pub struct NodeOptions {
    pub installation: Installation,
    /// Without one, the folder's own, which a first start makes.
    pub key_file: Option<PathBuf>,
    pub replace_key: bool,
    /// No other daemon shares its PostgreSQL.
    pub alone: bool,
    /// Where standbys reach it.
    pub url: String,
    /// Where users reach the console, with no `/` at its end.
    pub public_url: Option<String>,
    pub lease: Duration,
    pub retention: Retention,
}

impl NodeOptions {
    pub(super) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.installation.folder.join("secret.key"))
    }
}
