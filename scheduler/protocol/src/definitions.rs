//! Single definitions and their versions.

use chrono::{DateTime, Utc};
use rota_core::{ProjectName, check_name};
use rota_message::Message;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::documents::{DefinitionId, Kind, Origin};
use crate::error::{Error, Result};

/// One version of a definition.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub version: i32,
    /// The project's revision that brought it.
    pub revision: i32,
    pub origin: Origin,
    pub author: String,
    pub created: DateTime<Utc>,
    /// Null for a version that removed it.
    #[schema(value_type = Option<Object>)]
    pub definition: Option<Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    pub from: i32,
    pub to: i32,
    /// In unified form. Empty if the two are the same.
    pub diff: String,
}

/// An address names one definition.
#[derive(Debug, Clone)]
pub struct Address {
    pub project: ProjectName,
    pub kind: Kind,
    pub name: String,
}

impl Address {
    pub fn settings(project: ProjectName) -> Self {
        let (kind, name) = Kind::settings_id();
        Self { project, kind, name }
    }

    pub fn id(&self) -> Result<DefinitionId> {
        check_name(&self.name).map_err(|error| Error::invalid("name", Message::from(error)))?;
        Ok((self.kind, self.name.clone()))
    }
}
