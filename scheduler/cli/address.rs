//! The client and the server share this spelling of the daemon's address.

use anyhow::{Context, Result};
use url::Url;

/// Normalizes a daemon's URL, since its login is saved under that URL.
pub fn server_url(text: &str) -> Result<String> {
    let url = Url::parse(text.trim()).ok().filter(|url| {
        let has_login = !url.username().is_empty() || url.password().is_some();
        let has_extras = url.query().is_some() || url.fragment().is_some();
        matches!(url.scheme(), "http" | "https") && !has_login && !has_extras
    });
    // The text is not repeated, since it may hold a password.
    let url = url.context("give the daemon's URL as in http://127.0.0.1:8720, with no login")?;
    Ok(url.as_str().trim_end_matches('/').trim_end_matches(rota_api::PREFIX).to_owned())
}

pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8720";
