//! Reading how long attempts took.

use std::collections::HashMap;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::rows::attempt::{Column, Entity};
use crate::runs::list;
use crate::{Result, Store};

#[derive(Debug, Clone, Copy)]
pub struct AttemptTimes {
    pub slot: i64,
    pub started_at: i64,
    pub finished_at: i64,
}

impl Store {
    /// Returns the successful attempts of each task's latest slots, in no order.
    pub async fn recent_successes(
        &self,
        tasks: &[i32],
        limit: u64,
    ) -> Result<HashMap<i32, Vec<AttemptTimes>>> {
        let latest = format!(
            "FROM attempts WHERE task_id = t.id AND outcome = 'success' \
             ORDER BY slot DESC, id DESC LIMIT {limit}"
        );
        let attempts = match self.is_postgres() {
            true => format!("LATERAL (SELECT * {latest}) a WHERE"),
            false => format!("attempts a WHERE a.id IN (SELECT id {latest}) AND"),
        };
        let sql = format!(
            "SELECT t.id, a.slot, a.started_at, a.finished_at \
             FROM tasks t CROSS JOIN {attempts} t.id IN ({})",
            list(tasks)
        );
        let mut found = HashMap::<_, Vec<_>>::new();
        for row in self.read(sql).await? {
            let (task, slot, started_at, finished_at) = row.try_get_many_by_index()?;
            found.entry(task).or_default().push(AttemptTimes { slot, started_at, finished_at });
        }
        Ok(found)
    }

    /// Returns the tasks with an attempt from `first_id` on that ended at this time or later.
    pub async fn tasks_run_since(&self, first_id: i64, at: i64) -> Result<Vec<i32>> {
        let query = Entity::find()
            .select_only()
            .column(Column::TaskId)
            .filter(Column::Id.gte(first_id))
            .filter(Column::FinishedAt.gte(at));
        Ok(query.distinct().into_tuple().all(&self.readers).await?)
    }
}
