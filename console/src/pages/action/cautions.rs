//! The scripts that cannot simply start again, and the choice of where they start.

use leptos::prelude::*;
use rota_core::Start;
use rota_service::Caution;

use super::{Action, Target};
use crate::catalog::{Catalog, NextStep};
use crate::pages::script;
use crate::paths;
use crate::ui::{self, Mark, format};

pub fn notice(t: &Catalog, action: Action, target: &Target, cautions: &[Caution]) -> AnyView {
    let words = &t.scripts;
    // Without a choice, the one that the service would make is shown as made.
    let is_usual = |resumes| cautions.iter().all(|caution| !caution.needs_choice && caution.resumes == resumes);
    let choice = |text, start| {
        let is_current =
            target.start.map_or(is_usual(start == Start::Resume), |chosen| chosen == start);
        ui::choice(text, target.starting(start).href(action), is_current)
    };
    let can_resume = cautions.iter().any(|caution| caution.resumes_at.is_some());
    let choices = (
        can_resume.then(|| choice(words.resume, Start::Resume)),
        choice(words.from_top, Start::Top),
    );
    let choices = view! { <div id="start" class="row">{choices}</div> }.into_any();
    let items = cautions.iter().map(|caution| item(t, caution)).collect_view();
    let title = view! { <h2>{Mark::Stale.icon()}{words.cautions}</h2> }.into_any();
    let list = view! { <ul class="cautions">{items}</ul> }.into_any();
    view! { <section id="cautions" class="notice stale">{title}{list}{choices}</section> }
        .into_any()
}

fn item(t: &Catalog, caution: &Caution) -> AnyView {
    let (project, name) = format::split_name(&caution.task);
    let heading = (
        ui::span("reason", ui::link(name, paths::instance(&caution.task, &caution.scheduled))),
        ui::soft(format!(
            "{project} · {} · {}",
            caution.bizdate,
            format::minute(&caution.scheduled)
        )),
        caution.needs_choice.then(|| ui::tag(t.scripts.needs_choice)),
    );
    let body = (
        ui::block("row", heading),
        script::hazards(t, caution.hazard.as_ref(), caution.only_copy.as_deref()),
        ui::block("", (t.scripts.next_step)(NextStep::of(caution))),
    );
    view! { <li>{body}</li> }.into_any()
}
