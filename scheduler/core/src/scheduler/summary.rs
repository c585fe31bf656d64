//! What a scan needs of each task, kept side by side.
//!
//! A task and its instances are scattered in memory, and a scan of 100,000 mostly waits for them.

use crate::instance::Phase;
use crate::{Calendar, Slot, Span, State, Task};

/// A daily task usually has two open instances: today's and tomorrow's.
const FEW: usize = 2;

#[derive(Debug, Clone)]
pub struct TaskSummary {
    pub calendar: Calendar,
    pub is_retired: bool,
    pub(crate) has_stale: bool,
    has_running: bool,
    has_stopped: bool,
    earliest: Option<Slot>,
    /// Its last unbroken run of instances.
    last_run: Option<Span>,
    /// Its open instances, if they are few.
    open: Option<[Option<(Slot, State)>; FEW]>,
}

impl TaskSummary {
    pub(super) fn of(task: &Task) -> Self {
        let few = || {
            let open = task.pending.iter().chain(&task.stopped);
            let mut open = open.map(|(&slot, entry)| (slot, entry.instance.state));
            std::array::from_fn(|_| open.next())
        };
        Self {
            calendar: task.calendar().clone(),
            is_retired: task.is_retired(),
            has_stale: !task.stale.is_empty(),
            has_running: !task.running.is_empty(),
            has_stopped: !task.stopped.is_empty(),
            earliest: task.ledger.earliest,
            last_run: task.ledger.existing.spans().last().copied(),
            open: (task.pending.len() + task.stopped.len() <= FEW).then(few),
        }
    }

    /// The span runs from the first instance to the last, without history that was adopted before
    /// them.
    pub(crate) fn lifetime(&self) -> Option<Span> {
        Span::new(self.earliest?, self.last_run?.last)
    }

    /// Returns false only if no instance is in this state.
    pub(crate) fn may_have(&self, state: State) -> bool {
        match (state.phase(), self.open) {
            (Phase::Succeeded, _) => true,
            (_, Some(few)) => few.iter().flatten().any(|&(_, found)| found == state),
            (Phase::Stopped, None) => self.has_stopped,
            (Phase::Pending, None) => self.has_running || state != State::Running,
        }
    }

    /// Returns the states of the open instances in a span, or `None` if the whole task must be
    /// read.
    pub(crate) fn open_within(&self, span: Span) -> Option<impl Iterator<Item = State>> {
        let few = self.open?.into_iter().flatten();
        Some(few.filter(move |(slot, _)| span.range().contains(slot)).map(|(_, state)| state))
    }

    /// Counts the slots of a span that have an instance, or returns `None` if the whole task must
    /// be read.
    pub(crate) fn existing_within(&self, span: Span) -> Option<usize> {
        let run = self.last_run.filter(|run| run.first <= span.first)?;
        Some(run.overlap(span).map_or(0, |part| self.calendar.count(part)))
    }
}
