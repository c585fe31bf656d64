//! What an action would touch, with the form that confirms it.

use axum::response::Html;
use leptos::prelude::*;
use rota_core::State;
use rota_service::{
    ActionResult, AttemptOutcome, Caution, InstanceView, PageRequest, Select, Touched,
};

use super::{Action, Target, cautions, needs_choice};
use crate::catalog::{Catalog, Notice};
use crate::pages::backfills;
use crate::pages::instance::doubt;
use crate::problem::Result;
use crate::ui::{self, Mark, Page, Section, cells, form, format};
use crate::visit::Visit;
use crate::{App, paths};

const MAX_ROWS: usize = 200;
const MAX_NAMED: usize = 10;

pub struct Preview {
    action: Action,
    target: Target,
    plan: ActionResult,
    standing: String,
    /// Stopped instances that it touches, whose write may have taken effect.
    doubtful: Vec<InstanceView>,
}

impl Preview {
    pub async fn new(
        app: &App,
        visit: &Visit,
        action: Action,
        target: Target,
        plan: ActionResult,
    ) -> Result<Self> {
        let stopped = [State::Failed, State::Cancelled];
        let is_stopped = |group: &&Touched| {
            group.effect.changes_anything() && group.state.is_some_and(|state| stopped.contains(&state))
        };
        let groups: Vec<&Touched> = plan.touched.iter().filter(is_stopped).collect();
        let mut doubtful = Vec::new();
        if !groups.is_empty() {
            let select = Select {
                tasks: groups.iter().map(|group| group.task.clone()).collect(),
                from: groups.iter().map(|group| group.from).min(),
                to: groups.iter().map(|group| group.to).max(),
                states: stopped.into(),
                ..Select::default()
            };
            let page = PageRequest { cursor: None, limit: Some(1000) };
            doubtful = app.service.instances(visit.caller(), select, true, &page).await?.items;
            doubtful.retain(|instance| {
                let holds = |group: &&Touched| {
                    group.task == instance.task && (group.first..=group.last).contains(&instance.scheduled)
                };
                doubt(visit.t, instance).is_some() && groups.iter().any(holds)
            });
            // A caution says more than the notice of a withheld retry does.
            doubtful.retain(|instance| {
                let is_about = |caution: &Caution| {
                    (&caution.task, caution.scheduled) == (&instance.task, instance.scheduled)
                };
                instance.outcome == Some(AttemptOutcome::Unknown)
                    || !plan.cautions.iter().any(is_about)
            });
        }
        let standing = action.standing(app, visit, &plan).await?;
        Ok(Self { action, target, plan, standing, doubtful })
    }

    pub fn page(&self, visit: &Visit, is_overtaken: bool) -> Html<String> {
        let t = visit.t;
        let whole = (!self.plan.whole_tasks.is_empty()).then(|| {
            let names = self
                .plan
                .whole_tasks
                .iter()
                .take(MAX_NAMED)
                .cloned()
                .collect::<Vec<_>>()
                .join(", ");
            let text = (t.action.whole_tasks)(self.action, self.plan.whole_tasks.len());
            ui::block("notice frozen", (ui::block("reason", text), ui::block("soft", names)))
        });
        let body = (
            is_overtaken.then(|| ui::notice(Mark::Stale, &t.action.overtaken, None)),
            self.warnings(t),
            (self.action == Action::Rerun).then(|| self.reach(t)),
            (!self.plan.cautions.is_empty())
                .then(|| cautions::notice(t, self.action, &self.target, &self.plan.cautions)),
            whole,
            self.outdates(t),
            (!self.plan.touched.is_empty()).then(|| self.table(t)),
            self.form(visit),
        );
        match self.action {
            Action::Backfill => backfills::form::page(visit, &self.target, body),
            _ => framed(visit, self.action, body.into_any()),
        }
    }

    fn warnings(&self, t: &Catalog) -> Vec<AnyView> {
        let warning = |notice: &Notice| {
            let alike = self
                .doubtful
                .iter()
                .filter(|instance| doubt(t, instance).is_some_and(|found| std::ptr::eq(found, notice)));
            let names: Vec<_> = alike
                .map(|instance| format!("{} {}", instance.task, format::minute(&instance.scheduled)))
                .collect();
            (!names.is_empty()).then(|| ui::notice(Mark::Stale, notice, Some(&names.join("\n"))))
        };
        [&t.why.unknown, &t.why.withheld].into_iter().filter_map(warning).collect()
    }

