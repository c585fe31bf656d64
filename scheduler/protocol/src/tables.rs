//! Tables as the tasks' SQL names them, and the lineage around them.

use chrono::NaiveDate;
use rota_core::SourceName;
use rota_core::analysis::{Doubt, Role};
use rota_definitions::{Derived, Task};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

impl TableUser {
    pub fn new(task: &Task, derived: &Derived) -> Self {
        Self {
            task: task.spec.name.to_string(),
            title: task.title.clone(),
            role: None,
            manual: task.spec.schedule.is_manual(),
            external: task.spec.kind == rota_core::TaskKind::External,
            generated: task.spec.kind.is_generated(),
            environment: derived.environment.clone(),
            latest_date: None,
        }
    }
}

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
    pub fn new(tenant: &str, source: Option<&SourceName>, name: &str) -> Self {
        let source = source.map(|source| source.short().to_owned());
        Self { name: name.to_owned(), tenant: tenant.to_owned(), source }
    }

    pub fn used_by(task: &rota_definitions::Task, name: &str) -> Self {
        Self::new(task.spec.name.tenant(), task.source_of_tables(), name)
    }

    /// Returns `tenant/source`, or only the tenant if the table may be on any source.
    pub fn place(&self) -> String {
        match &self.source {
            Some(source) => format!("{}/{source}", self.tenant),
            None => self.tenant.clone(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TableDetail {
    pub table: TableId,
    /// The latest date that a writer which the caller may see has written.
    pub latest_date: Option<NaiveDate>,
    /// By name, with manual ones and then those that only tidy last. At most 500.
    pub writers: Vec<TableUser>,
    /// By name. At most 500.
    pub readers: Vec<TableUser>,
    /// How many are left out of `writers` for its length.
    pub more_writers: usize,
    pub more_readers: usize,
    /// How many writers the caller may not see.
    pub hidden_writers: usize,
    pub hidden_readers: usize,
    pub graph: TableGraph,
}

/// A task that writes or reads a table.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TableUser {
    pub task: String,
    pub title: Option<String>,
    /// Null for a reader.
    pub role: Option<WriteRole>,
    /// It has no schedule, so no edge is derived to it.
    pub manual: bool,
    /// Another system runs it.
    pub external: bool,
    /// Rota writes its SQL, for a model, an indicator, a summary or a zipper.
    pub generated: bool,
    /// That of its project. No edge is derived from one environment to another.
    pub environment: Option<String>,
    /// The latest date that it has written. Null for a reader.
    pub latest_date: Option<NaiveDate>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteRole {
    /// It only removes rows that have been used, or sees that the table exists. Nobody waits for it.
    Tidies,
    Writes,
    /// Each run rewrites the whole table.
    Rebuilds,
}

impl From<Role> for WriteRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Tidies => Self::Tidies,
            Role::Writes => Self::Writes,
            Role::Rebuilds => Self::Rebuilds,
        }
    }
}

/// It has only tasks that the caller may see, and none that only tidies a table.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct TableGraph {
    /// The table itself comes first. At most 60.
    pub nodes: Vec<TableGraphNode>,
    /// Pairs of positions in `nodes`: a table and its reader, or a writer and its table.
    #[schema(value_type = Vec<Vec<usize>>)]
    pub edges: Vec<(usize, usize)>,
    /// The lineage goes on beyond what is here.
    pub is_cut: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TableGraphNode {
    Table(TableId),
    /// Its `role` and `latest_date` are null, since it may write several tables.
    Task(TableUser),
}

/// Its figures count only the tasks that the caller may see.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TableSummary {
    pub table: TableId,
    /// A task that only tidies the table is not counted.
    pub writers: usize,
    pub readers: usize,
    /// The latest date that has been written.
    pub latest_date: Option<NaiveDate>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TaskLineage {
    pub task: String,
    /// That of its project.
    pub environment: Option<String>,
    /// By name.
    pub reads: Vec<TableId>,
    /// By name.
    pub writes: Vec<TaskTable>,
    /// It waits for the writers of what it reads.
    pub derives_edges: bool,
    /// The written ones come first.
    pub edges: Vec<TaskEdge>,
    /// Derived edges that are not in force, since they would close a cycle.
    pub left_out: Vec<TaskEdge>,
    /// The table in which it reads its own earlier output, for which it gets `self_success`.
    pub reads_itself: Option<String>,
    pub turns: Vec<TaskTurn>,
    /// The statements that may use more tables than are listed.
    pub unread: Vec<UnreadStatement>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TaskTable {
    pub table: TableId,
    pub role: WriteRole,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TaskEdge {
    /// Null for a derived edge to a task that the caller may not see.
    pub upstream: Option<String>,
    /// Its keys, such as `window: 7d`. Empty for the plain edge.
    pub matching: String,
    /// It comes from a table that the task reads, and not from `depends_on`.
    pub derived: bool,
    /// The table that a derived edge is for.
    pub table: Option<TableId>,
}

/// A table that one instance at a time may use.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TaskTurn {
    /// Null if a statement hides which.
    pub table: Option<String>,
    /// Only instances of the same business date take turns.
    pub per_date: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UnreadStatement {
    /// From 1.
    pub statement: usize,
    /// `unparsed`, `too_large`, or `hidden` for one that runs code which is kept on the engine.
    #[schema(value_type = String)]
    pub doubt: Doubt,
}
