//! How each engine makes and replaces tables. Each has one file, which implements [`Storage`].

mod hive;
mod hologres;
mod interface;
mod layout;
mod messages;
mod postgres;
mod sqlite;
mod trino;

use rota_core::EngineKind;

use super::{Halt, Run};
use crate::dialect::Hive;

pub(crate) use self::interface::Storage;
pub(crate) use self::layout::{Layout, TypedColumn};

/// Prepares the session, and finds out how the engine keeps the table that the run builds.
pub(crate) async fn open(run: &mut Run<'_>) -> Result<Box<dyn Storage>, Halt> {
    let table = &run.job.build.target.name;
    match run.job.engine {
        EngineKind::Embedded => sqlite::open(run, table).await,
        EngineKind::Trino => trino::open(run, table).await,
        EngineKind::Hive => hive::open(run, Hive { is_spark: false }).await,
        EngineKind::Spark => hive::open(run, Hive { is_spark: true }).await,
        EngineKind::Postgres => Ok(Box::new(postgres::PostgresTables)),
        EngineKind::Hologres => Ok(Box::new(hologres::Hologres)),
    }
}
