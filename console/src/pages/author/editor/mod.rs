//! The wizard that edits one definition as a draft.

mod aside;
mod checks;
mod columns;
mod diagram;
mod frame;
mod offers;
mod picker;
mod preview;
pub mod save;

use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use chrono::NaiveDate;
use leptos::prelude::*;
use rota_service::{Address, EdgeChange, Edited, Kind, Outline, Workspace};
use serde_json::Value;

use self::checks::Finding;
use self::offers::Known;
use super::form::shorthand::long;
use super::form::{Drawing, Step};
use super::{DefinitionPath, Shape, StepId, Typed, address, editor_path, publish_path};
use crate::problem::{Problem, Result};
use crate::visit::Visit;
use crate::{App, paths};

/// What stays in the address from step to step.
const CARRIED: [&str; 3] = ["back", "source", "date"];

/// All that one page of the wizard is drawn from.
struct Editor<'a> {
    app: &'a App,
    visit: &'a Visit,
    query: &'a Typed,
    address: &'a Address,
    workspace: &'a Workspace,
    edited: &'a Edited,
    /// In its long form.
    document: Value,
    shape: Shape,
    steps: Vec<Step>,
    position: usize,
    /// `None` while it does not compile.
    outline: Option<Outline>,
    findings: Vec<Finding>,
    /// The derived edges that publishing it would add or remove.
    edge_changes: Vec<EdgeChange>,
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    path: DefinitionPath,
    Query(query): Query<Typed>,
) -> Result<Response> {
    let address = address(path)?;
    let workspace = app.service.workspace(visit.caller(), &address.project).await?;
    let is_settings = address.kind == Kind::Settings && address.name == Kind::Settings.to_string();
    let unwritten = Edited::default();
    let edited = workspace.get(address.kind, &address.name).or(is_settings.then_some(&unwritten));
    let edited = edited.ok_or(Problem::NoPage)?;
    let shape = Shape::of(address.kind, edited.document());
    let mut editor = Editor {
        app: &app,
        visit: &visit,
        query: &query,
        address: &address,
        workspace: &workspace,
        edited,
        document: long(edited.document()),
        shape,
        steps: shape.steps(visit.t),
        position: 0,
        outline: None,
        findings: Vec::new(),
        edge_changes: Vec::new(),
    };
    editor.check().await?;
    let asked = editor.steps.iter().position(|step| step.id.to_string() == query.get("step"));
    let troubled = editor.findings.iter().filter_map(|finding| Some(finding.place.as_ref()?.step)).min();
    editor.position = asked.or(troubled.filter(|_| editor.is_checked())).unwrap_or(0);
    let known = editor.known().await?;
    editor.check_columns(&known);
    if query.sent("onward").is_some() && !editor.has_problems_on(editor.position) {
        return Ok(Redirect::to(&editor.onward()).into_response());
    }
    editor.page(&known).await
}

impl Editor<'_> {
    fn step(&self) -> &Step {
        &self.steps[self.position]
    }

    /// The visitor has tried to go on, so empty fields are marked too.
    fn is_checked(&self) -> bool {
        self.query.sent("checked").is_some() || self.query.sent("onward").is_some()
    }

    /// The script is saving as the visitor types, and wants only what needs no engine.
    fn is_quiet(&self) -> bool {
        self.query.sent("quiet").is_some()
    }

    fn href(&self, step: StepId) -> String {
        let pairs = [("step", step.to_string())].into_iter().chain(self.query.kept(&CARRIED));
        paths::with_query(&editor_path(self.address), pairs)
    }

    fn onward(&self) -> String {
        match (self.steps.get(self.position + 1), self.query.sent("back")) {
            (Some(next), _) => self.href(next.id),
            (None, Some(back)) => paths::local(back).into(),
            (None, None) => publish_path(self.address),
        }
    }

    /// The business date for windows and previews.
    fn date(&self) -> Option<NaiveDate> {
        self.query.get("date").parse().ok().or(self.outline.as_ref().map(Outline::usual_date))
    }

    async fn page(&self, known: &Known) -> Result<Response> {
        let is_defaulted = !matches!(self.shape, Shape::Settings | Shape::Table);
        let defaults =
            if is_defaulted { long(&self.workspace.settings()["defaults"]) } else { Value::Null };
        let drawing = Drawing {
            t: self.visit.t,
            document: &self.document,
            defaults: &defaults,
            offers: self
                .step()
                .offers()
                .into_iter()
                .map(|offer| (offer, self.offer(offer, known)))
                .collect(),
            problems: self.marks(),
        };
        let (above, below) = match self.step().id {
            StepId::Tables => (None, Some(self.declared_tables())),
            StepId::Joins => (Some(self.diagram()), None),
            StepId::Dependencies | StepId::Producers => {
                let from_sql = self.edges_from_sql().await?;
                (self.derived_edges(&from_sql, &defaults), Some(self.picker().await?))
            }
            StepId::Preview => (None, Some(self.preview().await)),
            _ => (None, None),
        };
        let main = (above, drawing.step(self.step()), below).into_any();
        Ok(self.frame(main, self.aside(known)).into_response())
    }
}
