//! This module finds the warnings about a task's SQL, which do not stop it from being published.

use std::collections::HashSet;

use rota_core::analysis::{Doubt, MAX_PARSED_DEPTH, MAX_PARSED_TOKENS, Role, is_covered};
use rota_core::{Edge, Matching, Scheduler, TaskName};
use rota_definitions::{Derived, DerivedEdge, Problem, Task};
use rota_message::Message;

use super::derivation::Derivation;
use super::messages;
use crate::view::{Tables, Writer};

const MAX_WARNINGS: usize = 1000;
const MAX_FOR_A_TASK: usize = 50;
/// All warnings together look at no more than this many writers and upstream tasks.
const MAX_STEPS: usize = 5_000_000;

/// Writes an edge's keys as a definition would give them. A plain edge gives empty text.
pub fn describe_edge(edge: &Edge) -> String {
    let matching = match edge.matching {
        Matching::All => None,
        Matching::Last => Some("match: last".to_owned()),
        Matching::Past => Some("match: past".to_owned()),
        Matching::Window(period) | Matching::Dates { period, ago: 0 } => {
            Some(format!("window: {period}"))
        }
        Matching::Dates { period, ago } => Some(format!("window: {period}, {ago}d earlier")),
        Matching::Days(reads, _) => Some(format!("window: {}", reads.period)),
    };
    let back = (edge.back > 0).then(|| format!("back: {}", edge.back));
    matching.into_iter().chain(back).collect::<Vec<_>>().join(", ")
}

impl Derivation<'_> {
    /// Returns the warnings for `named` and for the other tasks that the edit affects. Each comes
    /// with its task and, if it is about a statement, its offset in the script. `scheduler` must
    /// already have the edit.
    pub fn warnings(
        &self,
        named: &[&Task],
        scheduler: &Scheduler,
        may_name: &dyn Fn(&TaskName) -> bool,
    ) -> Vec<(TaskName, Problem, Option<usize>)> {
        let mut names = self.affected();
        // Every edit retries the tenant's left-out edges, but unchanged ones need no new warning.
        names.retain(|name| {
            let (old, new) = (self.published(name), self.derived.get(name));
            old.is_none_or(|old| old.left_out.is_empty() || new != Some(old))
        });
        names.extend(named.iter().map(|task| task.spec.name.clone()));
        let (mut found, mut steps) = (Vec::new(), MAX_STEPS);
        for (task, derived) in
            names.iter().filter(|name| may_name(name)).filter_map(|name| self.analysed(name))
        {
            let mut notes = about_statements(task, derived);
            let about_edges = self.about_edges(task, derived, scheduler, may_name, &mut steps);
            notes.extend(about_edges.into_iter().map(|message| (message, None)));
            let path = [task.section.to_string(), task.spec.name.short().to_owned()];
            let place = |(message, offset)| {
                (task.spec.name.clone(), Problem::new(path.clone(), message), offset)
            };
            found.extend(notes.into_iter().take(MAX_FOR_A_TASK).map(place));
            if found.len() >= MAX_WARNINGS {
                break;
            }
        }
        found
    }

    fn about_edges(
        &self,
        task: &Task,
        derived: &Derived,
        scheduler: &Scheduler,
        may_name: &dyn Fn(&TaskName) -> bool,
        steps: &mut usize,
    ) -> Vec<Message> {
        let spec = &task.spec;
        let named = |name: &TaskName| {
            if may_name(name) { Message::verbatim(name) } else { messages::hidden_writer() }
        };
        let closes_cycle = |DerivedEdge { edge, table }: &DerivedEdge| {
            messages::derived_edge_left_out(table, &named(&edge.upstream))
        };
        let mut notes: Vec<Message> =
            derived.left_out.iter().take(MAX_FOR_A_TASK).map(closes_cycle).collect();
        let has_all = task.derives_edges() && spec.edges.is_empty();
        let wanted = (!has_all && spec.kind != rota_core::TaskKind::External)
            .then(|| self.wanted_edges(task, derived, steps));
        for DerivedEdge { edge, table } in wanted.flatten().into_iter().flatten() {
            let written: Vec<&Edge> =
                spec.edges.iter().filter(|written| written.upstream == edge.upstream).collect();
            let Some((upstream, _)) =
                self.analysed(&edge.upstream).filter(|_| notes.len() < MAX_FOR_A_TASK)
            else {
                break;
            };
            let (writer, keys) = (named(&edge.upstream), describe_edge(&edge));
            if written.is_empty()
                && !task.derives_edges()
                && !waits_for(scheduler, &spec.name, &edge.upstream, steps)
            {
                let with_keys = if keys.is_empty() {
                    Message::default()
                } else {
                    messages::edge_with_keys(&keys)
                };
                notes.push(messages::writer_not_awaited(&table, &writer, &with_keys));
            } else if !written.is_empty()
                && is_wider(&edge, &written)
                && !is_covered(&edge, &written, spec, &upstream.spec)
            {
                let needed = if keys.is_empty() {
                    messages::plain_edge()
                } else {
                    Message::verbatim(format_args!("`{keys}`"))
                };
                notes.push(messages::edge_too_narrow(&table, &writer, &needed));
            }
        }
        notes.extend(
            derived
                .emptied_downstream
                .iter()
                .filter(|_| {
                    self.published(&spec.name).is_none_or(|old| old.emptied_downstream.is_none())
                })
                .map(messages::emptied_downstream),
        );
        notes.extend(self.about_environments(task, derived));
        notes.dedup();
        notes
    }

    /// Warns of tables that are written only in another environment. To its owner, a project
    /// applied with `--env prod` looks like one applied with none.
    fn about_environments(&self, task: &Task, derived: &Derived) -> Vec<Message> {
        let environment = derived.environment.as_deref();
        let is_written_only_elsewhere = |table: &&str| {
            let mut writers = self.writers(task.spec.name.tenant(), task.source_of_tables(), table);
            writers.retain(|writer| {
                writer.write.role != Role::Tidies && !writer.task.spec.schedule.is_manual()
            });
            let is_near = |writer: &Writer| {
                writer.is_awaited_in(environment)
                    || task.has_written_edge_to(&writer.task.spec.name)
            };
            !writers.is_empty() && !writers.iter().any(is_near)
        };
        let tables =
            derived.usage.read_tables().filter(|_| task.derives_edges() && task.script.is_some());
        let warn = |table| messages::written_in_other_environment(table);
        tables.filter(is_written_only_elsewhere).map(warn).collect()
    }
}

