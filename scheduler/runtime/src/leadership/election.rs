//! This module stands by, takes over, renews the lease and hands it on.

use std::sync::Arc;
use std::time::Duration;

use rota_message::Message;
use rota_protocol::time;
use rota_store::{Candidate, Error, Location, Store};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::key;
use super::options::NodeOptions;
use super::parts::Leader;
use super::position::{Position, Standby};
use super::term::Term;
use crate::data_dir::{DataDir, StartError};
use crate::lease::LeaderLease;
use crate::messages;
use crate::state::stored_pause;
use crate::vault::Vault;

const LOOK_EVERY: Duration = Duration::from_millis(250);
const RENEWALS_A_LEASE: u32 = 5;
/// A query about the lease times out after this long.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Election<L> {
    pub options: NodeOptions,
    pub location: Location,
    /// This connection serves only the lease, so that it never waits for the scheduler's work.
    pub store: Store,
    pub data: Arc<DataDir>,
    pub vault: Arc<Vault>,
    pub candidate: Candidate,
    pub position: watch::Sender<Position<L>>,
}

impl<L: Leader> Election<L> {
    fn has_lease(&self) -> bool {
        matches!(self.location, Location::Postgres(_))
    }

    pub async fn begin(&mut self) -> Result<Option<Term<L>>, StartError> {
        let term = match self.try_to_lead().await {
            // The old leader may still hold locks, for example. The next try goes on from here.
            Err(StartError::Store(error @ Error::Database(_))) if self.has_lease() => {
                self.drift(error.summary(), &error);
                return Ok(None);
            }
            result => result?,
        };
        if term.is_none() && self.options.alone {
            return Err(StartError::Refused(format!(
                "another daemon leads on {}; stop it, or leave out --alone",
                self.location
            )));
        }
        Ok(term)
    }

    pub async fn run(
        mut self,
        mut term: Option<Term<L>>,
        stop: CancellationToken,
    ) -> Result<(), StartError> {
        while !stop.is_cancelled() {
            if let Some(term) = term.take() {
                self.lead(term, &stop).await;
            }
            let next = async {
                sleep(LOOK_EVERY).await;
                self.try_to_lead().await
            };
            match stop.run_until_cancelled(next).await {
                Some(Ok(next)) => term = next,
                Some(Err(StartError::Store(
                    error @ (Error::Database(_) | Error::Fenced | Error::NotInstalled),
                ))) => {
                    self.drift(error.summary(), &error);
                }
                Some(Err(fatal)) => return self.resign().await.and(Err(fatal)),
                None => {}
            }
        }
        drop(term);
        self.resign().await
    }

    async fn resign(&self) -> Result<(), StartError> {
        let resign = timeout(PATIENCE, self.store.resign(&self.candidate.holder));
        if self.has_lease() && !matches!(resign.await, Ok(Ok(()))) {
            tracing::warn!("the lease cannot be handed over, so it has to run out");
        }
        Ok(())
    }

    fn drift(&self, why: Message, cause: impl std::fmt::Display) {
        if !matches!(&*self.position.borrow(), Position::NoLeader(old) if *old == why) {
            tracing::warn!("{why}: {cause}");
            self.position.send_replace(Position::NoLeader(why));
        }
    }

    fn stand_by(&self, standby: Standby) {
        if !matches!(&*self.position.borrow(), Position::Standby(old) if *old == standby) {
            tracing::info!(term = standby.term, "standing by for {}", standby.leader_url);
            self.position.send_replace(Position::Standby(standby));
        }
    }

