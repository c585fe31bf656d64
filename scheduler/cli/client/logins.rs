//! The logins that `rota login` saves, in a file that only their owner can read.

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use rota_service::Secret;
use serde::{Deserialize, Serialize, Serializer};

use crate::address::{DEFAULT_LISTEN, server_url, variable};

const FILE: &str = "logins.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// The URL of the latest login.
    pub current: Option<String>,
    /// The key is the daemon's URL.
    pub servers: BTreeMap<String, SavedLogin>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedLogin {
    pub user: String,
    #[serde(serialize_with = "reveal")]
    pub token: Secret,
    /// This is set if the token was made for this login, so that logging out revokes it.
    pub token_id: Option<String>,
    pub ca_file: Option<PathBuf>,
}

fn reveal<S: Serializer>(token: &Secret, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(token.expose())
}

impl Logins {
    pub fn read() -> Result<Self> {
        let path = folder()?.join(FILE);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            read => {
                let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
                // The parser's error is dropped, since it could quote a token.
                serde_json::from_slice(&bytes).ok().with_context(|| {
                    format!("{} is damaged: remove it, and run `rota login`", path.display())
                })
            }
        }
    }

    pub fn write(&self) -> Result<PathBuf> {
        let folder = folder()?;
        let path = folder.join(FILE);
        let write = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            // A temporary file has the mode 0600 from the start.
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            serde_json::to_writer_pretty(&mut file, self)?;
            anyhow::Ok(file.persist(&path)?.sync_all()?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Returns `ROTA_URL`, or else the latest login's URL, or else where `rota serve` listens by
    /// default.
    pub fn url_in_use(&self) -> Result<String> {
        match variable("ROTA_URL") {
            Some(url) => server_url(&url).context("ROTA_URL is wrong"),
            None => Ok(self.current.clone().unwrap_or_else(|| format!("http://{DEFAULT_LISTEN}"))),
        }
    }
}

fn folder() -> Result<PathBuf> {
    let base = etcetera::choose_base_strategy()
        .context("there is no home folder for saved logins: set ROTA_URL and ROTA_TOKEN")?;
    Ok(base.config_dir().join("rota"))
}
