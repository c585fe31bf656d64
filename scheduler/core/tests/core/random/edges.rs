//! What an instance waits for, found by walking lists of slots.

use std::ops::Range;

use rota_core::{CrossCycle, Edge, Grain, Matching, Period, State, TaskName};

use super::model::{Model, Position};
use super::slots::Slot;

pub struct Need {
    pub task: usize,
    pub slots: Range<usize>,
    pub success: bool,
    pub optional: bool,
    pub is_read: bool,
}

/// Returns how many of the slots come up to and including the last one that passes.
fn through_last(slots: &[Slot], passes: impl Fn(&Slot) -> bool) -> usize {
    slots.iter().rposition(passes).map_or(0, |index| index + 1)
}

fn up_to(upstream: &[Slot], reader: &Slot) -> usize {
    through_last(upstream, |candidate| match candidate.grain {
        Grain::Day => candidate.date <= reader.date,
        Grain::Hour => candidate.hour <= reader.secs,
        Grain::Minute => candidate.secs <= reader.secs,
    })
}

fn matched(edge: &Edge, upstream: &[Slot], previous: &Slot, slot: &Slot) -> Range<usize> {
    let only = |end: usize| end - 1..end;
    match edge.matching {
        Matching::Last => only(up_to(upstream, slot)),
        Matching::Past => only(through_last(upstream, |candidate| candidate.secs <= slot.secs)),
        Matching::Days(..) | Matching::Dates { .. } => {
            unreachable!("random projects have no generated tasks")
        }
        Matching::Window(period) => {
            let (from, to) = period.window(slot.bizdate());
            let first = from
                .map_or(0, |from| through_last(upstream, |candidate| candidate.bizdate() < from));
            first..through_last(upstream, |candidate| candidate.bizdate() <= to)
        }
        Matching::All => {
            let (unread, end) = (up_to(upstream, previous), up_to(upstream, slot));
            let in_whole_day = |&index: &usize| match upstream[index].grain {
                _ if slot.grain != Grain::Day => false,
                Grain::Day => false,
                Grain::Hour => upstream[index].hour + 3600 > previous.midnight,
                Grain::Minute => upstream[index].secs >= previous.midnight,
            };
            let first = (unread.saturating_sub(100)..unread).find(in_whole_day).unwrap_or(unread);
            if first < end { first..end } else { only(end) }
        }
    }
}

impl Model {
    fn task_index(&self, name: &TaskName) -> usize {
        self.tasks.iter().position(|task| task.spec.name == *name).unwrap()
    }

    /// Returns each edge with its upstream and the slots that it picks, whatever `start` and `end`
    /// are.
    pub fn edges(
        &self,
        (id, index): Position,
    ) -> impl Iterator<Item = (&Edge, usize, Range<usize>)> {
        let task = &self.tasks[id];
        let edges = || task.spec.edges.iter().map(|edge| (edge, self.task_index(&edge.upstream)));
        let ranges = task.matched[index].get_or_init(|| {
            let range = |(edge, upstream): (&Edge, usize)| {
                let at = index - usize::from(edge.back);
                matched(edge, &self.tasks[upstream].slots, &task.slots[at - 1], &task.slots[at])
            };
            edges().map(range).collect()
        });
        edges().zip(ranges).map(|((edge, upstream), range)| (edge, upstream, range.clone()))
    }

    pub fn needs(&self, position: Position) -> Vec<Need> {
        let mut needs = Vec::new();
        for (edge, task, mut slots) in self.edges(position) {
            let upstream = &self.tasks[task];
            if upstream.spec.start.is_some() {
                let begun = upstream.slots.partition_point(|slot| !upstream.has_begun(slot));
                slots.start = slots.start.max(begun).min(slots.end);
            } else if edge.matching == Matching::Window(Period::AllTime) {
                let first =
                    upstream.cells[..slots.end].iter().position(|cell| cell.state.is_some());
                slots.start = first.unwrap_or(slots.end - 1);
            }
            needs.push(Need { task, slots, success: true, optional: edge.back > 0, is_read: true });
        }
        let mode = self.tasks[position.0].spec.cross_cycle;
        let cycles: Vec<Position> = match mode {
            CrossCycle::None => Vec::new(),
            CrossCycle::SelfSuccess | CrossCycle::SelfFinished => {
                self.latest_instance(position.0, position.1, |_| true).into_iter().collect()
            }
            _ => (0..self.tasks.len()).filter_map(|id| self.previous_cycle(position, id)).collect(),
        };
        needs.extend(cycles.into_iter().map(|(task, index)| Need {
            task,
            slots: index..index + 1,
            success: matches!(mode, CrossCycle::SelfSuccess | CrossCycle::DownstreamSuccess),
            optional: true,
            is_read: mode == CrossCycle::SelfSuccess,
        }));
        needs
    }

    fn latest_instance(
        &self,
        id: usize,
        before: usize,
        fits: impl Fn(Position) -> bool,
    ) -> Option<Position> {
        let task = &self.tasks[id];
        let index = (0..before).rfind(|&at| task.cells[at].state.is_some() && fits((id, at)))?;
        task.has_begun(&task.slots[index]).then_some((id, index))
    }

    fn previous_cycle(&self, position: Position, id: usize) -> Option<Position> {
        let (reader, slot) = (&self.tasks[id], self.slot(position));
        let counts =
            |edge: &Edge| edge.back == 0 && edge.upstream == self.tasks[position.0].spec.name;
        if reader.removed
            || !reader.spec.edges.iter().any(counts)
            || reader.day(slot.date).form == super::slots::Form::Manual
            || reader.spec.end.is_some_and(|end| slot.bizdate() > end)
        {
            return None;
        }
        self.latest_instance(id, reader.slots.len(), |other| {
            let candidate = self.slot(other);
            (candidate.secs <= slot.secs || candidate.date < slot.date)
                && self
                    .edges(other)
                    .all(|(edge, _, slots)| !counts(edge) || slots.end <= position.1)
        })
    }

    /// Returns `Blocked`, `Waiting`, or `Queued` if no edge is in the way.
    pub fn verdict(&self, position: Position) -> State {
        let mut verdict = State::Queued;
        for need in self.needs(position) {
            for cell in &self.tasks[need.task].cells[need.slots] {
                match cell.state {
                    Some(State::Success) => {}
                    None if need.optional => {}
                    Some(State::Failed | State::Cancelled | State::Frozen | State::Blocked) => {
                        if need.success {
                            return State::Blocked;
                        }
                    }
                    _ => verdict = State::Waiting,
                }
            }
        }
        verdict
    }
}
