//! The lease says how long this daemon is sure to lead, and records trouble with the database.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use rota_core::Time;
use rota_message::Message;
use rota_store::{Error, Fence};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::messages;

#[derive(Clone)]
pub(crate) struct LeaderLease {
    pub fence: Fence,
    /// The term began at this time, by the database's clock if it has one.
    pub trusted_start: Time,
    /// No other daemon can take over before this. It is `None` on SQLite, where none ever can.
    sure_until: watch::Sender<Option<Instant>>,
    ended: CancellationToken,
    renewal_trouble: watch::Sender<Option<Message>>,
    commit_trouble: watch::Sender<Option<Message>>,
}

impl LeaderLease {
    pub fn new(fence: Fence, trusted_start: Time, sure_until: Option<Instant>) -> Self {
        Self {
            fence,
            trusted_start,
            sure_until: watch::Sender::new(sure_until),
            ended: CancellationToken::new(),
            renewal_trouble: <_>::default(),
            commit_trouble: <_>::default(),
        }
    }

    pub fn note_renewal(&self, result: Result<Instant, Message>) {
        self.renewal_trouble.send_replace(result.clone().err());
        if let Ok(until) = result {
            self.sure_until.send_replace(Some(until));
        }
    }

    pub fn note_commit(&self, error: Option<&Error>) {
        self.commit_trouble.send_replace(error.map(Error::summary));
        if let Some(Error::Fenced) = error {
            self.end();
        }
    }

    pub fn trouble(&self) -> Option<Message> {
        let lapsed = (!self.holds()).then(messages::lease_lapsed);
        self.renewal_trouble.borrow().clone().or(self.commit_trouble.borrow().clone()).or(lapsed)
    }

    pub fn end(&self) {
        self.ended.cancel();
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    fn holds(&self) -> bool {
        let is_sure = self.sure_until.borrow().is_none_or(|until| Instant::now() < until);
        is_sure && !self.ended.is_cancelled()
    }

    /// Lets `work` take a step only while the lease is sure to hold. A process that wakes from a
    /// long pause then sends nothing before it has learnt whether it still leads.
    pub async fn guard<T>(self, work: impl Future<Output = T>) -> T {
        let (mut work, mut renewals) = (pin!(work), self.sure_until.subscribe());
        loop {
            let while_held = poll_fn(|context| match self.holds() {
                true => work.as_mut().poll(context).map(Some),
                false => Poll::Ready(None),
            });
            if let Some(output) = while_held.await {
                return output;
            }
            drop(renewals.changed().await);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::task::{Context, Waker};
    use std::time::Duration;

    use super::*;

    #[test]
    fn work_takes_no_step_after_the_lease_has_run_out_until_it_is_renewed() {
        let later = || Instant::now() + Duration::from_secs(600);
        let lease = LeaderLease::new(Fence::default(), Time::default(), Some(later()));
        let steps = AtomicU32::new(0);
        let mut work = pin!(lease.clone().guard(poll_fn(|_| {
            steps.fetch_add(1, Ordering::Relaxed);
            Poll::<()>::Pending
        })));
        let mut wake = || {
            assert!(work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            steps.load(Ordering::Relaxed)
        };
        assert_eq!(wake(), 1);
        lease.note_renewal(Ok(Instant::now()));
        assert_eq!([wake(), wake()], [1, 1]);
        lease.note_renewal(Ok(later()));
        assert_eq!(wake(), 2);
        lease.note_commit(Some(&Error::Fenced));
        lease.note_renewal(Ok(later()));
        assert_eq!(wake(), 2);
    }
}
