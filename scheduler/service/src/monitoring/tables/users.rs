//! This module finds the tasks that use one table, among those that the caller may see.

use std::collections::HashMap;

use chrono::{NaiveDate, TimeDelta};
use rota_core::SourceName;
use rota_core::analysis::{Role, TableWrite, may_be_same};
use rota_definitions::{Derived, Task};
use rota_protocol::TableId;
use rota_runtime::{Side, Tables, View, Writer};

use crate::access::Caller;

pub(super) struct Reader<'a> {
    pub task: &'a Task,
    pub derived: &'a Derived,
}

/// Both lists are ordered by task, and hold each task once.
#[derive(Default)]
pub(super) struct Users<'a> {
    pub writers: Vec<Writer<'a>>,
    pub readers: Vec<Reader<'a>>,
    pub hidden_writers: usize,
    pub hidden_readers: usize,
}

impl<'a> Users<'a> {
    pub fn of(view: &'a View, caller: &Caller, table: &TableId) -> Self {
        let Ok(source) = table.source.as_ref().map(|_| table.place().parse()).transpose() else {
            return Self::default();
        };
        let mut writers = view.writers(&table.tenant, source.as_ref(), &table.name);
        // A task may write the table under two names. Only its most important role is kept.
        writers
            .sort_by_key(|writer| (&writer.task.spec.name, std::cmp::Reverse(writer.write.role)));
        writers.dedup_by_key(|writer| &writer.task.spec.name);
        let mut readers = readers(view, source.as_ref(), table);
        let (all_writers, all_readers) = (writers.len(), readers.len());
        writers.retain(|writer| caller.sees(&writer.task.spec.name));
        readers.retain(|reader| caller.sees(&reader.task.spec.name));
        Self {
            hidden_writers: all_writers - writers.len(),
            hidden_readers: all_readers - readers.len(),
            writers,
            readers,
        }
    }

    /// Returns the tasks that spell the table's name exactly like this. The others might mean
    /// another table.
    pub fn naming(&self, name: &str) -> impl Iterator<Item = &'a Task> {
        let writers = (self.writers.iter())
            .filter(move |writer| writer.derived.usage.written_tables().any(|table| table == name));
        let readers = (self.readers.iter())
            .filter(move |reader| reader.derived.usage.read_tables().any(|read| read == name));
        writers.map(|writer| writer.task).chain(readers.map(|reader| reader.task))
    }

    pub fn latest_date(&self, view: &View) -> Option<NaiveDate> {
        self.writers.iter().filter_map(|writer| latest_date(view, writer.task, writer.write)).max()
    }
}

/// Finds a table's readers by the rule that derives edges, so a task is listed wherever it would
/// wait.
fn readers<'a>(view: &'a View, source: Option<&SourceName>, table: &TableId) -> Vec<Reader<'a>> {
    let mut known: HashMap<&str, bool> = HashMap::new();
    let mut means_table = |read: &'a str| {
        let finds_its_writer = || {
            let writers = view.writers(&table.tenant, source, read);
            writers.iter().any(|writer| writer.write.table == table.name)
        };
        read == table.name
            || may_be_same(read, &table.name) && *known.entry(read).or_insert_with(finds_its_writer)
    };
    let mut found = Vec::new();
    for name in view.index().candidates(&table.tenant, Side::Reads, &table.name) {
        let Some((task, derived)) = view.analysed(name) else { continue };
        let is_there = name.tenant() == table.tenant && task.may_have_tables_on(source);
        if is_there && derived.usage.read_tables().any(&mut means_table) {
            found.push(Reader { task, derived });
        }
    }
    found
}

/// Returns the table's latest date that this task has written. A task that only tidies has none.
pub(super) fn latest_date(view: &View, task: &Task, write: &TableWrite) -> Option<NaiveDate> {
    let runs = view.scheduler.task(view.scheduler.find(&task.spec.name)?);
    match write.role {
        Role::Tidies => None,
        _ if task.spec.kind.is_generated() => runs.built().last(),
        _ => {
            let days = TimeDelta::days(write.dates.map_or(0, |dates| dates.last).into());
            runs.latest_success()?.bizdate().checked_add_signed(days)
        }
    }
}
