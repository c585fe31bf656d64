//! These methods read the latest view, which never holds the loop up.

use std::sync::Arc;

use chrono::TimeDelta;
use rota_protocol::{Result, time};

use super::daemon::{Daemon, RELOAD_PAUSE};
use crate::view::View;

/// If the view's time is older than this, the loop is idle, and is woken to read the clock first.
const FRESH_FOR: TimeDelta = TimeDelta::seconds(1);

impl Daemon {
    /// Returns the latest view. All of it is durable, and it holds every acknowledged change.
    pub async fn view(&self) -> Result<Arc<View>> {
        let latest = || self.view.borrow().clone();
        let is_fresh = |view: &Arc<View>| (time::now() - view.scheduler.now()).abs() < FRESH_FOR;
        if let Some(view) = latest().filter(is_fresh) {
            return Ok(view);
        }
        loop {
            self.ask(|_| Ok(())).await?;
            if let Some(view) = latest() {
                return Ok(view);
            }
        }
    }

    /// Returns the latest view, and waits instead of failing while the loop reloads. Attempts need
    /// this.
    pub(crate) async fn view_once_loaded(&self) -> Arc<View> {
        loop {
            match self.view().await {
                Ok(view) => return view,
                Err(_) => tokio::time::sleep(RELOAD_PAUSE).await,
            }
        }
    }

    /// Runs `reader` on a thread of its own, since it may look at every task.
    pub async fn read<T: Send + 'static>(
        &self,
        reader: impl FnOnce(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let view = self.view().await?;
        tokio::task::spawn_blocking(move || reader(&view)).await?
    }
}