    async fn try_to_lead(&mut self) -> Result<Option<Term<L>>, StartError> {
        let Ok(lease) = timeout(PATIENCE * 3, self.claim()).await else {
            self.store = Store::at(&self.location);
            self.drift(rota_protocol::messages::database_unreachable(), "it does not answer");
            return Ok(None);
        };
        let Some(lease) = lease? else { return Ok(None) };
        self.data.restore_detector.saw(lease.fence.writes());
        // A large state can take longer to load than the lease lasts.
        let term = tokio::select! {
            term = Term::<L>::begin(&self.location, &self.vault, &self.data, &self.options, lease.clone()) => term?,
            () = self.keep_lease(&lease) => return Err(Error::Fenced.into()),
        };
        if self.has_lease() {
            tracing::info!(term = lease.fence.term, "leading");
        }
        if term.daemon.pause().is_on() {
            tracing::warn!("{}", term.daemon.pause().message());
        }
        self.position.send_replace(Position::Leader(term.leader.clone()));
        Ok(Some(term))
    }

    async fn claim(&mut self) -> Result<Option<LeaderLease>, StartError> {
        let (asked, mut now) = (Instant::now(), time::now());
        if self.has_lease() {
            let seen = self.store.leadership().await?;
            let installation = &seen.installation;
            if installation.key_check != key::check_of(&self.vault) {
                return Err(StartError::WrongKey(self.options.key_path()));
            }
            self.data.restore_detector.saw(installation.writes);
            let Candidate { holder, predecessor, .. } = &self.candidate;
            let is_own = [holder, predecessor].contains(&&installation.writer);
            if let Some(leader_url) = seen.leader_url.filter(|_| !is_own) {
                let (term, pause) = (installation.term, stored_pause(installation));
                self.stand_by(Standby { term, leader_url, pause });
                return Ok(None);
            }
            self.position.send_replace(Position::NoLeader(messages::no_leader()));
            self.store.check_format().await?;
            now = time::from_ms(seen.database_time_ms);
        }
        self.candidate.seen_writes = self.data.restore_detector.note().writes;
        let fence = self.store.lead(&self.candidate).await?;
        let sure_until = self.has_lease().then(|| self.sure_until(asked));
        Ok(fence.map(|fence| LeaderLease::new(fence, now, sure_until)))
    }

    /// Returns until when the lease surely holds. It counts from before the request, and leaves a
    /// margin for clocks that run at different rates.
    fn sure_until(&self, asked: Instant) -> Instant {
        asked + self.candidate.lease.mul_f32(0.9)
    }

    async fn lead(&self, term: Term<L>, stop: &CancellationToken) {
        let until_drained = async {
            stop.cancelled().await;
            term.daemon.drain().await;
        };
        tokio::select! {
            () = until_drained => {}
            () = self.keep_lease(&term.lease) => {
                tracing::warn!(term = term.lease.fence.term, "this daemon's term is over");
            }
        }
        self.position.send_replace(Position::NoLeader(messages::no_leader()));
    }

    /// Renews the lease, and returns when the term ends. While the database is down nobody else can
    /// take over either, so attempts are held, not given up.
    async fn keep_lease(&self, lease: &LeaderLease) {
        let renew = async {
            let (mut store, mut pause) =
                (self.store.clone(), self.candidate.lease / RENEWALS_A_LEASE);
            loop {
                sleep(pause).await;
                let asked = Instant::now();
                let result = match timeout(PATIENCE, store.renew(&lease.fence)).await {
                    Ok(Ok(true)) => Ok(self.sure_until(asked)),
                    Ok(Ok(false)) => return,
                    Ok(Err(error)) => {
                        tracing::error!("cannot renew the lease: {error}");
                        Err(error.summary())
                    }
                    Err(_) => {
                        tracing::error!("cannot renew the lease: the database does not answer");
                        store = Store::at(&self.location);
                        Err(rota_protocol::messages::database_unreachable())
                    }
                };
                pause =
                    self.candidate.lease / RENEWALS_A_LEASE / if result.is_ok() { 1 } else { 2 };
                lease.note_renewal(result);
            }
        };
        tokio::select! {
            () = renew, if self.has_lease() => {}
            () = lease.ended() => {}
        }
    }
}
