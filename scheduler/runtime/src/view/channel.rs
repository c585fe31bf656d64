//! A channel as the loop keeps it.

use rota_protocol::{Channel, json};
use rota_store::rows;

/// A channel as the loop keeps it.
#[derive(Clone)]
pub struct StoredChannel {
    pub channel: Channel,
    pub sealed: Vec<u8>,
}

impl StoredChannel {
    pub fn read(row: rows::Channel) -> serde_json::Result<Self> {
        Ok(Self { channel: serde_json::from_str(&row.settings)?, sealed: row.sealed })
    }

    pub fn row(&self) -> rows::Channel {
        rows::Channel {
            name: self.channel.name.clone(),
            tenant: self.channel.tenant().to_owned(),
            settings: json(&self.channel),
            sealed: self.sealed.clone(),
        }
    }
}
