//! The tasks around a task, or the instances around an instance.

use std::collections::{BTreeSet, VecDeque};

use chrono::Days;
use rota_core::{Key, NeedKind, Scheduler, Span, State, TaskId, TaskName};
use rota_protocol::{Result, time};
use rota_runtime::View;

use super::slots::{Slots, most_urgent};
use crate::access::Caller;
use crate::monitoring::instances::one_slot;
use crate::service::Service;

/// A larger graph takes too long to lay out, and nobody could read it.
const MAX_NODES: usize = 100;
const MAX_EDGES: usize = 250;
/// Each entry is one level that is shown by default on each side, and says how many neighbours a
/// node shows there.
const FANS: [usize; 3] = [8, 4, 2];
const UNASKED_NODES: usize = 30;
const OPENED_FAN: usize = 30;
/// At most this many neighbours of a node are searched for trouble. The rest are only counted.
const MAX_WEIGHED: usize = 500;

#[derive(Debug, Clone)]
pub struct GraphRequest {
    pub task: TaskName,
    /// With a slot, the graph shows instances instead of tasks.
    pub slot: Option<String>,
    /// The ids of nodes whose upstream side is expanded.
    pub up: Vec<String>,
    pub down: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Graph {
    /// The centre comes first.
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    /// The graph has reached its limit, so something that was asked for is left out.
    pub is_full: bool,
}

/// A node that the caller may not see shows only its name and states, and has no further
/// neighbours.
#[derive(Debug, Clone)]
pub struct GraphNode {
    pub id: String,
    pub task: String,
    pub title: Option<String>,
    pub visible: bool,
    /// In a graph of tasks, these are the slots of the current business date.
    pub slots: Option<Slots>,
    /// This counts the upstream neighbours that are not shown.
    pub more_up: usize,
    pub more_down: usize,
}

/// `to` waits for `from`. Both are positions in `nodes`, and may be the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    Plain,
    CrossCycle,
    /// The two instances would share a table, and `from` has it first.
    Turn,
}

/// A task, or some of its slots.
type TaskSlots = (TaskId, Option<Span>);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Up,
    Down,
}

struct Walk<'a> {
    view: &'a View,
    caller: &'a Caller,
    places: Vec<TaskSlots>,
    graph: Graph,
}

impl Service {
    pub async fn graph(&self, caller: &Caller, request: GraphRequest) -> Result<Graph> {
        let caller = caller.clone();
        let draw = move |view: &View| {
            let id = caller.visible_task(view, &request.task)?;
            let slot = request.slot.as_deref();
            let slot = slot.map(|slot| one_slot(&view.scheduler, id, None, Some(slot)));
            let mut walk =
                Walk { view, caller: &caller, places: Vec::new(), graph: <_>::default() };
            walk.add((id, slot.transpose()?.map(Span::one)));
            walk.spread(&request);
            Ok(walk.connect())
        };
        self.daemon.read(draw).await
    }
}

