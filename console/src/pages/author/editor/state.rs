//! What one page of the wizard is drawn from.

use chrono::NaiveDate;
use rota_protocol::{Address, EdgeChange};
use rota_service::{DefinitionProblem, Edited, Outline, Workspace};
use serde_json::Value;

use crate::app::App;
use crate::form_kind::{FormKind, StepId};
use crate::pages::author::form::{Located, Step};
use crate::pages::author::{Typed, editor_path, publish_path};
use crate::paths;
use crate::visit::Visit;

/// This is what stays in the address from step to step.
pub const CARRIED: [&str; 3] = ["back", "source", "date"];

/// An editor holds everything that one page of the wizard is drawn from.
pub struct Editor<'a> {
    pub app: &'a App,
    pub visit: &'a Visit,
    pub query: &'a Typed,
    pub address: &'a Address,
    pub workspace: &'a Workspace,
    pub edited: &'a Edited,
    /// The document has its shorthands written out.
    pub document: Value,
    pub shape: FormKind,
    pub steps: Vec<Step>,
    pub position: usize,
    /// This is `None` while the draft does not compile.
    pub outline: Option<Outline>,
    pub findings: Vec<Finding>,
    /// These are the derived edges that publishing it would add or remove.
    pub edge_changes: Vec<EdgeChange>,
}

/// A finding is a problem of the draft, with the field that it belongs to.
pub struct Finding {
    pub problem: DefinitionProblem,
    pub is_own: bool,
    pub field: Option<Located>,
}

impl Editor<'_> {
    pub fn step(&self) -> &Step {
        &self.steps[self.position]
    }

    /// The visitor has tried to go on, so empty fields are marked too.
    pub fn is_checked(&self) -> bool {
        self.query.sent("checked").is_some() || self.query.sent("onward").is_some()
    }

    /// The script is saving as the visitor types, and wants only what needs no engine.
    pub fn is_quiet(&self) -> bool {
        self.query.sent("quiet").is_some()
    }

    pub fn href(&self, step: StepId) -> String {
        let pairs = [("step", step.to_string())].into_iter().chain(self.query.kept(&CARRIED));
        paths::with_query(&editor_path(self.address), pairs)
    }

    pub fn onward(&self) -> String {
        match (self.steps.get(self.position + 1), self.query.sent("back")) {
            (Some(next), _) => self.href(next.id),
            (None, Some(back)) => paths::local(back).into(),
            (None, None) => publish_path(self.address),
        }
    }

    /// Returns the business date for windows and previews.
    pub fn date(&self) -> Option<NaiveDate> {
        self.query.get("date").parse().ok().or(self.outline.as_ref().map(Outline::usual_date))
    }
}
