//! One table, with its writers and readers.

use rota_core::analysis::Role;
use rota_protocol::{Error, Result, TableDetail, TableId, TableUser};
use rota_runtime::{View, Writer};

use super::graph::graph_around;
use super::users::{Users, latest_date};
use crate::access::Caller;
use crate::monitoring::messages;
use crate::service::Service;

const MAX_LISTED: usize = 500;

fn writing_user(view: &View, &Writer { task, derived, write }: &Writer) -> TableUser {
    TableUser {
        role: Some(write.role.into()),
        latest_date: latest_date(view, task, write),
        ..TableUser::new(task, derived)
    }
}

impl Service {
    pub async fn table(&self, caller: &Caller, mut table: TableId) -> Result<TableDetail> {
        let caller = caller.clone();
        table.name = table.name.to_lowercase();
        let describe = move |view: &View| {
            let mut users = Users::of(view, &caller, &table);
            if users.naming(&table.name).next().is_none() {
                return Err(Error::NotFound(messages::table_not_found(&table.name, table.place())));
            }
            users.writers.sort_by_key(|writer| {
                (writer.write.role == Role::Tidies, writer.task.spec.schedule.is_manual())
            });
            let writers = users.writers.iter().map(|writer| writing_user(view, writer));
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
                graph: graph_around(view, &caller, &table),
                table,
            })
        };
        self.daemon.read(describe).await
    }
}
