//! This module reports the daemon's status to systemd. It does nothing without `NOTIFY_SOCKET`.

use rota_service::{Node, Position};
use sd_notify::NotifyState;

fn notify(states: &[NotifyState]) {
    if let Err(error) = sd_notify::notify(states) {
        tracing::warn!("cannot notify systemd: {error}");
    }
}

/// Reports to systemd for ever. The watchdog's pings stop if the scheduler no longer answers. They
/// go on through trouble with the database, since a restart would not cure that.
pub async fn report(node: &Node) {
    notify(&[NotifyState::Ready]);
    let Some(limit) = sd_notify::watchdog_enabled() else { return std::future::pending().await };
    loop {
        let position = node.position().borrow().clone();
        let status = match position {
            Position::Leader(service) => {
                service.pulse().await;
                service.ready().await.map_or_else(|why| why.to_string(), |()| "leading".into())
            }
            Position::Standby(standby) => format!("standing by for {}", standby.leader_url),
            Position::NoLeader(why) => why.to_string(),
        };
        notify(&[NotifyState::Watchdog, NotifyState::Status(&status)]);
        tokio::time::sleep(limit / 12).await;
    }
}

pub fn stopping() {
    notify(&[NotifyState::Stopping]);
}
