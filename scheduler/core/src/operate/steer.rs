//! Pausing, resuming and cancelling what a backfill has not started.

use crate::{Instance, Key, Scheduler, Span, State, TaskId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Steering {
    Pause,
    Resume,
    Cancel,
}

impl Instance {
    fn is_unstarted(&self) -> bool {
        match self.state {
            State::Waiting | State::Blocked | State::Queued | State::Frozen => {
                self.retries == 0 && self.recoveries == 0 && self.trying_since.is_none()
            }
            // The live attempt is from before the backfill, whose own run is still to come.
            State::Running => self.run_again,
            _ => false,
        }
    }
}

impl Scheduler {
    /// Returns the instances that steering an operation would change, which is also its preview.
    pub fn steerable(
        &self,
        steering: Steering,
        operation: i64,
        targets: &[(TaskId, Span)],
    ) -> Vec<Key> {
        let applies = |instance: &Instance| match steering {
            Steering::Pause => !instance.paused,
            Steering::Resume => instance.paused,
            Steering::Cancel => true,
        };
        let mut keys = Vec::new();
        for &(id, span) in targets {
            let task = self.task(id);
            let open = task.pending.range(span.range()).chain(task.stopped.range(span.range()));
            let open = open.filter(|(_, open)| {
                let instance = &open.instance;
                instance.operation == Some(operation)
                    && instance.is_unstarted()
                    && applies(instance)
            });
            keys.extend(open.map(|(&slot, _)| Key { task: id, slot }));
        }
        keys.sort();
        keys
    }

    /// `keys` come from [`Self::steerable`], and nothing may have happened since.
    pub fn steer(&mut self, steering: Steering, keys: &[Key]) {
        for &key in keys {
            let Some(instance) = self.instance(key) else { continue };
            let instance = Instance { paused: steering == Steering::Pause, ..instance };
            let next = match (steering, instance.state) {
                (Steering::Cancel, State::Running) => Instance { run_again: false, ..instance },
                (Steering::Cancel, _) => instance.with_state(State::Cancelled),
                _ => instance,
            };
            self.put(key, Some(next));
            self.unsettled.insert(key);
        }
        self.settle();
    }
}