impl Walk<'_> {
    fn slots(&self, (id, span): TaskSlots) -> Option<Slots> {
        let scheduler = &self.view.scheduler;
        let task = scheduler.task(id);
        let date = time::local(task, scheduler.now()).date_naive() - Days::new(1);
        let span = span.or_else(|| task.calendar().on_bizdates(date, date))?;
        Some(Slots::new(scheduler, id, span))
    }

    fn add(&mut self, place @ (id, span): TaskSlots) {
        let about = &self.view.published(id).task;
        let (task, visible) = (about.spec.name.to_string(), self.caller.sees(&about.spec.name));
        let slots =
            span.map(|span| format!("@{}-{}", span.first.unix_secs(), span.last.unix_secs()));
        self.graph.nodes.push(GraphNode {
            id: task.clone() + &slots.unwrap_or_default(),
            task,
            title: about.title.clone().filter(|_| visible),
            visible,
            slots: self.slots(place),
            more_up: 0,
            more_down: 0,
        });
        self.places.push(place);
    }

    /// Adds nodes breadth first. Among one node's neighbours, those in trouble come first.
    fn spread(&mut self, request: &GraphRequest) {
        let mut pending = VecDeque::from([(0, Side::Up, 0), (0, Side::Down, 0)]);
        let mut unasked = 0;
        while let Some((at, side, level)) = pending.pop_front() {
            let node = &self.graph.nodes[at];
            let opened = if side == Side::Up { &request.up } else { &request.down };
            let times_opened = opened.iter().filter(|&id| *id == node.id).count();
            let usual = FANS.get(level).map_or(0, |&fan| fan.min(UNASKED_NODES - unasked));
            let fan = usual + times_opened * OPENED_FAN;
            if !node.visible || fan == 0 {
                continue;
            }
            let found = neighbours(&self.view.scheduler, self.places[at], side).into_iter();
            let mut found: Vec<TaskSlots> =
                found.map(|neighbour| neighbour.0).take(MAX_WEIGHED).collect();
            found.sort_by_cached_key(|&place| {
                self.slots(place).map_or(u8::MAX, |slots| most_urgent(&slots.counts.states))
            });
            let mut added = 0;
            for place in found {
                if added == fan || self.places.contains(&place) {
                    continue;
                }
                if self.places.len() == MAX_NODES {
                    return self.graph.is_full = true;
                }
                let (at, other) =
                    (self.places.len(), if side == Side::Up { Side::Down } else { Side::Up });
                pending.extend([(at, side, level + 1), (at, other, FANS.len())]);
                self.add(place);
                added += 1;
            }
            unasked += added.min(usual);
        }
    }

    fn connect(mut self) -> Graph {
        let mut edges = BTreeSet::new();
        for (at, node) in self.graph.nodes.iter_mut().enumerate().filter(|node| node.1.visible) {
            for (side, more) in [(Side::Up, &mut node.more_up), (Side::Down, &mut node.more_down)] {
                for (place, kind) in neighbours(&self.view.scheduler, self.places[at], side) {
                    match self.places.iter().position(|&listed| listed == place) {
                        Some(other) => {
                            let (from, to) =
                                if side == Side::Up { (other, at) } else { (at, other) };
                            edges.insert(GraphEdge { from, to, kind });
                        }
                        None => *more += 1,
                    }
                }
            }
        }
        // Each node keeps the edge to the earliest of its neighbours, so that none floats free.
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_key(|edge| edge.from.min(edge.to));
        let mut joined = BTreeSet::new();
        let (mut kept, rest): (Vec<GraphEdge>, Vec<_>) =
            edges.into_iter().partition(|edge| joined.insert(edge.from.max(edge.to)));
        kept.extend(rest);
        self.graph.is_full |= kept.len() > MAX_EDGES;
        kept.truncate(MAX_EDGES);
        Graph { edges: kept, ..self.graph }
    }
}

fn neighbours(
    scheduler: &Scheduler,
    (id, span): TaskSlots,
    side: Side,
) -> Vec<(TaskSlots, EdgeKind)> {
    let task = scheduler.task(id);
    let kind_between = |reader: TaskId, upstream: TaskId| {
        let name = &scheduler.task(upstream).spec().name;
        let edges = scheduler.task(reader).spec().edges.iter();
        let looks_back = edges.filter(|edge| edge.upstream == *name).all(|edge| edge.back > 0);
        if looks_back { EdgeKind::CrossCycle } else { EdgeKind::Plain }
    };
    let Some(span) = span else {
        let (mode, is_up) = (task.spec().cross_cycle, side == Side::Up);
        let upstreams = task.spec().edges.iter().filter_map(|edge| scheduler.find(&edge.upstream));
        let upstreams: BTreeSet<TaskId> = upstreams.collect();
        let readers = task.dependants().filter(|&reader| !scheduler.task(reader).is_retired());
        let found: Vec<(TaskId, EdgeKind)> = match is_up {
            true => (upstreams.iter().map(|&upstream| (upstream, kind_between(id, upstream))))
                .chain(mode.is_self().then_some((id, EdgeKind::CrossCycle)))
                .chain(
                    readers
                        .filter(|_| mode.is_downstream())
                        .map(|reader| (reader, EdgeKind::CrossCycle)),
                )
                .collect(),
            false => readers.map(|reader| (reader, kind_between(reader, id))).collect(),
        };
        return found.into_iter().map(|(task, kind)| ((task, None), kind)).collect();
    };
    // A node of several slots follows the edges of its first slot that has not succeeded.
    let open =
        task.open_slots(span.range()).filter(|&slot| task.state(slot) != Some(State::Success));
    let key = Key { task: id, slot: open.min().unwrap_or(span.last) };
    match side {
        Side::Up => (scheduler.needs(key))
            .map(|need| {
                let kind = match need.kind {
                    NeedKind::Upstream => kind_between(id, need.task),
                    NeedKind::Own | NeedKind::Downstream => EdgeKind::CrossCycle,
                    NeedKind::Turn => EdgeKind::Turn,
                };
                ((need.task, Some(need.span)), kind)
            })
            .collect(),
        Side::Down => (scheduler.readers(key).into_iter())
            .map(|(reader, span)| ((reader, Some(span)), kind_between(reader, id)))
            .collect(),
    }
}
