//! Opens sessions that read SQL as it is written, in the task's time zone.

use serde::{Deserialize, Serialize};

use super::rpc::{Error, Id, Rpc};
use crate::Observer;

const HIVE_ZONE: &str = "hive.local.time.zone";

/// Each names its settings differently, and Hive refuses a `hive.` setting that it does not know.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Spark,
    Hive,
    HiveWithoutZones,
}

pub(super) struct Server {
    pub rpc: Rpc,
    pub product: Product,
    pub user: String,
    pub database: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpenSession {
    pub id: Id,
    pub is_spark: bool,
}

impl Server {
    pub async fn open(
        &self,
        zone: Option<&str>,
        observer: &mut dyn Observer,
    ) -> Result<OpenSession, Error> {
        let mut product = self.product;
        let id = match self.open_as(product, zone).await {
            Err(error) if error.is_refusal_with(&format!("{HIVE_ZONE} does not exist")) => {
                product = Product::HiveWithoutZones;
                self.open_as(product, zone).await?
            }
            other => other?,
        };
        if product == Product::Spark {
            return Ok(OpenSession { id, is_spark: true });
        }
        // Spark takes Hive's settings and ignores them, and then turns `${x}` into nothing.
        let is_spark = self.rpc.is_spark(&id).await;
        if let Ok(false) = is_spark {
            if product == Product::HiveWithoutZones {
                observer.note("this Hive has no session time zone, so its own applies".into());
            }
            return Ok(OpenSession { id, is_spark: false });
        }
        let _ = self.rpc.close_session(&id).await;
        Ok(OpenSession { is_spark: is_spark?, id: self.open_as(Product::Spark, zone).await? })
    }

    async fn open_as(&self, product: Product, zone: Option<&str>) -> Result<Id, Error> {
        let mut settings = vec![("set:hiveconf:hive.variable.substitute", "false")];
        settings.push(match product {
            Product::Spark => ("set:hiveconf:spark.sql.variable.substitute", "false"),
            // Without this, a column of `SELECT *` is named `table.column`.
            _ => ("set:hiveconf:hive.resultset.use.unique.column.names", "false"),
        });
        settings.extend(zone.and_then(|zone| match product {
            Product::Spark => Some(("set:hiveconf:spark.sql.session.timeZone", zone)),
            Product::Hive => Some(("set:hiveconf:hive.local.time.zone", zone)),
            Product::HiveWithoutZones => None,
        }));
        settings.extend(self.database.as_deref().map(|name| ("use:database", name)));
        self.rpc.open_session(&self.user, &settings).await
    }
}
