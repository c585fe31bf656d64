//! Dispatch pauses when going on could repeat writes, or use up slots of the future.

use rota_protocol::{Pause, Result, time};
use serde_json::json;

use super::clock::{LeapDetector, pause_after, trusted_time};
use super::daemon::Daemon;
use super::live::LiveState;
use crate::audit::audit_entry;

impl LiveState {
    pub(crate) fn keep_time(&mut self, clock: &mut LeapDetector) {
        let now = clock.read();
        if clock.leap().is_some() {
            self.set_pause(pause_after(self.pause, clock.leap()));
        }
        self.view.scheduler.advance(trusted_time(self.pause, now));
    }

    pub(super) fn set_pause(&mut self, pause: Pause) {
        self.pause = pause;
        self.scheduler.set_paused(pause.is_on());
        self.batch.pause =
            Some((pause.restored, pause.clock_before.map(|time| time.timestamp_millis())));
    }
}

impl Daemon {
    /// Returns the pause as it was last stored.
    pub fn pause(&self) -> Pause {
        *self.pause.borrow()
    }

    /// Lets dispatch go on, with the state and the clock as they are.
    pub async fn resume(&self, actor: String) -> Result<()> {
        self.ask(move |live| {
            if live.pause.is_on() {
                let causes = json!(live.pause);
                live.batch.audit.push(audit_entry(&actor, None, "dispatch.resume", "", &causes));
                live.set_pause(Pause::default());
                live.scheduler.advance(time::now());
            }
            Ok(())
        })
        .await
    }

    /// Resumes an attempt that was live at start-up. After a restore it waits for the administrator
    /// too, since the attempt may have gone on after the backup.
    pub(crate) fn adopt(&self, work: impl Future<Output = ()> + Send + 'static) {
        let mut pause = self.pause.subscribe();
        self.spawn(async move {
            drop(pause.wait_for(|pause| !pause.restored).await);
            work.await;
        });
    }
}
