//! The live state, and the handle through which all else reads and changes it.

mod attempt;
mod build;
mod by_hand;
mod checking;
mod conversation;
mod handover;
mod health;
mod live;
mod load;
mod observe;
mod owner;
mod pause;
mod record;
mod recovery;
mod script;
mod step;
mod tenure;
mod turns;
mod upgrade;
mod view;

use std::sync::Arc;
use std::time::Duration;

use rota_store::Store;
use tokio::sync::{mpsc, oneshot, watch};

pub(crate) use self::build::answer;
pub(crate) use self::live::{Live, json, row_key};
pub use self::pause::{Dispatch, Pause};
pub(crate) use self::tenure::Tenure;
pub(crate) use self::view::{Published, Source, View};
use crate::data_dir::DataDir;
use crate::metrics::Tally;
use crate::vault::Vault;
use crate::{Error, Result, StartError};

const RELOAD_PAUSE: Duration = Duration::from_secs(1);
const DRAIN_TIME: Duration = Duration::from_secs(5);

/// Sends the answer. It is dropped unsent if the commit fails.
type Answer = Box<dyn FnOnce() + Send>;

struct Request {
    apply: Box<dyn FnOnce(&mut Live) -> Answer + Send>,
    is_awaited: bool,
}

#[derive(Clone)]
pub(crate) struct Daemon {
    requests: mpsc::UnboundedSender<Request>,
    commits: watch::Receiver<()>,
    /// `None` while timers fire, or the state is reloaded.
    view: watch::Sender<Option<Arc<View>>>,
    turns: Arc<turns::Turns>,
    tenure: Tenure,
    /// As it is stored.
    pause: watch::Sender<Pause>,
    pub tally: Arc<Tally>,
    pub by_hand: Arc<by_hand::ByHand>,
}

impl Daemon {
    pub async fn start(
        store: Store,
        vault: Arc<Vault>,
        data: Arc<DataDir>,
        tenure: Tenure,
    ) -> std::result::Result<Self, StartError> {
        let (sender, requests) = mpsc::unbounded_channel();
        let (commits, watcher) = watch::channel(());
        let daemon = Self {
            requests: sender,
            commits: watcher,
            view: <_>::default(),
            turns: Arc::default(),
            tenure,
            pause: <_>::default(),
            tally: Arc::default(),
            by_hand: Arc::default(),
        };
        owner::start(daemon.clone(), requests, commits, store, vault, data).await?;
        Ok(daemon)
    }

    /// Runs `request` on the live state, and answers once all that it saw or did is durable.
    /// A request that returns an error must have changed nothing.
    pub async fn ask<T: Send + 'static>(
        &self,
        request: impl FnOnce(&mut Live) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        self.send(true, |live| {
            let result = request(live);
            Box::new(|| drop(sender.send(result)))
        });
        answer.await.unwrap_or(Err(Error::Unavailable))
    }

    /// For what may be lost if the commit fails.
    fn tell(&self, request: impl FnOnce(&mut Live) + Send + 'static) {
        self.send(false, |live| {
            request(live);
            Box::new(|| ())
        });
    }

    /// Repeats a request until it is durable, so it must be harmless to repeat.
    async fn insist(&self, request: impl FnOnce(&mut Live) + Clone + Send + 'static) {
        let once = move |live: &mut Live| {
            request(live);
            Ok(())
        };
        while self.ask(once.clone()).await.is_err() {
            tokio::time::sleep(RELOAD_PAUSE).await;
        }
    }

    fn send(&self, is_awaited: bool, apply: impl FnOnce(&mut Live) -> Answer + Send + 'static) {
        // The loop holds a sender itself, and ends only with the runtime.
        drop(self.requests.send(Request { apply: Box::new(apply), is_awaited }));
    }

    /// For all that speaks to an engine. It runs only while the lease holds.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> tokio::task::JoinHandle<T> {
        tokio::spawn(self.while_leading(work))
    }

    pub fn while_leading<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        self.tenure.clone().guard(work)
    }

    /// Marked as changed after each commit.
    pub fn commits(&self) -> watch::Receiver<()> {
        let mut commits = self.commits.clone();
        commits.mark_unchanged();
        commits
    }

    pub async fn drain(&self) {
        let mut commits = self.commits();
        let drained = async {
            while let Ok(false) = self.ask(|live| Ok(live.drain())).await {
                drop(commits.changed().await);
            }
        };
        let both = async { tokio::join!(drained, self.by_hand.end_all()) };
        drop(tokio::time::timeout(DRAIN_TIME, both).await);
    }
}
