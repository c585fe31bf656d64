//! Reading attempts, logs, operations and the audit log.

use std::collections::{BTreeSet, HashSet};

use rota_protocol::ActionKind;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::rows::{self, attempt, audit_entry, log_line, operation, statement};
use crate::{Named, Result, Store};

/// A look-up tries each of its tasks with each of its slots, so it is kept small.
const INSTANCES_A_LOOKUP: usize = 100;

impl Store {
    /// Returns the attempts of these instances, each named by task and slot. An instance's come in
    /// order.
    pub async fn attempts(&self, instances: &[(i32, i64)]) -> Result<Vec<rows::Attempt>> {
        let mut found = Vec::new();
        for chunk in instances.chunks(INSTANCES_A_LOOKUP) {
            let (tasks, slots): (BTreeSet<i32>, BTreeSet<i64>) = chunk.iter().copied().unzip();
            let wanted: HashSet<&(i32, i64)> = chunk.iter().collect();
            let query = attempt::Entity::find()
                .filter(attempt::Column::TaskId.is_in(tasks))
                .filter(attempt::Column::Slot.is_in(slots));
            let rows = query.all(&self.readers).await?;
            found.extend(rows.into_iter().filter(|row| wanted.contains(&(row.task_id, row.slot))));
        }
        found.sort_by_key(|row| row.id);
        Ok(found)
    }

    pub async fn attempt(&self, id: i64) -> Result<Option<rows::Attempt>> {
        Ok(attempt::Entity::find_by_id(id).one(&self.readers).await?)
    }

    pub async fn statements(&self, attempt_id: i64) -> Result<Vec<rows::Statement>> {
        let statements =
            statement::Entity::find().filter(statement::Column::AttemptId.eq(attempt_id));
        Ok(statements.order_by_asc(statement::Column::Position).all(&self.readers).await?)
    }

    pub async fn log(
        &self,
        attempt_id: i64,
        after_id: i64,
        limit: u64,
    ) -> Result<Vec<rows::LogLine>> {
        let lines = log_line::Entity::find()
            .filter(log_line::Column::AttemptId.eq(attempt_id))
            .filter(log_line::Column::Id.gt(after_id));
        Ok(lines.order_by_asc(log_line::Column::Id).limit(limit).all(&self.readers).await?)
    }

    /// Returns the id of the line that is `lines` before the last one up to `last_id`.
    pub async fn log_line_before(
        &self,
        attempt_id: i64,
        last_id: i64,
        lines: u64,
    ) -> Result<Option<i64>> {
        let ids = log_line::Entity::find()
            .select_only()
            .column(log_line::Column::Id)
            .filter(log_line::Column::AttemptId.eq(attempt_id))
            .filter(log_line::Column::Id.lte(last_id));
        Ok(ids
            .order_by_desc(log_line::Column::Id)
            .offset(lines)
            .into_tuple()
            .one(&self.readers)
            .await?)
    }

    pub async fn operation(&self, id: i64) -> Result<Option<rows::Operation>> {
        Ok(operation::Entity::find_by_id(id).one(&self.readers).await?)
    }

    /// The latest come first.
    pub async fn operations(
        &self,
        action: Option<ActionKind>,
        before_id: i64,
        limit: u64,
    ) -> Result<Vec<rows::Operation>> {
        let operations = operation::Entity::find()
            .apply_if(action, |query, action| {
                query.filter(operation::Column::Action.eq(Named(action)))
            })
            .filter(operation::Column::Id.lt(before_id));
        Ok(operations.order_by_desc(operation::Column::Id).limit(limit).all(&self.readers).await?)
    }

    /// Returns the entries of one tenant or of the whole server, latest first.
    pub async fn audit(
        &self,
        tenant: Option<&str>,
        before_id: i64,
        limit: u64,
    ) -> Result<Vec<rows::AuditEntry>> {
        let entries = audit_entry::Entity::find()
            .apply_if(tenant, |query, tenant| query.filter(audit_entry::Column::Tenant.eq(tenant)))
            .filter(audit_entry::Column::Id.lt(before_id));
        Ok(entries.order_by_desc(audit_entry::Column::Id).limit(limit).all(&self.readers).await?)
    }
}
