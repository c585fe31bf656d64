//! A term runs all of a leader's work, on threads that end with it.

use std::sync::Arc;

use rota_store::{Location, Store};

use super::options::NodeOptions;
use super::parts::{Leader, Runtime};
use crate::data_dir::{DataDir, StartError, file_error};
use crate::event_loop::start_event_loop;
use crate::lease::LeaderLease;
use crate::state::Daemon;
use crate::vault::Vault;

pub(super) struct Term<L> {
    pub leader: L,
    pub daemon: Daemon,
    pub lease: LeaderLease,
    _threads: Threads,
}

/// Each term has its own Tokio runtime, so that a deposed leader leaves no task or connection
/// behind.
struct Threads(Option<tokio::runtime::Runtime>, LeaderLease);

impl Drop for Threads {
    fn drop(&mut self) {
        self.1.end();
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl<L: Leader> Term<L> {
    pub async fn begin(
        location: &Location,
        vault: &Arc<Vault>,
        data: &Arc<DataDir>,
        options: &NodeOptions,
        lease: LeaderLease,
    ) -> Result<Self, StartError> {
        let threads = tokio::runtime::Runtime::new().map_err(file_error(&data.folder))?;
        let (location, vault, data) = (location.clone(), vault.clone(), data.clone());
        let (held, retention) = (lease.clone(), options.retention);
        let public_url = options.public_url.clone();
        let start = threads.spawn(async move {
            let store = Store::at(&location).fenced(held.fence.clone());
            data.ensure_admin(&store).await?;
            let daemon = start_event_loop(store.clone(), vault.clone(), data.clone(), held).await?;
            tokio::spawn(retention.enforce(store.clone(), daemon.clone()));
            let runtime =
                Runtime { store, daemon: daemon.clone(), vault, data, retention, public_url };
            Ok::<_, StartError>((L::start(runtime), daemon))
        });
        let threads = Threads(Some(threads), lease.clone());
        let (leader, daemon) =
            start.await.map_err(|error| StartError::Corrupt(error.to_string()))??;
        Ok(Self { leader, daemon, lease, _threads: threads })
    }
}
