//! The size of a project's tasks together.

use rota_message::Message;

use super::messages::project as messages;
use crate::limits::{MAX_EDGES, MAX_PROJECT_BYTES};

/// Defaults and parameters can multiply these far beyond the size of the bundle.
#[derive(Default)]
pub(super) struct Totals {
    pub edges: usize,
    pub text_bytes: usize,
}

impl Totals {
    pub fn excess(&self) -> Option<Message> {
        if self.edges > MAX_EDGES {
            Some(messages::project_too_many_edges(MAX_EDGES))
        } else if self.text_bytes > MAX_PROJECT_BYTES {
            let mib = MAX_PROJECT_BYTES >> 20;
            Some(messages::project_expanded_too_large(mib))
        } else {
            None
        }
    }
}
