//! One table, with its writers and readers.

use chrono::NaiveDate;
use rota_core::analysis::Role;
use rota_definitions::{Derived, Task};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::users::{Users, latest_date};
use super::{TableGraph, TableId};
use crate::caller::not_found;
use crate::daemon::View;
use crate::lineage::Writer;
use crate::{Caller, Result, Service};

const MAX_LISTED: usize = 500;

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

impl TableUser {
    pub(super) fn new(task: &Task, derived: &Derived) -> Self {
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

    fn writing(view: &View, &Writer { task, derived, write }: &Writer) -> Self {
        Self {
            role: Some(write.role.into()),
            latest_date: latest_date(view, task, write),
            ..Self::new(task, derived)
        }
    }
}

impl Service {
    pub async fn table(&self, caller: &Caller, mut table: TableId) -> Result<TableDetail> {
        let caller = caller.clone();
        table.name = table.name.to_lowercase();
        let describe = move |view: &View| {
            let mut users = Users::of(view, &caller, &table);
            if users.naming(&table.name).next().is_none() {
                return Err(not_found(
                    "table",
                    format_args!("{} on {}", table.name, table.place()),
                ));
            }
            users.writers.sort_by_key(|writer| {
                (writer.write.role == Role::Tidies, writer.task.spec.schedule.is_manual())
            });
            let writers = users.writers.iter().map(|writer| TableUser::writing(view, writer));
            let readers =
                users.readers.iter().map(|reader| TableUser::new(reader.task, reader.derived));
            Ok(TableDetail {
                latest_date: users.latest_date(view),
                writers: writers.take(MAX_LISTED).collect(),
                readers: readers.take(MAX_LISTED).collect(),
                more_writers: users.writers.len().saturating_sub(MAX_LISTED),
                more_readers: users.readers.len().saturating_sub(MAX_LISTED),
                hidden_writers: users.hidden_writers,
                hidden_readers: users.hidden_readers,
                graph: TableGraph::around(view, &caller, &table),
                table,
            })
        };
        self.daemon.read(describe).await
    }
}
