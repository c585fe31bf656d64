//! Staleness: a success whose input has been rewritten since it started.

use super::{NeedKind, Scheduler};
use crate::{Instance, Key, Span, State, TaskId};

impl Scheduler {
    /// Flags everything that read a rewritten instance, however indirectly.
    pub(super) fn flag_readers(&mut self, rewritten: Key) {
        self.flag_all(self.readers(rewritten));
    }

    pub(super) fn flag_all(&mut self, mut readers: Vec<(TaskId, Span)>) {
        while let Some((task, span)) = readers.pop() {
            for key in self.keys(task, span).collect::<Vec<_>>() {
                self.spoil(key);
                // A running reader passes its staleness on when it ends.
                if self.flag(key) && self.state(key) == Some(State::Success) {
                    readers.extend(self.readers(key));
                }
            }
        }
    }

    /// Makes an instance stale, and says whether it had read anything and was fresh.
    pub(super) fn flag(&mut self, key: Key) -> bool {
        if let Some(mut stopped) =
            self.instance(key).filter(|instance| instance.state != State::Running)
            && let Some(left) = stopped.leftover.as_mut().filter(|left| !left.is_stale)
        {
            left.is_stale = true;
            self.put(key, Some(stopped));
        }
        let has_read = |instance: &Instance| {
            !instance.stale && matches!(instance.state, State::Success | State::Running)
        };
        let Some(fresh) = self.instance(key).filter(has_read) else { return false };
        self.put(key, Some(Instance { stale: true, ..fresh }));
        true
    }

    pub(super) fn reads_stale_data(&self, key: Key) -> bool {
        let mut read = self.needs(key).filter(|need| match need.kind {
            NeedKind::Upstream => need.success,
            NeedKind::Own => self.task(key.task).spec.reads_itself(),
            NeedKind::Downstream | NeedKind::Turn => false,
        });
        read.any(|need| self.task(need.task).stale.range(need.span.range()).next().is_some())
    }
}
