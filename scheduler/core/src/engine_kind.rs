//! The engines that Rota runs SQL on.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::sql::Syntax;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EngineKind {
    Embedded,
    Trino,
    Hive,
    /// Spark's Thrift server.
    Spark,
    /// Rota reaches it over its HTTP API or the PostgreSQL protocol, as the URL says.
    Hologres,
    Postgres,
}

impl EngineKind {
    /// How its scripts are split into statements.
    pub fn syntax(self) -> Syntax {
        match self {
            Self::Embedded | Self::Trino => Syntax::Standard,
            Self::Hive | Self::Spark => Syntax::Hive,
            Self::Hologres | Self::Postgres => Syntax::Postgres,
        }
    }
}
