//! Which language a visitor reads: the one that they chose, or else their browser's.

use std::convert::Infallible;

use axum::Form;
use axum::extract::{FromRequestParts, State};
use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use serde::Deserialize;

use crate::app::App;
use crate::catalog::{CATALOGS, Catalog};
use crate::paths;
use crate::problem::{Problem, Result};

const COOKIE: &str = "rota_language";

/// Extracts the catalog that a request should be answered in.
pub struct Language(pub &'static Catalog);

impl<S: Sync> FromRequestParts<S> for Language {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        let jar = CookieJar::from_headers(&parts.headers);
        let chosen = jar.get(COOKIE).and_then(|cookie| catalog(cookie.value()));
        let accepted = || preferred(parts.headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?);
        Ok(Self(chosen.or_else(accepted).unwrap_or(CATALOGS[0])))
    }
}

/// Only a tag's first part is compared, since a reader of `zh-TW` is better served by `zh-CN` than
/// by `en`.
fn catalog(tag: &str) -> Option<&'static Catalog> {
    let primary = |tag: &str| tag.split('-').next().map(str::to_ascii_lowercase);
    CATALOGS.into_iter().find(|catalog| primary(catalog.language) == primary(tag))
}

/// Each range is parsed alone, since the crate's sort may panic on a weight of `NaN`.
fn preferred(header: &str) -> Option<&'static Catalog> {
    let ranges = header.split(',').flat_map(accept_language::parse_with_quality);
    let known = ranges.filter_map(|(tag, weight)| Some((catalog(&tag)?, weight)));
    let wanted = known.filter(|&(_, weight)| weight > 0.0);
    wanted
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|(catalog, _)| catalog)
}

#[derive(Deserialize)]
pub struct Choice {
    language: String,
    #[serde(default)]
    from_page: String,
}

/// Switching needs no session, so that the sign-in page can offer it too.
pub async fn switch(
    State(app): State<App>,
    headers: HeaderMap,
    Form(choice): Form<Choice>,
) -> Result<(CookieJar, Redirect)> {
    let chosen = catalog(&choice.language).ok_or(Problem::NoPage)?;
    let mut cookie = app.cookie(&headers, chosen.language);
    cookie.set_name(COOKIE);
    cookie.make_permanent();
    Ok((CookieJar::new().add(cookie), Redirect::to(paths::local(&choice.from_page))))
}
