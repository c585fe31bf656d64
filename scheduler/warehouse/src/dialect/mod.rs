//! How each engine spells SQL. Each has one file, which implements [`Dialect`].
//!
//! How an engine makes and replaces tables is in `run/storage`.

mod days;
mod fragment;
mod hive;
mod postgres;
mod reserved;
mod spelling;
mod sqlite;
mod trino;
mod types;

use rota_core::EngineKind;

pub(crate) use self::hive::Hive;
pub(crate) use self::spelling::Dialect;
pub(crate) use self::sqlite::Sqlite;
pub(crate) use self::trino::{Trino, in_session_zone};
pub(crate) use self::types::{Family, family, holds};

pub(crate) fn dialect_of(engine: EngineKind) -> &'static dyn Dialect {
    match engine {
        EngineKind::Embedded => &sqlite::Sqlite,
        EngineKind::Trino => &trino::Trino,
        EngineKind::Hive => &hive::Hive { is_spark: false },
        EngineKind::Spark => &hive::Hive { is_spark: true },
        EngineKind::Postgres => &postgres::Postgres { is_hologres: false },
        EngineKind::Hologres => &postgres::Postgres { is_hologres: true },
    }
}
