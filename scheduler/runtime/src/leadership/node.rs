//! A node is one daemon's process, which leads or stands by.

use std::net::IpAddr;
use std::sync::Arc;

use rota_store::{Candidate, Location, Store};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::election::Election;
use super::key;
use super::options::NodeOptions;
use super::parts::Leader;
use super::position::Position;
use crate::data_dir::{DataDir, StartError, create_database, open_error};
use crate::messages;
use crate::vault::{Vault, random_hex};

#[derive(Clone)]
pub struct Node<L> {
    position: watch::Receiver<Position<L>>,
    vault: Arc<Vault>,
    stop: CancellationToken,
}

impl<L: Leader> Node<L> {
    /// Opens or creates the installation, and leads if it can. The returned future runs the
    /// election, and ends after [`Self::stop`] or when the node can never lead again.
    pub async fn start(
        options: NodeOptions,
    ) -> Result<(Self, impl Future<Output = Result<(), StartError>> + Send), StartError> {
        let is_shared = options.installation.database.is_some() && !options.alone;
        let data = Arc::new(DataDir::lock(&options.installation.folder, is_shared)?);
        let location = options.installation.location()?;
        let file_identity = match &location {
            Location::Sqlite(file) => create_database(file)?,
            Location::Postgres(_) => String::new(),
        };
        let store = Store::open_at(&location).await.map_err(open_error(&location))?;
        check_same_installation(&store, &data, &location).await?;
        let (vault, installation) = key::unlock(&store, &options, &data).await?;
        if options.installation.database.is_some() {
            data.note_postgres()?;
        }
        let holder = random_hex(16);
        let candidate = Candidate {
            predecessor: data.restore_detector.begin(&installation, &holder),
            holder,
            url: options.url.clone(),
            lease: options.lease,
            seen_writes: 0,
            file_identity,
        };
        let (position, watcher) = watch::channel(Position::NoLeader(messages::daemon_starting()));
        let node = Self { position: watcher, vault: Arc::new(vault), stop: <_>::default() };
        let vault = node.vault.clone();
        let mut election = Election { options, location, store, data, vault, candidate, position };
        let first = election.begin().await?;
        Ok((node.clone(), election.run(first, node.stop)))
    }

    pub fn position(&self) -> watch::Receiver<Position<L>> {
        self.position.clone()
    }

    /// Starts nothing new, gives live attempts a few seconds, and hands the lease over.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Signs a client's address, so that the leader can trust it in a request that a standby
    /// forwards. Only daemons that have the key can sign.
    pub fn vouch_for(&self, client: IpAddr) -> String {
        format!("{client} {}", self.vault.fingerprint(format!("client {client}").as_bytes()))
    }

    pub fn vouched_client(&self, word: &str) -> Option<IpAddr> {
        let (client, proof) = word.split_once(' ')?;
        let is_true = self.vault.has_fingerprint(format!("client {client}").as_bytes(), proof);
        client.parse().ok().filter(|_| is_true)
    }
}

/// Refuses a database that is not the one this folder last used. A lost or wrong database would
/// otherwise look like a first start, and schedule nothing.
async fn check_same_installation(
    store: &Store,
    data: &DataDir,
    location: &Location,
) -> Result<(), StartError> {
    let known = data.restore_detector.note().installation;
    if known.is_empty()
        || store
            .installation()
            .await?
            .is_some_and(|installation| installation.name == known || installation.restored)
    {
        return Ok(());
    }
    Err(StartError::Refused(format!(
        "{location} does not hold the installation that ran on this folder; correct --database, or use \
         `rota restore`. To go on with it all the same, remove {}",
        data.folder.join("witness.json").display()
    )))
}
