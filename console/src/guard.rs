//! What every request must pass, and what every response carries.

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::CACHE_CONTROL;
use axum::middleware::Next;
use axum::response::Response;

use crate::problem::{Problem, Result};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // With `no-referrer`, browsers would send `Origin: null` even from our own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
];

pub async fn add_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// This also covers the sign-in form, which has no session to tie a token to.
pub async fn refuse_other_sites(request: Request, next: Next) -> Result<Response> {
    if !request.method().is_safe() && is_from_elsewhere(&request) {
        return Err(Problem::OtherSite);
    }
    Ok(next.run(request).await)
}

/// Browsers send `Sec-Fetch-Site` only to HTTPS and loopback, and `Origin` with every POST.
/// A request with neither is not a browser's, so no other site can have caused it.
fn is_from_elsewhere(request: &Request) -> bool {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
    if let Some(site) = header("sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    let Some(origin) = header("origin") else { return false };
    let host = header("host").or(request.uri().authority().map(|authority| authority.as_str()));
    origin.split_once("://").is_none_or(|(_, from)| Some(from) != host)
}
