//! How each engine makes and replaces tables. Each has one file, which implements [`Storage`].

mod hive;
mod hologres;
mod interface;
mod layout;
mod messages;
mod postgres;
mod sqlite;
mod trino;

pub(crate) use self::interface::Storage;
pub(crate) use self::layout::{Layout, TypedColumn};
use super::{Halt, Run};
use crate::Engine;
use crate::dialect::Hive;

/// Prepares the session, and finds out how the engine keeps the table that the run builds.
pub(crate) async fn open(run: &mut Run<'_>) -> Result<Box<dyn Storage>, Halt> {
    let table = &run.job.build.target.name;
    match run.job.engine {
        Engine::Embedded => sqlite::open(run, table).await,
        Engine::Trino => trino::open(run, table).await,
        Engine::Hive => hive::open(run, Hive { is_spark: false }).await,
        Engine::Spark => hive::open(run, Hive { is_spark: true }).await,
        Engine::Postgres => Ok(Box::new(postgres::PostgresTables)),
        Engine::Hologres => Ok(Box::new(hologres::Hologres)),
    }
}
