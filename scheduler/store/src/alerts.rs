//! Channels, incidents and the outbox.

use std::collections::BTreeMap;

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, NotSet, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait,
};

use crate::rows::{self, channel, delivery, incident};
use crate::writes::{active, insert, upsert};
use crate::{Incident, Json, Result, Store};

/// A batch's part that concerns alerts.
#[derive(Debug, Default, PartialEq)]
pub struct AlertWrites {
    pub channels: Vec<rows::Channel>,
    removed_channels: Vec<String>,
    /// The key is the cause and the alert. `None` removes the incident.
    pub incidents: BTreeMap<(String, String), Option<Json<Incident>>>,
    pub deliveries: Vec<rows::Delivery>,
}

impl AlertWrites {
    pub fn remove_channel(&mut self, name: String) {
        self.channels.retain(|row| row.name != name);
        self.deliveries.retain(|row| row.channel != name);
        self.removed_channels.push(name);
    }

    pub(crate) async fn write(self, db: &DatabaseTransaction) -> Result<()> {
        for name in self.removed_channels {
            channel::Entity::delete_by_id(name).exec(db).await?;
        }
        insert(db, active(self.channels)).await?;
        let mut open = Vec::new();
        for ((cause, alert_id), incident) in self.incidents {
            match incident {
                Some(incident) => open.push(rows::Incident { cause, alert_id, incident }),
                None => {
                    incident::Entity::delete_by_id((cause, alert_id)).exec(db).await?;
                }
            }
        }
        upsert(db, active(open), None).await?;
        insert(db, active(self.deliveries).map(|row| delivery::ActiveModel { id: NotSet, ..row }))
            .await
    }
}

impl Store {
    /// Returns the oldest pending delivery of each channel.
    pub async fn next_deliveries(&self) -> Result<Vec<rows::Delivery>> {
        let oldest = delivery::Entity::find()
            .select_only()
            .expr(delivery::Column::Id.min())
            .filter(delivery::Column::DueAt.is_not_null())
            .group_by(delivery::Column::Channel);
        let query =
            delivery::Entity::find().filter(delivery::Column::Id.in_subquery(oldest.into_query()));
        Ok(query.all(&self.readers).await?)
    }

    /// Stores how a try went, unless its channel has been removed meanwhile, and clears away what
    /// is older than `forget_before`.
    pub async fn record_delivery(&self, row: &rows::Delivery, forget_before: i64) -> Result<()> {
        let db = self.writer.begin().await?;
        delivery::Entity::update_many()
            .col_expr(delivery::Column::Tries, Expr::value(row.tries))
            .col_expr(delivery::Column::DueAt, Expr::value(row.due_at))
            .col_expr(delivery::Column::DeliveredAt, Expr::value(row.delivered_at))
            .col_expr(delivery::Column::Error, Expr::value(row.error.clone()))
            .filter(delivery::Column::Id.eq(row.id))
            .exec(&db)
            .await?;
        delivery::Entity::delete_many()
            .filter(delivery::Column::CreatedAt.lt(forget_before))
            .exec(&db)
            .await?;
        Ok(db.commit().await?)
    }

    /// The latest come first.
    pub async fn deliveries(
        &self,
        tenant: &str,
        before_id: i64,
        limit: u64,
    ) -> Result<Vec<rows::Delivery>> {
        let query = delivery::Entity::find()
            .filter(delivery::Column::Tenant.eq(tenant))
            .filter(delivery::Column::Id.lt(before_id));
        Ok(query.order_by_desc(delivery::Column::Id).limit(limit).all(&self.readers).await?)
    }
}
