//! The coordinator's paths, and the URIs that it sends.

use url::Url;

use super::messages;
use crate::SettingsError;
use crate::http::{Address, is_web};

const STATEMENTS: &str = "/v1/statement/";

pub(super) fn parse(text: Option<&str>) -> Result<Address, SettingsError> {
    let example = crate::messages::source_url_example("https://trino.example.com:8443");
    Address::parse(text, example, |path| {
        let path = format!("{path}/");
        (path.contains("/ui/") || path.contains(STATEMENTS)).then(messages::trino_url_path)
    })
}

/// The query's page for a browser. A link to the coordinator's own host moves to the configured
/// one; a link elsewhere was chosen by the cluster's administrator.
pub(super) fn link(address: &Address, info_uri: &str, next_uri: &str) -> Option<Url> {
    let info = Url::parse(info_uri).ok().filter(is_web)?;
    let on_coordinator = Url::parse(next_uri).is_ok_and(|next| next.origin() == info.origin());
    match tail(&info, "/ui/") {
        Some(target) if on_coordinator => Some(address.url(&target)),
        _ => (info.username().is_empty() && info.password().is_none()).then_some(info),
    }
}

/// A `nextUri` without its host: behind a proxy, a coordinator often names its internal one.
pub(super) fn statement_path(next_uri: &str) -> Option<String> {
    tail(&Url::parse(next_uri).ok()?, STATEMENTS)
}

pub(super) fn is_statement_path(path: &str) -> bool {
    path.starts_with(STATEMENTS)
}

fn tail(url: &Url, from: &str) -> Option<String> {
    let path = &url.path()[url.path().find(from)?..];
    Some(url.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}")))
}
