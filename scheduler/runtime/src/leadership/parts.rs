//! A leader has these parts for the length of its term.

use std::sync::Arc;

use rota_store::Store;

use crate::data_dir::DataDir;
use crate::event_loop::Retention;
use crate::state::Daemon;
use crate::vault::Vault;

/// These parts end with the term, as does whatever is spawned on the term's threads.
#[derive(Clone)]
pub struct Runtime {
    pub store: Store,
    pub daemon: Daemon,
    pub vault: Arc<Vault>,
    pub data: Arc<DataDir>,
    pub retention: Retention,
    /// Links in alerts lead to the console at this URL. It has no `/` at its end.
    pub public_url: Option<String>,
}

/// A `Leader` answers requests while this daemon leads.
pub trait Leader: Clone + Send + Sync + 'static {
    /// This is called on the term's threads, once the stored state is loaded.
    fn start(runtime: Runtime) -> Self;
}
