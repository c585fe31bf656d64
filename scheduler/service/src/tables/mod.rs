//! Tables as the tasks' SQL names them: who writes and reads each, and the lineage around it.
//!
//! A table exists for a caller only if a task that they may see uses it.

mod detail;
mod graph;
mod search;
mod task;
mod users;

use rota_core::SourceName;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::detail::{TableDetail, TableUser, WriteRole};
pub use self::graph::{TableGraph, TableGraphNode};
pub use self::search::TableSummary;
pub(crate) use self::task::table_of_edge;
pub use self::task::{TaskEdge, TaskLineage, TaskTable, TaskTurn, UnreadStatement};

/// Tables are ordered by name first, as lists show them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct TableId {
    /// In lower case and with its schema. `${date}` stands for a date in the name.
    pub name: String,
    pub tenant: String,
    /// The source's name within the tenant. Null stands for any source, and comes from an external
    /// task that names none.
    pub source: Option<String>,
}

impl TableId {
    fn new(tenant: &str, source: Option<&SourceName>, name: &str) -> Self {
        let source = source.map(|source| source.short().to_owned());
        Self { name: name.to_owned(), tenant: tenant.to_owned(), source }
    }

    fn used_by(task: &rota_definitions::Task, name: &str) -> Self {
        Self::new(task.spec.name.tenant(), task.source_of_tables(), name)
    }

    /// `tenant/source`, or the tenant alone for a table on any source.
    pub fn place(&self) -> String {
        match &self.source {
            Some(source) => format!("{}/{source}", self.tenant),
            None => self.tenant.clone(),
        }
    }
}
