//! A standby forwards requests to the leader through this module.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use reqwest::{Certificate, redirect};
use rota_api::ApiError;
use rota_message::Message;

use super::config::Config;
use super::messages;

/// This header carries the client's signed address. It also marks a request as already forwarded.
pub const CLIENT_HEADER: &str = "rota-client";
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// These headers describe one connection, not the message, so they are not forwarded.
const HOP_HEADERS: [&str; 7] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub struct Forwarder {
    http: reqwest::Client,
    is_tls: bool,
}

impl Forwarder {
    pub fn new(config: &Config) -> Result<Self> {
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            // The leader closes an idle connection after 30 seconds, maybe just as it is reused.
            .pool_idle_timeout(Duration::from_secs(15));
        let is_tls = config.tls.is_some();
        let uses_https = is_tls || config.advertise.iter().any(|url| url.starts_with("https"));
        let http = match &config.peer_ca {
            Some(path) => {
                let read = || anyhow::Ok(Certificate::from_pem_bundle(&std::fs::read(path)?)?);
                let trusted = read().with_context(|| format!("cannot read {}", path.display()))?;
                ensure!(!trusted.is_empty(), "{} has no PEM certificate", path.display());
                http.tls_certs_only(trusted)
            }
            None if uses_https && config.installation.database.is_some() => http,
            // The system's certificates take time to load, and a small machine may have none.
            None => http.tls_certs_only([]),
        };
        // A request that arrived encrypted is never forwarded in clear, unless the settings allow
        // it.
        Ok(Self { http: http.https_only(is_tls && !config.allow_plain_http).build()?, is_tls })
    }

    /// Streams both ways, until the reply ends or the leader is `deposed`.
    pub async fn send(
        &self,
        leader_url: &str,
        request: Request,
        client: String,
        deposed: impl Future<Output = ()> + Send + 'static,
    ) -> Response {
        let (parts, body) = request.into_parts();
        let path = parts.uri.path_and_query().map(|path| path.as_str());
        let url =
            format!("{leader_url}{}", path.filter(|path| path.starts_with('/')).unwrap_or("/"));
        let mut headers = end_to_end(parts.headers);
        // The console compares a form's origin with the host that the browser asked for.
        if let Some(host) = parts.uri.authority().and_then(|host| host.as_str().parse().ok()) {
            headers.entry(HOST).or_insert(host);
        }
        if self.is_tls {
            headers.entry("x-forwarded-proto").or_insert(HeaderValue::from_static("https"));
        }
        let mut onward =
            self.http.request(parts.method, url).headers(headers).header(CLIENT_HEADER, client);
        if !body.is_end_stream() {
            onward = onward.body(reqwest::Body::wrap_stream(body.into_data_stream()));
        }
        let mut deposed = Box::pin(deposed);
        let reply = tokio::select! {
            reply = onward.send() => reply,
            () = &mut deposed => return lost(),
        };
        match reply {
            Ok(reply) => {
                let (status, headers) = (reply.status(), end_to_end(reply.headers().clone()));
                (status, headers, Body::from_stream(reply.bytes_stream().take_until(deposed)))
                    .into_response()
            }
            Err(error) if error.is_connect() || error.is_builder() => {
                let cause = anyhow::Error::from(error.without_url());
                tracing::warn!("cannot reach the leader at {leader_url}: {cause:#}");
                let why = messages::leader_unreachable();
                refuse(StatusCode::SERVICE_UNAVAILABLE, why)
            }
            Err(_) => lost(),
        }
    }
}

fn lost() -> Response {
    let why = messages::leader_lost();
    refuse(StatusCode::BAD_GATEWAY, why)
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_HEADERS {
        headers.remove(name);
    }
    headers
}

pub fn refuse(status: StatusCode, why: Message) -> Response {
    ApiError::new(status, why).into_response()
}
