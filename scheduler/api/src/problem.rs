//! Errors as RFC 9457 problem documents.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use rota_definitions::Problem;
use rota_service::Error;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, ApiError>;

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemDocument {
    /// Always `about:blank`: the status tells the kind.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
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
    pub detail: String,
}

#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    detail: String,
    problems: Vec<Problem>,
    retry_after_secs: Option<u64>,
}

impl ApiError {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), problems: Vec::new(), retry_after_secs: None }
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
            // Not a 502, which clients and proxies feel free to repeat.
            Error::Engine(_) => StatusCode::FAILED_DEPENDENCY,
            Error::Unavailable | Error::NotReady(_) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let plain = Self::new(status, error.to_string());
        match error {
            Error::Invalid(problems) => Self { problems, ..plain },
            Error::Throttled { wait_secs } => Self { retry_after_secs: Some(wait_secs), ..plain },
            _ => plain,
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let field = |Problem { path, message, .. }| FieldError {
            field: path.join("."),
            path,
            detail: message.into(),
        };
        let document = ProblemDocument {
            kind: "about:blank".into(),
            title: self.status.canonical_reason().unwrap_or_default().into(),
            status: self.status.as_u16(),
            detail: self.detail,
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
