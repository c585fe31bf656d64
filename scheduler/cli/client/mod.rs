//! The connection to the daemon's API.

mod logins;
mod request;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{Certificate, Method, redirect};
use rota_core::{ProjectName, SourceName};
use rota_protocol::Page;
use rota_service::Secret;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::address::variable;

pub use logins::{Logins, SavedLogin};
pub use request::{Refusal, Request};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const MAX_PAGE: usize = 1000;

pub struct Client {
    http: reqwest::Client,
    /// The URL has no `/` at its end.
    pub url: String,
    token: Option<Secret>,
}

impl Client {
    /// Connects with `ROTA_URL` and `ROTA_TOKEN`, or else with the saved login.
    pub fn connect() -> Result<Self> {
        let token = variable("ROTA_TOKEN").map(|token| Secret::from(token.trim().to_owned()));
        let logins = match (variable("ROTA_URL"), &token) {
            (Some(_), Some(_)) => Logins::default(),
            _ => Logins::read()?,
        };
        let url = logins.url_in_use()?;
        // A saved token is used only for the exact URL that it was saved for.
        let saved = logins.servers.get(&url);
        let Some(token) = token.or_else(|| saved.map(|login| login.token.clone())) else {
            bail!(
                "there is no token for {url}: run `rota login {url}`, or set ROTA_TOKEN. \
                 The administrator's is in admin.token, in the daemon's data folder"
            );
        };
        let ca_file = ca_file().or_else(|| saved?.ca_file.clone());
        Self::new(url, Some(token), ca_file.as_deref())
    }

    /// `url` comes from [`server_url`].
    pub fn new(url: String, token: Option<Secret>, ca_file: Option<&Path>) -> Result<Self> {
        let address = Url::parse(&url)?;
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("rota/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIME);
        if is_loopback(&address) {
            http = http.no_proxy();
        }
        if address.scheme() == "http" {
            // The system's certificates take time to load, and a small machine may have none.
            http = http.tls_certs_only([]);
        } else if let Some(path) = ca_file {
            let read = || anyhow::Ok(Certificate::from_pem_bundle(&std::fs::read(path)?)?);
            let certificates = read().with_context(|| format!("cannot read {}", path.display()))?;
            anyhow::ensure!(!certificates.is_empty(), "{} has no PEM certificate", path.display());
            http = http.tls_certs_only(certificates);
        }
        if token.iter().any(|token| !token.expose().bytes().all(|byte| byte.is_ascii_graphic())) {
            bail!("the token has spaces or characters that no token has: copy it again");
        }
        Ok(Self { http: http.build()?, url, token })
    }

    /// `path` is relative to `/api/v1`, and must contain only checked names.
    pub fn request(&self, method: Method, path: &str) -> Request<'_> {
        let http = self.http.request(method, format!("{}{}{path}", self.url, rota_api::PREFIX));
        let http = self.token.iter().fold(http, |http, token| http.bearer_auth(token.expose()));
        Request::new(&self.url, http)
    }

    pub fn get(&self, path: &str) -> Request<'_> {
        self.request(Method::GET, path).repeatable()
    }

    /// Builds a POST with a new idempotency key, so that it is safe to repeat if its reply is lost.
    pub fn post(&self, path: &str, body: &impl Serialize) -> Request<'_> {
        let mut key = [0; 16];
        getrandom::fill(&mut key).expect("the system has a source of random numbers");
        self.request(Method::POST, path).json(body).idempotency_key(&hex::encode(key))
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        self.request(Method::DELETE, path).send().await
    }

    /// Fetches every page of a list.
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.list_some(path, &[], usize::MAX).await
    }

    pub async fn list_some<T: DeserializeOwned>(
        &self,
        path: &str,
        filter: &[(&str, String)],
        most: usize,
    ) -> Result<Vec<T>> {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let limit = MAX_PAGE.min(most - items.len());
            let request = self.get(path).query(filter).query(&[("limit", limit)]);
            let page: Page<T> = request.query(&[("cursor", cursor)]).send().await?;
            items.extend(page.items);
            cursor = page.next;
            if cursor.is_none() || items.len() >= most {
                return Ok(items);
            }
        }
    }
}

pub fn project_path(project: &ProjectName) -> String {
    format!("/tenants/{}/projects/{}", project.tenant(), project.short())
}

pub fn task_path(task: &rota_core::TaskName) -> String {
    format!("{}/tasks/{}", project_path(&task.project()), task.short())
}

pub fn source_path(source: &SourceName) -> String {
    format!("/tenants/{}/sources/{}", source.tenant(), source.short())
}

pub fn ca_file() -> Option<PathBuf> {
    variable("ROTA_CA_FILE").map(PathBuf::from)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
