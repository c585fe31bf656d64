//! A source's connection settings, without its secret.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use url::Url;

pub(crate) const DEFAULT_USER: &str = "rota";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EngineKind {
    Embedded,
    Trino,
    Hive,
    /// Spark's Thrift server.
    Spark,
    /// Over its HTTP API or the PostgreSQL protocol, as the URL says.
    Hologres,
    Postgres,
}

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

    /// The same for two sources that have the same tables, however their URLs are spelt.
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

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct SettingsError {
    /// A field of [`Settings`], or `credential`.
    pub field: &'static str,
    pub message: String,
}

impl SettingsError {
    pub(crate) fn new(field: &'static str, message: impl Into<String>) -> Self {
        Self { field, message: message.into() }
    }
}

/// Refuses a name that no engine could mean.
pub(crate) fn require_name(field: &'static str, name: &str) -> Result<(), SettingsError> {
    if name.trim().is_empty() || name.chars().any(char::is_control) {
        return Err(SettingsError::new(field, "it is blank or has a control character; change it"));
    }
    Ok(())
}
