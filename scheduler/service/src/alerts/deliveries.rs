//! This module lists the deliveries in the outbox.

use rota_protocol::{Delivery, DeliveryState, Page, PageRequest, Result, time};
use rota_store::rows;

use crate::access::Caller;
use crate::service::Service;

fn read_delivery(row: rows::Delivery) -> Result<Delivery> {
    let state = match (row.delivered_at, row.due_at) {
        (Some(_), _) => DeliveryState::Delivered,
        (None, Some(_)) => DeliveryState::Pending,
        (None, None) => DeliveryState::Failed,
    };
    Ok(Delivery {
        id: row.id,
        channel: row.channel,
        state,
        tries: row.tries,
        next_try: row.due_at.map(time::from_ms),
        delivered: row.delivered_at.map(time::from_ms),
        error: row.error.map(|error| error.read()).transpose()?.map(|stored| stored.0),
        alert: row.alert.read()?,
    })
}

impl Service {
    /// Lists the deliveries of the last 30 days, latest first.
    pub async fn deliveries(
        &self,
        caller: &Caller,
        tenant: &str,
        page: &PageRequest,
    ) -> Result<Page<Delivery>> {
        self.require_tenant_admin(caller, tenant).await?;
        let before = page.after()?.unwrap_or(i64::MAX);
        let rows = self.store.deliveries(tenant, before, page.rows()?).await?;
        page.cut(rows.into_iter().map(read_delivery).collect::<Result<_>>()?, |delivery| {
            delivery.id
        })
    }
}
