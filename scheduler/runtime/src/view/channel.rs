//! The loop keeps alert channels in this form.

use rota_protocol::Channel;
use rota_store::{Json, rows};

#[derive(Clone)]
pub struct StoredChannel {
    pub channel: Channel,
    pub sealed: Vec<u8>,
}

impl StoredChannel {
    pub fn read(row: rows::Channel) -> serde_json::Result<Self> {
        Ok(Self { channel: row.settings.read()?, sealed: row.sealed })
    }

    pub fn row(&self) -> rows::Channel {
        rows::Channel {
            name: self.channel.name.clone(),
            tenant: self.channel.tenant().to_owned(),
            settings: Json::of(&self.channel),
            sealed: self.sealed.clone(),
        }
    }
}
