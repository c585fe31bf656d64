//! What the address of a graph's page asks for.

use serde::Deserialize;

use crate::paths;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct GraphQuery {
    pub slot: Option<String>,
    /// These are the nodes that are expanded on each side, once for each time.
    pub up: Vec<String>,
    pub down: Vec<String>,
}

impl GraphQuery {
    pub fn href(&self, task: &str) -> String {
        let slot = self.slot.iter().map(|slot| ("slot", slot));
        let opened =
            self.up.iter().map(|id| ("up", id)).chain(self.down.iter().map(|id| ("down", id)));
        paths::with_query(&paths::graph(task, None), slot.chain(opened))
    }
}
