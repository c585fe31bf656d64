//! The API accepts only bearer tokens. It ignores cookies, so no other site can make a request.

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use rota_protocol::Error;
use rota_service::Service;

use crate::messages;
use crate::problem::Result;

/// Leaves the `Caller` in the request's extensions. No body is read before this passes.
pub async fn require_token(
    State(service): State<Service>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = header
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let (_, token) = bearer.ok_or_else(|| Error::Unauthenticated(messages::token_missing()))?;
    let caller = service.authenticate(&token.to_owned().into()).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
