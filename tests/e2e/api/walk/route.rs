//! A line of the table, and what it means for each kind of caller.

use reqwest::Method;
use rota_protocol::Role;
use serde_json::Value;

/// Who is let in. The server's administrator passes all but `Nobody`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Who {
    Anyone,
    /// Whoever is signed in. The reply must hold only what is theirs.
    User,
    /// This role on the project, or on its tenant.
    Project(Role),
    /// This role on the tenant, or on any of its projects.
    Member(Role),
    /// This role on the tenant itself.
    Tenant(Role),
    ServerInTenant,
    Server,
    Nobody,
}

/// How a caller stands to the project `shop/sales`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProducerRecord {
    Anonymous,
    WithoutRole,
    OtherTenantsAdmin,
    OtherProjectsAdmin,
    OnProject(Role),
    OnTenant(Role),
    ServersAdmin,
}

impl ProducerRecord {
    fn on_tenant(self) -> Option<Role> {
        if let Self::OnTenant(role) = self { Some(role) } else { None }
    }

    pub fn on_project(self) -> Option<Role> {
        match self {
            Self::OnProject(role) | Self::OnTenant(role) => Some(role),
            _ => (self == Self::ServersAdmin).then_some(Role::Admin),
        }
    }

    pub fn within_tenant(self) -> Option<Role> {
        self.on_project().or((self == Self::OtherProjectsAdmin).then_some(Role::Admin))
    }

    /// What a caller cannot see is 404, and what they see but may not do is 403.
    pub fn refusal(self, who: Who) -> Option<u16> {
        let judge = |sees: Option<Role>, may: bool| match (sees, may) {
            (None, _) => Some(404),
            (_, false) => Some(403),
            (_, true) => None,
        };
        match (who, self) {
            (Who::Nobody, _) => Some(404),
            (Who::Anyone, _) | (_, Self::ServersAdmin) => None,
            (_, Self::Anonymous) => Some(401),
            (Who::User, _) => None,
            (Who::Project(role), _) => judge(self.on_project(), self.on_project() >= Some(role)),
            (Who::Member(role), _) => {
                judge(self.within_tenant(), self.within_tenant() >= Some(role))
            }
            (Who::Tenant(role), _) => judge(self.within_tenant(), self.on_tenant() >= Some(role)),
            (Who::ServerInTenant, _) => judge(self.within_tenant(), false),
            (Who::Server, _) => Some(403),
        }
    }
}

#[derive(Debug)]
pub struct Route {
    pub method: Method,
    /// As the router has it, and then any query.
    pub path: String,
    pub is_console: bool,
    pub who: Who,
    /// JSON for the API, and a form's fields for the console.
    pub body: Option<Value>,
    pub values: Vec<(&'static str, String)>,
    pub given: Option<(Method, String, Value)>,
}

fn split(line: &str) -> (Method, String) {
    let (method, path) = line.split_once(' ').unwrap();
    (method.parse().unwrap(), path.to_owned())
}

pub fn root(line: impl AsRef<str>, who: Who) -> Route {
    let (method, path) = split(line.as_ref());
    Route { method, path, is_console: false, who, body: None, values: Vec::new(), given: None }
}

pub fn api(line: impl AsRef<str>, who: Who) -> Route {
    root(line.as_ref().replacen(' ', " /api/v1", 1), who)
}

pub fn console(line: impl AsRef<str>, who: Who) -> Route {
    Route { is_console: true, ..root(line, who) }
}

impl Route {
    pub fn body(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    pub fn with(mut self, parameter: &'static str, value: &str) -> Self {
        self.values.push((parameter, value.to_owned()));
        self
    }

    pub fn given(self, line: impl AsRef<str>, body: Value) -> Self {
        let (method, path) = split(line.as_ref());
        Self { given: Some((method, path, body)), ..self }
    }

    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.path.split('?').next().unwrap())
    }
}
