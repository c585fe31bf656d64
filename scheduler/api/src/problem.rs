//! Errors as RFC 9457 problem documents.

use std::collections::BTreeMap;

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use rota_definitions::Problem;
use rota_message::Message;
use rota_protocol::Error;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, ApiError>;

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemDocument {
    /// Always `about:blank`: `code` tells the kind.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// Tells programs what went wrong. It stays the same when `detail` is reworded.
    #[serde(default)]
    #[schema(required, example = "task_not_found")]
    pub code: String,
    /// The names, numbers and other parts that are filled into `detail`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, String>,
    /// The cause and the way out.
    pub detail: String,
    /// Every fault found in the request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldError {
    /// Such as `retry.times`. Empty for the request as a whole.
    pub field: String,
    /// The same as a list, since a name may hold a dot.
    pub path: Vec<String>,
    /// As in the problem itself.
    #[serde(default)]
    #[schema(required)]
    pub code: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, String>,
    pub detail: String,
}

#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    message: Message,
    problems: Vec<Problem>,
    retry_after_secs: Option<u64>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: Message) -> Self {
        Self { status, message, problems: Vec::new(), retry_after_secs: None }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Conflict(_) => StatusCode::CONFLICT,
            Error::Outdated(_) => StatusCode::PRECONDITION_FAILED,
            Error::VersionRequired(_) => StatusCode::PRECONDITION_REQUIRED,
            Error::Throttled { .. } => StatusCode::TOO_MANY_REQUESTS,
            // This is not a 502, since clients and proxies feel free to repeat those.
            Error::Engine(_) => StatusCode::FAILED_DEPENDENCY,
            Error::Unavailable | Error::NotReady(_) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let plain = Self::new(status, error.message());
        match error {
            Error::Invalid(problems) => Self { problems, ..plain },
            Error::Throttled { wait_secs } => Self { retry_after_secs: Some(wait_secs), ..plain },
            _ => plain,
        }
    }
}

fn arguments_of(message: &Message) -> BTreeMap<String, String> {
    message.arguments().map(|(name, value)| (name.into(), value.into())).collect()
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let field = |Problem { path, message, .. }| FieldError {
            field: path.join("."),
            path,
            code: message.code().into(),
            arguments: arguments_of(&message),
            detail: message.to_string(),
        };
        let document = ProblemDocument {
            kind: "about:blank".into(),
            title: self.status.canonical_reason().unwrap_or_default().into(),
            status: self.status.as_u16(),
            code: self.message.code().into(),
            // When there are field errors, each of them carries its own arguments instead.
            arguments: if self.problems.is_empty() {
                arguments_of(&self.message)
            } else {
                Default::default()
            },
            detail: self.message.to_string(),
            errors: self.problems.into_iter().map(field).collect(),
        };
        let mut response =
            (self.status, [(CONTENT_TYPE, MEDIA_TYPE)], axum::Json(document)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(secs) = self.retry_after_secs {
            response.headers_mut().insert(RETRY_AFTER, secs.into());
        }
        response
    }
}
