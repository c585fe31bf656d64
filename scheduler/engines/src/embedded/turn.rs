//! The right to write to a source: one session has it at a time, in order of asking.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{Mutex as Queue, OwnedMutexGuard};
use tokio::time::timeout;

use crate::Observer;

const QUIET_WAIT: Duration = Duration::from_secs(1);

/// The queues are kept by folder, since a source's old engine may still be running when a new one
/// is built.
static QUEUES: Mutex<BTreeMap<PathBuf, Weak<Queue<()>>>> = Mutex::new(BTreeMap::new());

pub(super) type WriteTurn = OwnedMutexGuard<()>;

#[derive(Clone)]
pub(super) struct WriteQueue(Arc<Queue<()>>);

impl WriteQueue {
    pub fn of(folder: &Path) -> Self {
        let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(folder).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(folder.to_owned(), Arc::downgrade(&queue));
        Self(queue)
    }

    pub async fn wait(&self, observer: &mut dyn Observer) -> WriteTurn {
        let mut turn = pin!(self.0.clone().lock_owned());
        if let Ok(turn) = timeout(QUIET_WAIT, &mut turn).await {
            return turn;
        }
        observer.note("waiting for another write to this source to end".into());
        turn.await
    }
}
