//! From a table to the tasks that use it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Bound::{Included, Unbounded};

use imbl::OrdSet;
use rota_core::analysis::{Role, TableWrite, bare_name, may_be_same};
use rota_core::{Grain, SourceName, TaskName};
use rota_definitions::{Derived, Task};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Reads,
    Writes,
    Empties,
    /// It has an edge that was left out, which any change in its tenant may let back in.
    LeftOut,
}

/// Each task under a hash of its tenant and of a table's bare name, so a hit is only a candidate.
#[derive(Clone, Default)]
pub struct TableIndex(OrdSet<(u64, Option<TaskName>)>);

fn hash(tenant: &str, side: Side, table: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (tenant, side, bare_name(table)).hash(&mut hasher);
    hasher.finish()
}

fn entries(name: &TaskName, derived: &Derived) -> impl Iterator<Item = (u64, Option<TaskName>)> {
    let reads = derived.usage.read_tables().map(|table| (Side::Reads, table));
    let writes = derived.usage.written_tables().map(|table| (Side::Writes, table));
    let left_out = derived.left_out.first().map(|_| (Side::LeftOut, ""));
    let emptied = derived.usage.writes.iter().filter(|write| write.empties);
    let emptied = emptied.map(|write| (Side::Empties, write.table.as_str()));
    let all = reads.chain(writes).chain(emptied).chain(left_out);
    all.map(|(side, table)| (hash(name.tenant(), side, table), Some(name.clone())))
}

impl TableIndex {
    pub fn replace(&mut self, name: &TaskName, old: Option<&Derived>, new: Option<&Derived>) {
        for entry in old.into_iter().flat_map(|old| entries(name, old)) {
            self.0.remove(&entry);
        }
        self.0.extend(new.into_iter().flat_map(|new| entries(name, new)));
    }

    pub fn candidates(
        &self,
        tenant: &str,
        side: Side,
        table: &str,
    ) -> impl Iterator<Item = &TaskName> + use<'_> {
        let hash = hash(tenant, side, table);
        let from_here = self.0.range((Included((hash, None)), Unbounded));
        from_here.take_while(move |entry| entry.0 == hash).filter_map(|entry| entry.1.as_ref())
    }
}

/// The published tasks, or those that there would be after an edit.
pub trait Tables {
    fn index(&self) -> &TableIndex;

    /// Not one that has been removed.
    fn analysed(&self, name: &TaskName) -> Option<(&Task, &Derived)>;

    /// None for a task without a script, whose word is only of its own date.
    fn script_writes(&self, name: &TaskName) -> Vec<TableWrite> {
        let Some((task, derived)) = self.analysed(name).filter(|(task, _)| task.script.is_some())
        else {
            return Vec::new();
        };
        let mut writes = derived.usage.writes.clone();
        // A task that runs all day is known to write the day that it runs on.
        let is_finer = task.spec.schedule.grain() != Grain::Day;
        for dates in writes.iter_mut().filter_map(|write| write.dates.as_mut()).filter(|_| is_finer)
        {
            (dates.first, dates.last) = (dates.first.min(Some(0)), dates.last.min(0));
        }
        writes
    }

    /// The tasks of a tenant, in any environment, that write a table. Without a source, on any.
    fn writers(&self, tenant: &str, source: Option<&SourceName>, table: &str) -> Vec<Writer<'_>> {
        let mut found = Vec::new();
        for (task, derived) in self
            .index()
            .candidates(tenant, Side::Writes, table)
            .filter_map(|name| self.analysed(name))
        {
            let is_there = task.may_have_tables_on(source);
            let writes = derived
                .usage
                .writes
                .iter()
                .filter(|write| is_there && may_be_same(&write.table, table));
            found.extend(writes.map(|write| Writer { task, derived, write }));
        }
        // A name that leaves out its schema is taken for another only if nobody writes it as it is.
        if found
            .iter()
            .any(|writer| writer.write.table == table && writer.write.role != Role::Tidies)
        {
            found.retain(|writer| writer.write.table == table);
        }
        found
    }
}

pub struct Writer<'a> {
    pub task: &'a Task,
    pub derived: &'a Derived,
    pub write: &'a TableWrite,
}

impl Writer<'_> {
    pub fn is_awaited_by(&self, reader: &Task, derived: &Derived) -> bool {
        self.task.spec.name != reader.spec.name
            && self.is_awaited_in(derived.environment.as_deref())
    }

    /// Whether the table's readers in this environment have a reason to wait for it.
    pub fn is_awaited_in(&self, environment: Option<&str>) -> bool {
        self.write.role != Role::Tidies
            && !self.task.spec.schedule.is_manual()
            && self.derived.environment.as_deref() == environment
    }
}
