//! What is saved of a session and its query, so that another process can go on or end them.

use serde::{Deserialize, Serialize};

use super::address::is_statement_path;
use super::state::SessionState;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
pub(super) struct Handle {
    /// These are the headers that [`SessionState::save`] gives.
    #[serde(default)]
    session: Vec<(String, String)>,
    /// There is none between statements.
    pub query: Option<QueryPosition>,
}

/// How far a query has been followed, and what its pages have told so far.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct QueryPosition {
    pub id: String,
    /// The next `nextUri`. Unlike the id, it also reaches a query that has not started.
    pub path: String,
    pub row_count: u64,
    pub update_count: Option<u64>,
    pub is_update: bool,
    pub was_finishing: bool,
}

impl QueryPosition {
    pub fn is_usable(&self) -> bool {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        let has_id = (1..=100).contains(&self.id.len()) && self.id.bytes().all(plain);
        has_id && is_statement_path(&self.path) && self.path.len() <= 2000
    }

    /// Trino serves only the page last asked for and the next one. The one exception: the last
    /// `queued` page still answers after the first `executing` one has.
    pub fn still_leads_to(&self, next_path: &str) -> bool {
        self.path.contains("/queued/")
            && next_path.contains("/executing/")
            && next_path.ends_with("/0")
    }
}

impl Handle {
    pub fn write(session: &SessionState, query: Option<&QueryPosition>) -> String {
        crate::engine::handle(&Self { session: session.save(), query: query.cloned() })
    }

    pub fn parse(text: &str) -> Option<(SessionState, Option<QueryPosition>)> {
        let Self { session, query } = serde_json::from_str(text).ok()?;
        let session = SessionState::restore(&session)?;
        query.as_ref().is_none_or(QueryPosition::is_usable).then_some((session, query))
    }
}
