//! This module builds the graph of the tables and tasks upstream and downstream of a table.

use std::collections::{BTreeSet, VecDeque};

use rota_core::TaskName;
use rota_core::analysis::Role;
use rota_protocol::{TableGraph, TableGraphNode, TableId, TableUser};
use rota_runtime::{Tables, View};

use super::users::Users;
use crate::access::Caller;

/// The two sides of the graph grow in turn, so neither uses up this limit alone.
const MAX_NODES: usize = 60;
const MAX_EDGES: usize = 150;
/// A node gets this many new neighbours at each distance from the centre. Tasks and tables
/// alternate.
const FANS: [usize; 6] = [12, 8, 4, 4, 3, 3];

#[derive(Clone, PartialEq)]
enum Node<'a> {
    Table(TableId),
    Task(&'a TaskName),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Up,
    Down,
}

pub(super) fn graph_around(view: &View, caller: &Caller, centre: &TableId) -> TableGraph {
    let (mut nodes, mut edges) = (vec![Node::Table(centre.clone())], BTreeSet::new());
    let mut pending = VecDeque::from([(0, Direction::Up, 0), (0, Direction::Down, 0)]);
    let mut followed = BTreeSet::from([(0, Direction::Up), (0, Direction::Down)]);
    let mut is_cut = false;
    while let Some((at, direction, distance)) = pending.pop_front() {
        let mut fan = FANS.get(distance).copied().unwrap_or(0);
        for neighbour in neighbours(view, caller, &nodes[at], direction) {
            let known = nodes.iter().position(|node| node.is_drawn_as(&neighbour));
            let has_room = known.is_some() || fan > 0 && nodes.len() < MAX_NODES;
            if !has_room || edges.len() == MAX_EDGES {
                is_cut = true;
                continue;
            }
            let other = known.unwrap_or_else(|| {
                fan -= 1;
                nodes.push(neighbour);
                nodes.len() - 1
            });
            edges.insert(if direction == Direction::Up { (other, at) } else { (at, other) });
            if followed.insert((other, direction)) {
                pending.push_back((other, direction, distance + 1));
            }
        }
    }
    let describe = |node| match node {
        Node::Table(table) => TableGraphNode::Table(table),
        Node::Task(name) => {
            let (task, derived) = view.analysed(name).expect("it was found in this view");
            TableGraphNode::Task(TableUser::new(task, derived))
        }
    };
    let nodes = nodes.into_iter().map(describe).collect();
    TableGraph { nodes, edges: edges.into_iter().collect(), is_cut }
}

impl Node<'_> {
    /// Returns whether two nodes are drawn as one. A table without a source matches any table of
    /// its name.
    fn is_drawn_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Table(ours), Self::Table(theirs)) => {
                let sources = ours.source.as_ref().zip(theirs.source.as_ref());
                ours.name == theirs.name && sources.is_none_or(|(ours, theirs)| ours == theirs)
            }
            _ => self == other,
        }
    }
}

fn neighbours<'a>(
    view: &'a View,
    caller: &Caller,
    node: &Node,
    direction: Direction,
) -> Vec<Node<'a>> {
    match node {
        Node::Table(table) => {
            let users = Users::of(view, caller, table);
            let writers = users.writers.iter().filter(|writer| writer.write.role != Role::Tidies);
            let tasks: Vec<_> = match direction {
                Direction::Up => writers.map(|writer| writer.task).collect(),
                Direction::Down => users.readers.iter().map(|reader| reader.task).collect(),
            };
            tasks.into_iter().map(|task| Node::Task(&task.spec.name)).collect()
        }
        Node::Task(name) => {
            let Some((task, derived)) = view.analysed(name) else { return Vec::new() };
            let writes = derived.usage.writes.iter().filter(|write| write.role != Role::Tidies);
            let tables: Vec<&str> = match direction {
                Direction::Up => derived.usage.read_tables().collect(),
                Direction::Down => writes.map(|write| write.table.as_str()).collect(),
            };
            tables.into_iter().map(|table| Node::Table(TableId::used_by(task, table))).collect()
        }
    }
}
