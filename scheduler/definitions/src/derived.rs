//! What Rota works out about a task from its SQL, and from the tasks around it.

use std::sync::Arc;

use rota_core::analysis::{Context, Declared, Doubt, Hazard, Usage};
use rota_core::{Edge, Handover, SourceName, TaskName, Turn};
use serde::{Deserialize, Serialize};

/// What a definition itself says about its tables and edges. This is a stored format.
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
    /// The task states `cross_cycle: none`, so no mode is derived from its SQL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub states_no_cross_cycle: bool,
}

/// This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Derived {
    /// The task's SQL was read in this context.
    pub context: Context,
    /// The task's project was published with this environment.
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
    /// These edges were left out, since they would have closed a cycle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<DerivedEdge>,
}

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DerivedEdge {
    pub edge: Edge,
    /// This is the first of the tables for which the edge was derived.
    pub table: String,
}

impl Hints {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
