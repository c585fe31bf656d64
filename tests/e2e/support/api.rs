//! Calling the API.

use std::io::Write;
use std::net::TcpStream;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use serde_json::{Value, json};

use super::{PATIENCE, eventually};

/// Paths count from `/api/v1`.
#[derive(Clone)]
pub struct Api {
    url: String,
    token: Option<String>,
    client: Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn of(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().unwrap(),
        }
    }

    /// Checks the status, and returns the body as JSON, or null if there is none.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        let body = if self.text.is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&self.text).unwrap()
        };
        // Every test that expects a refusal thereby checks that it has a code.
        if status >= 400 && !body.is_null() {
            let fields = body["errors"].as_array().into_iter().flatten();
            for problem in fields.chain([&body]) {
                assert!(problem["code"].as_str().is_some_and(|code| !code.is_empty()), "{body}");
            }
        }
        body
    }

    /// Checks that it is a problem document with this status, and returns its `detail`.
    #[track_caller]
    pub fn detail(&self, status: u16) -> String {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        problem["detail"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        let Some(value) = self.headers.get(name) else { panic!("no {name} in {self:?}") };
        value.to_str().unwrap()
    }
}

pub(super) fn client() -> Client {
    // Trusting no certificates saves loading the system's for each client.
    let client = Client::builder().no_proxy().tls_certs_only([]);
    client.redirect(Policy::none()).timeout(PATIENCE).build().unwrap()
}

impl Api {
    pub fn new(url: &str, token: Option<&str>) -> Self {
        Self { url: url.to_owned(), token: token.map(str::to_owned), client: client() }
    }

    pub fn token(&self) -> &str {
        self.token.as_ref().unwrap()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}/api/v1{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub fn get(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::GET, path))
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::of(self.request(Method::POST, path).json(body))
    }

    pub fn put(&self, path: &str, body: &Value) -> Reply {
        Reply::of(self.request(Method::PUT, path).json(body))
    }

    pub fn patch(&self, path: &str, body: &Value) -> Reply {
        Reply::of(self.request(Method::PATCH, path).json(body))
    }

    pub fn delete(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::DELETE, path))
    }

    /// Sends what a client library would refuse or tidy. The daemon closes after its reply.
    pub fn send_raw(&self, method: &str, path: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = format!(
            "{method} /api/v1{path} HTTP/1.1\r\nHost: rota\r\nConnection: close\r\n\
             Authorization: Bearer {}\r\n{headers}\r\n\r\n{body}",
            self.token()
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// With an idempotency key.
    pub fn post_once(&self, key: &str, path: &str, body: &Value) -> Reply {
        Reply::of(self.request(Method::POST, path).header("Idempotency-Key", key).json(body))
    }

    /// Runs a script on `tenant/source`, and returns its last rows.
    #[track_caller]
    pub fn exec(&self, source: &str, sql: &str) -> Value {
        let path = format!("/tenants/{}/exec", source.replace('/', "/sources/"));
        self.post(&path, &json!({ "sql": sql })).expect(200)["rows"].take()
    }

    /// Publishes `tenant/project` whole, with the source `db` and the schedule `manual` by default.
    #[track_caller]
    pub fn publish(&self, project: &str, tasks: &Value) -> Value {
        let (tenant, project) = project.split_once('/').unwrap();
        let bundle = json!({ "settings": { "defaults": { "source": "db", "schedule": "manual" } }, "tasks": tasks });
        self.put(&format!("/tenants/{tenant}/projects/{project}?prune=true"), &bundle).expect(200)
    }

    /// Starts an action on one business date, and returns its id.
    #[track_caller]
    pub fn act(&self, action: &str, tasks: &str, date: &str) -> i64 {
        let request = json!({ "tasks": [tasks], "from": date, "to": date });
        self.post(&format!("/instances/{action}"), &request).expect(200)["id"].as_i64().unwrap()
    }

    /// Waits until nothing more of an action can run, and returns its progress.
    #[track_caller]
    pub fn settle(&self, action: i64) -> Value {
        eventually("the action to settle", || {
            let progress = self.get(&format!("/actions/{action}?wait=60")).expect(200);
            (progress["settled"] == true).then_some(progress)
        })
    }

    /// A task's only instance on a business date.
    #[track_caller]
    pub fn instance(&self, task: &str, date: &str) -> Value {
        let page = self.get(&format!("/instances?task={task}&from={date}&to={date}")).expect(200);
        assert_eq!(page["items"].as_array().unwrap().len(), 1, "{page}");
        page["items"][0].clone()
    }

    /// Returns that instance once it is in a state.
    #[track_caller]
    pub fn wait_for(&self, task: &str, date: &str, state: &str) -> Value {
        eventually(state, || {
            Some(self.instance(task, date)).filter(|instance| instance["state"] == state)
        })
    }

    /// That instance's attempts.
    #[track_caller]
    pub fn attempts(&self, task: &str, date: &str) -> Value {
        let [tenant, project, name] = task.split('/').collect::<Vec<_>>().try_into().unwrap();
        let slot = self.instance(task, date)["scheduled"].as_str().unwrap().to_owned();
        let path = format!("/tenants/{tenant}/projects/{project}/tasks/{name}/instances/{slot}");
        self.get(&path).expect(200)["attempts"].take()
    }

    #[track_caller]
    pub fn wait_for_log(&self, attempt: i64, part: &str) {
        let log = format!("/attempts/{attempt}/log");
        eventually(part, || self.get(&log).text.contains(part).then_some(()));
    }
}
