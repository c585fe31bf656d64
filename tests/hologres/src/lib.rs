//! A stand-in for Hologres's ExecuteStatement API, written from Alibaba's documentation.
//!
//! It checks signatures and limits, and runs the SQL in a PostgreSQL database of its own. PostgreSQL
//! takes much that Hologres refuses, so `guard.rs` and `guard.sql` refuse it here. A test that breaks
//! one of their rules fails when its gateway is dropped, even if it ignored the error.

mod database;
mod execute;
mod guard;
mod login;
mod shared;

use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use url::Url;

use self::database::Connection;
use self::shared::Shared;

pub use self::shared::{KEY_ID, SECRET, SECURITY_TOKEN, TEMPORARY_KEY_ID};

const INSTANCE: &str = "/api/v1/instances/i-1";

pub struct Gateway {
    pub url: String,
    pub database: String,
    /// The same database over PostgreSQL's protocol, where only the rules of `guard.sql` apply,
    /// and `SET hg_..` is an error.
    pub postgres_url: String,
    server: Url,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

impl Gateway {
    /// Needs `POSTGRES_URL`. It serves on loopback from a thread of its own, so any test can use it.
    pub fn start() -> Self {
        let server = std::env::var("POSTGRES_URL");
        let server = server.expect("POSTGRES_URL is unset; see `tests/engines.sh env postgres`");
        let server: Url = server.parse().unwrap();
        let database = format!("hologres_{:016x}", fastrand::u64(..));
        Connection::open(&server).must(&format!("CREATE DATABASE {database}"));
        let database_url = server.join(&database).unwrap();
        Connection::open(&database_url)
            .must(concat!(include_str!("procedures.sql"), include_str!("guard.sql")));

        let shared = Arc::new(Shared {
            database: database_url.clone(),
            nonces: Mutex::default(),
            time_limit: Mutex::new(Duration::MAX),
            requests: Mutex::default(),
            violations: Mutex::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}{INSTANCE}", listener.local_addr().unwrap());
        let (_stop, stopped) = oneshot::channel();
        let routes = Router::new()
            .route(&format!("{INSTANCE}/executeStatement"), post(execute::handle))
            .with_state(shared.clone());
        std::thread::spawn(move || serve(listener, routes, stopped));
        Self { url, database, postgres_url: database_url.into(), server, shared, _stop }
    }

    /// The body of the API request that adds this gateway as a source.
    pub fn source(&self) -> Value {
        json!({
            "engine": "hologres",
            "url": self.url,
            "catalog": self.database,
            "user": KEY_ID,
            "password": SECRET,
        })
    }

    /// Spares a test the wait of 30 seconds.
    pub fn shorten_time_limit(&self, limit: Duration) {
        *self.shared.time_limit.lock().unwrap() = limit;
    }

    /// The SQL of each request that was signed properly.
    pub fn requests(&self) -> Vec<String> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// The rules broken since the last call, for a test that breaks them on purpose.
    pub fn take_violations(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.violations.lock().unwrap())
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let violations = self.take_violations();
        if std::thread::panicking() {
            return eprintln!("{} is kept; Hologres rules broken: {violations:#?}", self.database);
        }
        Connection::open(&self.server).must(&format!("DROP DATABASE {} (FORCE)", self.database));
        assert!(violations.is_empty(), "Hologres would refuse these: {violations:#?}");
    }
}

fn serve(listener: TcpListener, routes: Router, stopped: oneshot::Receiver<()>) {
    listener.set_nonblocking(true).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        tokio::select! {
            result = axum::serve(listener, routes) => result.unwrap(),
            _ = stopped => {}
        }
    });
}
