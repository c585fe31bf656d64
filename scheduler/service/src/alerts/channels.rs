//! Adding, listing, testing and removing channels. Only the server's administrator sets them.

use rota_core::check_name;
use rota_message::Message;
use rota_protocol::{
    AlertKind, Channel, ChannelRequest, ChannelTest, Error, Page, PageRequest, Result, Role,
    Subject,
};
use rota_runtime::{audit_entry, new_alert};
use serde_json::json;

use super::channel::sealed_channel;
use crate::access::Caller;
use crate::service::Service;

impl Service {
    pub async fn channels(
        &self,
        caller: &Caller,
        tenant: &str,
        page: &PageRequest,
    ) -> Result<Page<Channel>> {
        self.require_tenant_admin(caller, tenant).await?;
        page.pick(self.daemon.view().await?.alerts.of_tenant(tenant).cloned(), |channel| {
            channel.name.clone()
        })
    }

    /// Saves a channel as `tenant/channel`, without testing it.
    pub async fn add_channel(
        &self,
        caller: &Caller,
        tenant: &str,
        channel: &str,
        request: ChannelRequest,
    ) -> Result<Channel> {
        let name = self.channel_name(caller, tenant, channel).await?;
        let stored = sealed_channel(name.clone(), request, &self.vault)?;
        let entry =
            audit_entry(&caller.name, Some(tenant), "channel.add", &name, &json!(stored.channel));
        self.daemon.add_channel(stored.clone(), entry).await?;
        Ok(stored.channel)
    }

    /// Removes a channel and all its deliveries, sent or not.
    pub async fn remove_channel(&self, caller: &Caller, tenant: &str, channel: &str) -> Result<()> {
        let name = self.channel_name(caller, tenant, channel).await?;
        let entry = audit_entry(&caller.name, Some(tenant), "channel.remove", &name, &json!({}));
        self.daemon.remove_channel(name, entry).await
    }

    /// Sends a test alert at once, with no retry.
    pub async fn test_channel(
        &self,
        caller: &Caller,
        tenant: &str,
        channel: &str,
    ) -> Result<ChannelTest> {
        let name = self.channel_name(caller, tenant, channel).await?;
        let mut alert = new_alert(AlertKind::Test, tenant, format!("This is a test of {name}"));
        alert.details.push(format!("{} sent it. Nothing is wrong.", caller.name));
        let entry = audit_entry(&caller.name, Some(tenant), "channel.test", &name, &json!({}));
        let stored = self.daemon.view().await?.alerts.channels.get(&name).cloned();
        let stored = stored.ok_or_else(|| Error::not_found(Subject::Channel, &name))?;
        self.daemon.audit(entry).await?;
        let sent = self.send_alert(&stored, &alert).await;
        Ok(ChannelTest { error: sent.err().map(|failure| failure.message) })
    }

    async fn channel_name(&self, caller: &Caller, tenant: &str, channel: &str) -> Result<String> {
        self.require_tenant(caller, tenant).await?;
        caller.require_admin("set where the daemon sends alerts")?;
        check_name(channel).map_err(|error| Error::invalid("channel", Message::from(error)))?;
        Ok(format!("{tenant}/{channel}"))
    }

    /// Alerts tell of every project of the tenant, so a role on one of them is not enough.
    pub(super) async fn require_tenant_admin(&self, caller: &Caller, tenant: &str) -> Result<()> {
        self.require_tenant(caller, tenant).await?;
        caller.require(Role::Admin, caller.role_on(tenant), tenant)
    }
}
