//! Which instances a write must make stale.

use std::collections::BTreeSet;

use chrono::Days;
use rota_core::{CrossCycle, State};

use super::model::{Model, Position};

impl Model {
    fn reads(&self, reader: Position, read: Position) -> bool {
        let task = &self.tasks[reader.0];
        let follows = task.spec.cross_cycle == CrossCycle::SelfSuccess
            && reader.0 == read.0
            && read.1 < reader.1
            && task.has(self.slot(read))
            && task.cells[read.1 + 1..reader.1].iter().all(|cell| cell.state.is_none());
        follows || self.edges(reader).any(|(_, id, slots)| id == read.0 && slots.contains(&read.1))
    }

    /// Returns the fresh successes and live attempts that have read `written`, however indirectly.
    pub fn spoiled_by(&self, written: Position) -> BTreeSet<Position> {
        let mut spoiled = BTreeSet::new();
        let mut frontier = vec![written];
        while let Some(read) = frontier.pop() {
            if !self.tasks[read.0].has_begun(self.slot(read)) {
                continue;
            }
            // No instance reads a slot that is days later than its own.
            let earliest = self.slot(read).date - Days::new(3);
            for (id, task) in self.tasks.iter().enumerate() {
                let recent = task.slots.partition_point(|slot| slot.date < earliest);
                for (index, cell) in task.cells.iter().enumerate().skip(recent) {
                    if matches!(cell.state, Some(State::Success | State::Running))
                        && !cell.stale
                        && task.has(&task.slots[index])
                        && self.reads((id, index), read)
                        && spoiled.insert((id, index))
                        && cell.state == Some(State::Success)
                    {
                        frontier.push((id, index));
                    }
                }
            }
        }
        spoiled
    }

    pub fn reads_stale_data(&self, position: Position) -> bool {
        self.needs(position).into_iter().filter(|need| need.is_read).any(|need| {
            let cells = &self.tasks[need.task].cells[need.slots];
            cells.iter().any(|cell| cell.stale && cell.state == Some(State::Success))
        })
    }
}
