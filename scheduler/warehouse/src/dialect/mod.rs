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

pub(crate) use self::hive::Hive;
pub(crate) use self::spelling::Dialect;
pub(crate) use self::sqlite::Sqlite;
pub(crate) use self::trino::{Trino, in_session_zone};
pub(crate) use self::types::{Family, family, holds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Embedded,
    Trino,
    Hive,
    Spark,
    Postgres,
    Hologres,
}

impl Engine {
    pub(crate) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Embedded => &sqlite::Sqlite,
            Self::Trino => &trino::Trino,
            Self::Hive => &hive::Hive { is_spark: false },
            Self::Spark => &hive::Hive { is_spark: true },
            Self::Postgres => &postgres::Postgres { is_hologres: false },
            Self::Hologres => &postgres::Postgres { is_hologres: true },
        }
    }
}
