//! A source's connection settings, without its secret.

use std::fmt;

use rota_core::EngineKind;
use rota_message::Message;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::messages;

pub(crate) const DEFAULT_USER: &str = "rota";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub engine: EngineKind,
    pub url: Option<String>,
    pub user: Option<String>,
    pub catalog: Option<String>,
    pub schema: Option<String>,
    /// The certificates to trust instead of the system's, as PEM.
    pub ca_pem: Option<String>,
}

impl Settings {
    /// Settings that name an engine and nothing else.
    pub fn new(engine: EngineKind) -> Self {
        Self { engine, url: None, user: None, catalog: None, schema: None, ca_pem: None }
    }

    /// Two sources that have the same tables give the same text, however their URLs are spelt.
    pub fn place(&self) -> Option<String> {
        let url = Url::parse(self.url.as_deref()?).ok()?;
        let host = url.host_str()?.to_lowercase();
        let host = if matches!(&*host, "localhost" | "[::1]") { "127.0.0.1" } else { &host };
        let port = url.port_or_known_default().unwrap_or(5432);
        let is_database = matches!(self.engine, EngineKind::Postgres | EngineKind::Hologres);
        let mut path: Vec<&str> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        path.extend(self.catalog.as_deref().filter(|_| is_database));
        path.dedup();
        Some(format!("{host}:{port}/{}", path.join("/")))
    }

    pub(crate) fn has_postgres_url(&self) -> bool {
        let url = self.url.as_deref().and_then(|url| Url::parse(url).ok());
        url.is_some_and(|url| matches!(url.scheme(), "postgres" | "postgresql"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsError {
    /// A field of [`Settings`], or `credential`.
    pub field: &'static str,
    pub message: Message,
}

impl SettingsError {
    pub(crate) fn new(field: &'static str, message: Message) -> Self {
        Self { field, message }
    }
}

impl From<SettingsError> for Message {
    fn from(SettingsError { field, message }: SettingsError) -> Self {
        messages::source_setting_refused(field, &message)
    }
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for SettingsError {}

/// Refuses a name that no engine could mean.
pub(crate) fn require_name(field: &'static str, name: &str) -> Result<(), SettingsError> {
    if name.trim().is_empty() || name.chars().any(char::is_control) {
        return Err(SettingsError::new(field, messages::source_setting_blank()));
    }
    Ok(())
}
