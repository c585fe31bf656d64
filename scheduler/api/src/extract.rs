//! Reading requests, with a problem document for each way that it can fail.

use std::str::FromStr;
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::header::{IF_MATCH, IF_NONE_MATCH};
use axum::http::request::Parts;
use axum_extra::extract::QueryRejection;
use rota_core::{NameError, check_name};
use rota_message::Message;
use rota_protocol::{Error, Expected};
use rota_service::{Caller, Service};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::messages;
use crate::problem::{ApiError, Result};
use crate::unique_keys::UniqueKeys;

pub const SMALL_BODY: usize = 1 << 20;
/// This limit fits the largest script, even when JSON's escapes double its size.
pub const SCRIPT_BODY: usize = 2 * rota_core::sql::MAX_SCRIPT_BYTES + SMALL_BODY;
pub const PROJECT_BODY: usize = rota_definitions::limits::MAX_PROJECT_BYTES;
const BODY_TIME: Duration = Duration::from_secs(300);

pub type App = axum::extract::State<Service>;

pub type Auth = axum::Extension<Caller>;

/// This extracts a JSON body of at most `LIMIT` bytes, whatever its `Content-Type` claims.
pub struct Body<T, const LIMIT: usize = SMALL_BODY>(pub T);

impl<T: DeserializeOwned + Send + 'static, const LIMIT: usize> FromRequest<Service>
    for Body<T, LIMIT>
{
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &Service) -> Result<Self> {
        let bytes = read(request.into_body(), LIMIT).await?;
        tokio::task::spawn_blocking(move || parse(&bytes)).await.map_err(Error::from)?.map(Self)
    }
}

pub async fn read(body: axum::body::Body, limit: usize) -> Result<Bytes> {
    let too_large =
        || ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, messages::body_too_large(limit >> 20));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let too_slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, messages::body_too_slow());
    tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, limit))
        .await
        .map_err(too_slow)?
        .map_err(|_| too_large())
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let malformed = |error: serde_json::Error| {
        let cause = error.to_string().replace("recursion limit exceeded", "over 128 levels deep");
        ApiError::new(StatusCode::BAD_REQUEST, messages::body_not_json(&cause))
    };
    // Serde would take an array for a struct, field by field.
    if bytes.trim_ascii_start().first() != Some(&b'{') {
        return Err(ApiError::new(StatusCode::BAD_REQUEST, messages::body_not_object()));
    }
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let field = error.path().to_string();
        match error.into_inner() {
            error if error.is_data() => {
                Error::invalid(&field, without_value(&field, &error)).into()
            }
            error => malformed(error),
        }
    })?;
    serde_json::from_slice::<UniqueKeys>(bytes).map_err(malformed)?;
    Ok(value)
}

/// Words a parse error without revealing a secret, since serde quotes a value of the wrong type.
fn without_value(field: &str, error: &serde_json::Error) -> Message {
    let message = error.to_string();
    let is_secret = matches!(field, "password" | "current" | "token" | "secret" | "url")
        && message.starts_with("invalid type");
    if is_secret { messages::secret_not_text() } else { messages::field_unreadable(message) }
}

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Service> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, service).await;
        Ok(Self(
            path.map_err(|rejection| {
                ApiError::new(
                    StatusCode::BAD_REQUEST,
                    messages::path_invalid(rejection.body_text()),
                )
            })?
            .0,
        ))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Service> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let query = axum_extra::extract::Query::from_request_parts(parts, service).await;
        let refuse = |rejection: QueryRejection| {
            ApiError::new(StatusCode::BAD_REQUEST, messages::query_invalid(rejection.body_text()))
        };
        Ok(Self(query.map_err(refuse)?.0))
    }
}

/// Refuses any parameter, since an ignored `?dry_run=true` or `?version=2` would mislead.
pub type NoQuery = Query<Nothing>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// Joins parts of a path into a name such as `tenant/project`.
pub fn name<N: FromStr<Err = NameError>>(parts: &[&str]) -> Result<N> {
    let name =
        parts.iter().copied().try_for_each(check_name).and_then(|()| parts.join("/").parse());
    Ok(name.map_err(|error| Error::invalid("", Message::from(error)))?)
}

/// This extracts the header `If-Match` or `If-None-Match: *`.
pub struct Precondition(pub Expected);

impl FromRequestParts<Service> for Precondition {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &Service) -> Result<Self> {
        let header =
            |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default().trim());
        let expected = match (header(IF_MATCH), header(IF_NONE_MATCH)) {
            (None, None) => Expected::Unstated,
            (None, Some("*")) => Expected::Absent,
            (Some("*"), None) => Expected::Any,
            // A proxy that compresses replies makes their tags weak (`W/`), but the version is the
            // same.
            (Some(tag), None) => match tag.trim_start_matches("W/").trim_matches('"').parse() {
                Ok(version) => Expected::Version(version),
                Err(_) => {
                    return Err(Error::Outdated(messages::if_match_invalid()).into());
                }
            },
            (_, Some(_)) => {
                return Err(ApiError::new(
                    StatusCode::BAD_REQUEST,
                    messages::if_none_match_invalid(),
                ));
            }
        };
        Ok(Self(expected))
    }
}

pub fn etag(version: i32) -> [(axum::http::HeaderName, String); 1] {
    [(axum::http::header::ETAG, format!("\"{version}\""))]
}
