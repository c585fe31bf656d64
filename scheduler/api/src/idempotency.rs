//! The `Idempotency-Key` header, on every POST.

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rota_protocol::Error;
use rota_service::{Claim, Service, Ticket};
use serde::{Deserialize, Serialize};

use crate::extract::{Auth, SCRIPT_BODY, read};
use crate::messages;
use crate::problem::Result;

pub const HEADER: &str = "Idempotency-Key";

#[derive(Serialize, Deserialize)]
struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

pub async fn replay_or_run(
    State(service): State<Service>,
    Extension(caller): Auth,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(key) = request.headers().get(HEADER).filter(|_| request.method() == Method::POST)
    else {
        return Ok(next.run(request).await);
    };
    let key = key
        .to_str()
        .map_err(|_| Error::invalid(HEADER, messages::idempotency_key_not_ascii()))?
        .to_owned();
    let (parts, body) = request.into_parts();
    let body = read(body, SCRIPT_BODY).await?;
    let identity = [parts.uri.to_string().as_bytes(), b"\n", &body].concat();
    // The request runs in its own task, so that a client who hangs up finds the reply when it asks
    // again.
    let handle = async move {
        match service.claim(&caller, &key, &identity).await? {
            Claim::Repeat(kept) => {
                let reply: Reply = serde_json::from_slice(&kept)?;
                Ok(([("Idempotent-Replayed", "true")], reply).into_response())
            }
            Claim::First(ticket) => {
                keep(&service, ticket, next.run(Request::from_parts(parts, body.into())).await)
                    .await
            }
        }
    };
    Ok(tokio::spawn(handle).await.map_err(Error::from)??)
}

async fn keep(
    service: &Service,
    ticket: Ticket,
    response: Response,
) -> rota_protocol::Result<Response> {
    let status = response.status();
    if status.is_server_error() {
        // The request may have taken effect, so the key stays taken.
        return Ok(response);
    }
    if status.is_client_error() && status != StatusCode::FAILED_DEPENDENCY {
        service.settle_claim(ticket, None).await;
        return Ok(response);
    }
    let (parts, body) = response.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.map_err(|_| Error::Internal)?;
    let headers = parts
        .headers
        .iter()
        .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
    let reply = Reply {
        status: status.as_u16(),
        headers: headers.collect(),
        body: String::from_utf8_lossy(&body).into_owned(),
    };
    service.settle_claim(ticket, Some(serde_json::to_vec(&reply)?)).await;
    Ok(reply.into_response())
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let header = |(name, value)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
        };
        let headers: HeaderMap = self.headers.into_iter().filter_map(header).collect();
        (StatusCode::from_u16(self.status).unwrap_or_default(), headers, Body::from(self.body))
            .into_response()
    }
}
