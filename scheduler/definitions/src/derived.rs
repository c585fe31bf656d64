//! What Rota works out about a task from its SQL, and from the tasks around it.

use std::sync::Arc;

use rota_core::analysis::{Analysis, Context, Declared, Doubt, Hazard, Usage};
use rota_core::sql::Syntax;
use rota_core::{CrossCycle, Edge, Handover, SourceName, TaskName, TaskSpec, Turn};
use serde::{Deserialize, Serialize};

use crate::Task;

/// What a definition says about that. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    #[serde(skip_serializing_if = "Declared::is_empty")]
    pub declared: Declared,
    /// Where the declared tables are, for a task that has no SQL to run there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derive_edges: Option<bool>,
    /// It states `cross_cycle: none`, and so takes no other from its SQL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub states_no_cross_cycle: bool,
}

/// This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Derived {
    /// What its SQL was read with.
    pub context: Context,
    /// That of its project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    pub usage: Usage,
    /// The table in which it reads its own earlier output, for which it gets `self_success`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reads_itself: Option<String>,
    /// A table that it fills and a downstream task empties, for which it gets `downstream_success`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emptied_downstream: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub handovers: Vec<Handover>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wide_loaders: Vec<TaskName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun_drops: Option<Arc<str>>,
    /// Each statement that could not be read: its number, its offset in the script, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<(usize, usize, Doubt)>,
    /// The number of a statement after whose failure its `retry` would be withheld, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld_retry: Option<(usize, Hazard)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<DerivedEdge>,
    /// Those that would have closed a cycle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<DerivedEdge>,
}

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DerivedEdge {
    pub edge: Edge,
    /// The first of the tables that it is for.
    pub table: String,
}

impl Hints {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Task {
    /// Whether both come from equal definitions, whatever has been derived for either.
    pub fn is_defined_as(&self, other: &Self) -> bool {
        let Self {
            spec,
            section,
            script,
            build,
            checks,
            hints,
            title,
            description,
            owner,
            derived: _,
        } = self;
        (spec, section, script, build) == (&other.spec, &other.section, &other.script, &other.build)
            && (checks, hints) == (&other.checks, &other.hints)
            && (title, description, owner) == (&other.title, &other.description, &other.owner)
    }

    /// The source on which its tables are. `None` if an external task does not say.
    pub fn source_of_tables(&self) -> Option<&SourceName> {
        self.spec.source.as_ref().or(self.hints.source.as_ref())
    }

    /// Where either names no source, that stands for any.
    pub fn may_have_tables_on(&self, source: Option<&SourceName>) -> bool {
        source.zip(self.source_of_tables()).is_none_or(|(theirs, ours)| theirs == ours)
    }

    /// It then takes none from its SQL.
    pub fn states_a_mode(&self) -> bool {
        self.hints.states_no_cross_cycle || self.spec.cross_cycle != CrossCycle::None
    }

    pub fn has_written_edge_to(&self, upstream: &TaskName) -> bool {
        self.spec.edges.iter().any(|edge| edge.upstream == *upstream)
    }

    /// A generated task always has, unless it says no.
    pub fn derives_edges(&self) -> bool {
        self.spec.kind != rota_core::TaskKind::External
            && self.hints.derive_edges.unwrap_or(self.spec.kind.is_generated())
    }

    /// Parses its script. One that its engine could not split has no statements.
    pub fn analyse(&self, context: &Context) -> Analysis {
        let script = self.script.as_ref().and_then(|script| context.split(script));
        Analysis::new(script.as_deref(), &self.hints.declared, context)
    }

    /// The context in which its script runs on an engine with this syntax.
    pub fn context(&self, syntax: Syntax) -> Context {
        let known = self.derived.as_ref().map(|derived| derived.context.clone());
        Context { syntax: Some(syntax), ..known.unwrap_or_default() }
    }

    /// What the scheduler is given: the definition's own settings, and what was derived.
    pub fn spec_with(&self, derived: Option<&Derived>) -> TaskSpec {
        let mut spec = self.spec.clone();
        let Some(derived) = derived else { return spec };
        spec.edges.extend(derived.edges.iter().map(|derived| derived.edge.clone()));
        spec.derived_edges = derived.edges.len();
        (spec.turns, spec.rerun_drops) = (derived.turns.clone(), derived.rerun_drops.clone());
        if derived.reads_itself.is_some() {
            spec.cross_cycle = CrossCycle::SelfSuccess;
        } else if derived.emptied_downstream.is_some() {
            spec.cross_cycle = CrossCycle::DownstreamSuccess;
        }
        spec.handovers.clone_from(&derived.handovers);
        spec.wide_loaders.clone_from(&derived.wide_loaders);
        spec
    }
}