    fn outdates(&self, t: &Catalog) -> Option<AnyView> {
        let names = self.plan.outdates.join("\n");
        (!names.is_empty()).then(|| ui::notice(Mark::Stale, &t.action.outdates, Some(&names)))
    }

    fn reach(&self, t: &Catalog) -> AnyView {
        let choice = |text, downstream| {
            ui::choice(
                text,
                self.target.with_downstream(downstream).href(self.action),
                downstream == self.target.downstream,
            )
        };
        let choices = ui::block(
            "choices",
            (choice(t.action.alone, false), choice(t.action.with_downstream, true)),
        );
        ui::block(
            "row",
            (choices, self.target.downstream.then(|| ui::soft(t.action.downstream_hint))),
        )
    }

    fn table(&self, t: &Catalog) -> AnyView {
        let headings = [t.terms.task, t.terms.bizdate, t.terms.state, t.action.effect_heading];
        let rows = self.plan.touched.iter().take(MAX_ROWS).map(|group| row(t, group)).collect();
        let more = self.plan.more + self.plan.touched.len().saturating_sub(MAX_ROWS);
        let more = (more > 0).then(|| ui::footer((t.terms.more)(more)));
        let skipped =
            (self.plan.skipped > 0).then(|| ui::soft((t.action.skipped)(self.plan.skipped)));
        ui::card(
            "touched",
            (t.action.changes)(self.plan.changed),
            skipped,
            (ui::table(&headings, rows), more),
        )
    }

    fn form(&self, visit: &Visit) -> AnyView {
        let words = &visit.t.action;
        if needs_choice(&self.plan) {
            let text = (words.confirm)(self.action, self.plan.changed);
            let button = view! { <button type="button" disabled>{text}</button> }.into_any();
            let hint = ui::soft(visit.t.scripts.choose_first);
            return ui::block("row confirm", (button, back(visit.t, &self.target), hint));
        }
        let drops_a_copy = |caution: &Caution| caution.only_copy.is_some() && !caution.resumes;
        let destroys = self.action == Action::Kill || self.plan.cautions.iter().any(drops_a_copy);
        let class = if destroys { "danger" } else { "primary" };
        let confirm = match (self.plan.changed, self.plan.whole_tasks.len()) {
            (0, 0) => ui::span("", words.nothing),
            (count, 0) => form::submit((words.confirm)(self.action, count), class),
            (_, tasks) => form::submit((words.confirm_tasks)(self.action, tasks), class),
        };
        let fields =
            (form::hidden("seen", &self.standing), form::hidden("target", self.target.query()));
        form::post(
            visit,
            "row confirm",
            self.action.path(),
            (fields, confirm, back(visit.t, &self.target)),
        )
    }
}

pub fn nothing_chosen(visit: &Visit, action: Action, target: &Target) -> Html<String> {
    let t = visit.t;
    framed(
        visit,
        action,
        ui::panel(
            "touched",
            ui::blank(t.action.none_chosen, t.action.none_chosen_hint, back(t, target)),
        ),
    )
}

fn back(t: &Catalog, target: &Target) -> AnyView {
    ui::button(t.action.back, paths::local(target.back.as_deref().unwrap_or("")).into(), false)
}

fn framed(visit: &Visit, action: Action, body: AnyView) -> Html<String> {
    let (name, meaning) = ((visit.t.action.name)(action), (visit.t.action.meaning)(action));
    let heading = (ui::heading(Vec::new(), name, (), ()), ui::about(None, Some(meaning)));
    Page::new(name, ui::block("narrow", (heading, body))).within(Section::Instances).show(visit)
}

fn row(t: &Catalog, group: &Touched) -> (String, Vec<AnyView>) {
    let (project, name) = format::split_name(&group.task);
    let slots = match group.count {
        1 => format::minute(&group.first),
        count => (t.terms.slots)(count),
    };
    let cells = cells![
        (ui::span("reason", name.to_owned()), ui::small(project.to_owned())),
        (format::dates(group.from, group.to), ui::small(slots)),
        group.state.map_or(Mark::NoInstance, Mark::State).badge(t, None),
        ui::span(
            if group.effect.changes_anything() { "" } else { "soft" },
            (t.action.effect)(group.effect)
        ),
    ];
    (paths::instance(&group.task, &group.first), cells)
}
