//! The scripts that cannot simply start again, and the choice of where they start.

use leptos::prelude::*;
use rota_core::Start;
use rota_protocol::Caution;

use crate::catalog::{Catalog, NextStep};
use crate::pages::script;
use crate::pages::target::Target;
use crate::params::Action;
use crate::ui::{Block, ChoiceLink, Icon, Link, Mark, Soft, Span, Tag};
use crate::{format, paths};

pub fn notice(t: &Catalog, action: Action, target: &Target, cautions: &[Caution]) -> AnyView {
    let words = &t.scripts;
    // Without a choice, the one that the service would make is shown as made.
    let is_usual = |resumes| {
        cautions.iter().all(|caution| !caution.needs_choice && caution.resumes == resumes)
    };
    let choice = |text, start| {
        let is_current =
            target.start.map_or(is_usual(start == Start::Resume), |chosen| chosen == start);
        view! {
            <ChoiceLink text=text href=target.starting(start).href(action) current=is_current/>
        }
        .into_any()
    };
    let can_resume = cautions.iter().any(|caution| caution.resumes_at.is_some());
    let choices = view! {
        <div id="start" class="row">
            {can_resume.then(|| choice(words.resume, Start::Resume))}
            {choice(words.from_top, Start::Top)}
        </div>
    }
    .into_any();
    let items = cautions.iter().map(|caution| item(t, caution)).collect_view();
    let title = view! { <h2><Icon path=Mark::Stale.path()/>{words.cautions}</h2> }.into_any();
    let list = view! { <ul class="cautions">{items}</ul> }.into_any();
    view! { <section id="cautions" class="notice stale">{title}{list}{choices}</section> }
        .into_any()
}

fn item(t: &Catalog, caution: &Caution) -> AnyView {
    let (project, name) = format::split_name(&caution.task);
    let heading = view! {
        <Span class="reason">
            <Link text=name href=paths::instance(&caution.task, &caution.scheduled)/>
        </Span>
        <Soft
            text=format!("{project} · {} · {}", caution.bizdate, format::minute(&caution.scheduled))
        />
        {caution.needs_choice.then(|| view! { <Tag text=t.scripts.needs_choice/> })}
    };
    view! {
        <li>
            <Block class="row">{heading}</Block>
            {script::hazards(t, caution.hazard.as_ref(), caution.only_copy.as_deref())}
            <Block>{(t.scripts.next_step)(NextStep::of(caution))}</Block>
        </li>
    }
    .into_any()
}
