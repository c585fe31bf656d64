//! What a leader has for the length of its term.

use std::sync::Arc;

use rota_store::Store;

use crate::data_dir::DataDir;
use crate::event_loop::Retention;
use crate::state::Daemon;
use crate::vault::Vault;

/// It all ends with the term, as does whatever is spawned on the term's threads.
#[derive(Clone)]
pub struct Runtime {
    pub store: Store,
    pub daemon: Daemon,
    pub vault: Arc<Vault>,
    pub data: Arc<DataDir>,
    pub retention: Retention,
    /// Where users reach the console, for links in alerts. It has no `/` at its end.
    pub public_url: Option<String>,
}

/// What answers requests while this daemon leads.
pub trait Leader: Clone + Send + Sync + 'static {
    /// Called on the term's threads, once the stored state is loaded.
    fn start(runtime: Runtime) -> Self;
}
