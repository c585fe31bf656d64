//! Tables, and what Rota reads in a script.

use rota_core::analysis::{Doubt, Hazard, How};
use rota_protocol::{Caution, WriteRole};

use super::{Notice, Text};

pub struct Tables {
    pub title: Text,
    pub table: Text,
    pub search_hint: Text,
    pub none: Text,
    pub none_hint: Text,
    pub no_match: Text,
    pub no_match_hint: Text,
    pub any_source: Text,
    pub latest_date: Text,
    pub not_written: Text,
    pub writers: Text,
    pub no_writers: Text,
    pub readers: Text,
    pub no_readers: Text,
    pub hidden: fn(tasks: usize) -> String,
    pub hidden_task: Text,
    pub role: fn(WriteRole) -> Text,
    pub reads: Text,
    pub manual: Text,
    pub external: Text,
    pub generated: Text,
    pub environment: fn(name: &str) -> String,
    pub not_awaited: Text,
    pub environments_apart: Text,
    pub lineage: Text,
    pub lineage_hint: Text,
    pub lineage_cut: Text,
    pub no_tables: Text,
    pub edges: Text,
    pub no_edges: Text,
    pub not_deriving: Text,
    pub derived: Text,
    pub written: Text,
    pub left_out: Text,
    pub left_out_hint: Text,
    pub own_previous_run: Text,
    pub reads_itself_hint: Text,
    pub turn: Text,
    pub turns: Text,
    pub turns_hint: Text,
    pub turn_per_date: Text,
    pub unknown_tables: Text,
    pub unread: Notice,
    pub edge_changes: Text,
    pub waits_for: Text,
    pub no_longer_waits_for: Text,
}

pub struct Scripts {
    pub effects: Text,
    /// `None` is a read.
    pub touch: fn(Option<How>) -> Text,
    pub doubt: fn(Doubt) -> Text,
    /// Each of these three gives whole sentences.
    pub hazard: fn(&Hazard) -> String,
    pub only_copy: fn(table: &str) -> String,
    pub next_step: fn(NextStep) -> String,
    pub cautions: Text,
    pub resume: Text,
    pub from_top: Text,
    pub needs_choice: Text,
    pub choose_first: Text,
}

/// What becomes of an instance that a preview cautions about.
#[derive(Clone, Copy)]
pub enum NextStep {
    Resumes {
        at: usize,
        in_doubt: bool,
    },
    StartsOver {
        could_resume_at: Option<usize>,
    },
    Choose {
        at: usize,
        in_doubt: bool,
    },
    /// It stopped halfway, and what it would need in order to go on is gone.
    CannotResume,
    /// It ran to its end, so there is nothing to go on from.
    RestoreRows,
}

impl NextStep {
    pub fn of(caution: &Caution) -> Self {
        let in_doubt = caution.in_doubt;
        match (caution.resumes_at, caution.needs_choice) {
            (Some(at), true) => Self::Choose { at, in_doubt },
            (Some(at), false) if caution.resumes => Self::Resumes { at, in_doubt },
            (could_resume_at, false) => Self::StartsOver { could_resume_at },
            (None, true) if caution.hazard.is_some() => Self::CannotResume,
            (None, true) => Self::RestoreRows,
        }
    }
}
