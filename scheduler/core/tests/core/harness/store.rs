//! A stand-in for the database, which knows only what `flush` handed over.

use std::collections::BTreeMap;

use rota_core::{
    Effects, Instance, Key, Ledger, Scheduler, Slot, SourceName, State, TaskId, TaskSpec, Time,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Default)]
pub struct Store {
    pub sources: BTreeMap<SourceName, u32>,
    tasks: BTreeMap<TaskId, (TaskSpec, Ledger)>,
    /// A row is unique by task and instant, as in the database.
    rows: BTreeMap<(TaskId, i64), (Slot, Instance)>,
}

impl Store {
    pub fn save(&mut self, effects: &Effects, scheduler: &Scheduler) {
        for &id in &effects.ledgers {
            let task = scheduler.task(id);
            self.tasks.insert(id, (task.spec().clone(), task.ledger().clone()));
        }
        for change in &effects.instances {
            let Key { task, slot } = change.key;
            match self.rows.remove(&(task, slot.unix_secs())) {
                Some((stored, row)) => assert_eq!((stored, Some(row.state)), (slot, change.before)),
                // Adopted history has no rows.
                None => assert!(matches!(change.before, None | Some(State::Success)), "{change:?}"),
            }
            if let Some(after) = &change.after {
                self.rows.insert((task, slot.unix_secs()), (slot, after.clone()));
            }
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = (Key, &Instance)> {
        self.rows.iter().map(|(&(task, _), (slot, row))| (Key { task, slot: *slot }, row))
    }

    pub fn restore(&self, now: Time) -> Scheduler {
        let open = self.rows().filter(|(_, row)| row.state != State::Success || row.stale);
        let open = open.map(|(key, row)| (Key { slot: reread(&key.slot), ..key }, reread(row)));
        Scheduler::restore(now, self.sources.clone(), self.tasks.values().map(reread), open)
    }
}

fn reread<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}
