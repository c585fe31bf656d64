//! An instance's name, state, buttons and settings.

use leptos::prelude::*;
use rota_core::{CrossCycle, State};
use rota_service::{InstanceDetail, Prediction};

use crate::catalog::Catalog;
use crate::pages::action::{Action, Target};
use crate::pages::instances::Filter;
use crate::pages::overview::deadline;
use crate::paths;
use crate::ui::{self, Mark, format};

pub fn heading(t: &Catalog, detail: &InstanceDetail, actions: &[Action]) -> AnyView {
    let instance = &detail.instance;
    let ((project, name), day) = (format::split_name(&instance.task), Some(instance.bizdate));
    let crumbs = vec![
        ui::link(t.nav.instances, paths::INSTANCES.into()),
        ui::link(project, Filter::task(format!("{project}/*")).dates(day, day).href()),
    ];
    let needs_repair = instance.stale || matches!(instance.state, State::Failed | State::Cancelled);
    let target =
        Target::instance(instance).back(&paths::instance(&instance.task, &instance.scheduled));
    let button = |&action: &Action| {
        let is_way_out = action == Action::Unfreeze || (action == Action::Rerun && needs_repair);
        let class = if is_way_out { "button primary" } else { "button" };
        view! { <a id=action.to_string() class=class href=target.href(action)>{(t.action.name)(action)}</a> }.into_any()
    };
    let links = (
        ui::button(t.terms.task, paths::task(&instance.task), false),
        ui::button(t.graph.title, paths::graph(&instance.task, Some(&instance.scheduled)), false),
    );
    let viewer = (!detail.may_operate && !detail.removed).then(|| ui::soft(t.action.viewer));
    let side = (viewer, ui::block("choices", links), actions.iter().map(button).collect_view());
    let about = ui::about(instance.title.as_deref(), detail.description.as_deref());
    (ui::heading(crumbs, name, Mark::of(instance).badge(t, None), side), about).into_any()
}

pub fn facts(t: &Catalog, detail: &InstanceDetail, prediction: Option<&Prediction>) -> AnyView {
    let (instance, words) = (&detail.instance, &t.instance);
    let text = |value: Option<String>| value.map(IntoAny::into_any);
    let scheduled = view! {
        {ui::time(&instance.scheduled)}" "<span class="soft">{detail.zone.clone()}</span>
    };
    let mode = Some(detail.cross_cycle).filter(|&mode| mode != CrossCycle::None);
    let deadline = prediction.and_then(|prediction| deadline(t, prediction));
    ui::facts(vec![
        (t.terms.bizdate, text(Some(instance.bizdate.to_string()))),
        (t.terms.scheduled, Some(scheduled.into_any())),
        (t.overview.ends, prediction.and_then(|prediction| prediction.end).map(|end| ui::time(&end))),
        (words.deadline, deadline.map(|(badge, about)| (badge, " ", about).into_any())),
        (words.source, detail.source.as_ref().map(|source| ui::link(source, paths::source(source)))),
        (words.owner, text(detail.owner.clone())),
        (words.priority, text(Some(detail.priority.to_string()))),
        (words.version, text(Some(detail.version.to_string()))),
        (words.cross_cycle, text(mode.map(|mode| (words.cross_cycle_mode)(mode).into()))),
    ])
}