/// Returns whether the needed edge waits for more than the written ones. `match: last` and `match:
/// past` narrow the plain edge on purpose, so they do not count.
fn is_wider(needed: &Edge, written: &[&Edge]) -> bool {
    let is_plain = (needed.matching, needed.back) == (Matching::All, 0);
    !is_plain || written.iter().all(|edge| edge.back > 0)
}

fn about_statements(task: &Task, derived: &Derived) -> Vec<(Message, Option<usize>)> {
    let is_declared = !task.hints.declared.is_empty();
    let doubts = derived.doubts.iter().filter_map(|&(number, offset, doubt)| {
        let what = match doubt {
            Doubt::Unparsed => messages::statement_unparsed(),
            Doubt::TooLarge => messages::statement_too_large(MAX_PARSED_TOKENS, MAX_PARSED_DEPTH),
            Doubt::Hidden if is_declared => return None,
            Doubt::Hidden => messages::statement_hides_code(),
        };
        let advice =
            if is_declared { Message::default() } else { messages::declare_hidden_tables() };
        Some((messages::statement_not_understood(number, &what, &advice), Some(offset)))
    });
    let retry = derived.withheld_retry.iter().map(|(number, hazard)| {
        let message = messages::retry_never_used(number, &Message::from(hazard));
        (message, None)
    });
    retry.chain(doubts).collect()
}

/// Returns whether `reader` waits for `writer` through any chain of edges. It returns `true` when
/// the steps run out, so that no warning is false.
fn waits_for(
    scheduler: &Scheduler,
    reader: &TaskName,
    writer: &TaskName,
    steps: &mut usize,
) -> bool {
    let (mut pending, mut seen) = (std::collections::VecDeque::from([reader]), HashSet::new());
    while let Some(id) = pending.pop_front().and_then(|name| scheduler.find(name)) {
        for edge in scheduler.task(id).spec().edges.iter().filter(|edge| edge.back == 0) {
            *steps = steps.saturating_sub(1);
            if edge.upstream == *writer || *steps == 0 {
                return true;
            }
            pending.extend(seen.insert(&edge.upstream).then_some(&edge.upstream));
        }
    }
    false
}
