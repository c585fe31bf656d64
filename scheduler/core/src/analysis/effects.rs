//! The tables and rows that each statement touches for one slot, as a preview shows them.

use serde::{Deserialize, Serialize};

use super::access::{Access, How};
use super::steps::{Analysis, Doubt, Step};
use crate::sql::Moment;

/// What one statement does for one slot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StatementEffect {
    pub reads: Vec<Touch>,
    pub writes: Vec<Touch>,
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub table: String,
    /// It is `None` for a read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub how: Option<How>,
    /// A condition that holds for every row it touches, if the SQL gives one.
    pub rows: Option<String>,
}

impl Analysis {
    pub fn effects(&self, moment: Moment) -> Vec<StatementEffect> {
        let touch = |access: &Access, how| {
            let region = access.at(moment);
            Touch { rows: region.rows.describe(), table: region.name, how }
        };
        let effect = |step: &Step| {
            let mut reads: Vec<Touch> = step.reads.iter().map(|read| touch(read, None)).collect();
            reads.dedup();
            let writes = step.writes.iter().map(|write| touch(&write.access, Some(write.how)));
            StatementEffect { reads, writes: writes.collect(), doubt: step.doubt }
        };
        self.steps.iter().map(effect).collect()
    }
}
