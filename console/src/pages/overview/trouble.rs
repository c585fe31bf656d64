//! Root failures, stale instances and deadlines.

use leptos::prelude::*;
use rota_core::State;
use rota_service::{Blocks, Outlook, Prediction, Risk, RootCause};

use super::Night;
use crate::catalog::Catalog;
use crate::pages::action::{Action, Target};
use crate::pages::cause;
use crate::paths;
use crate::ui::{self, Mark, format};

const ROOT_ROWS: usize = 5;

pub fn roots(t: &Catalog, night: &Night) -> Option<AnyView> {
    let failures = night.failures.items.iter().map(|failure| (&failure.root, Some(&failure.blocks)));
    let all: Vec<_> = failures.chain(night.holds.iter().map(|root| (root, None))).collect();
    let back = night.scope.href();
    let items: Vec<_> =
        all.iter().take(ROOT_ROWS).map(|&(cause, blocks)| root(t, cause, blocks, &back)).collect();
    let more = (all.len() + night.failures.more).saturating_sub(ROOT_ROWS);
    let more = (more > 0).then(|| {
        let mut stopped = night.scope.filter(night.scope.date);
        stopped.states = vec![State::Failed, State::Cancelled, State::Frozen];
        ui::footer(((t.terms.more)(more), ui::link(t.list.see_all, stopped.href())))
    });
    let hint = if night.scope.date.is_none() {
        t.overview.roots_of_any_date
    } else {
        t.overview.roots_ranked
    };
    (!items.is_empty()).then(|| {
        ui::card("roots", t.overview.in_the_way, ui::soft(hint), (ui::list(items, ""), more))
    })
}

fn root(t: &Catalog, root: &RootCause, blocks: Option<&Blocks>, back: &str) -> AnyView {
    let instance = &root.instance;
    let blocks = blocks.map(|blocks| {
        let names = blocks.examples.iter().take(3).map(|name| format::split_name(name).1);
        let mut names = names.collect::<Vec<_>>().join(", ");
        if blocks.tasks > 3 && !names.is_empty() {
            names += ", …";
        }
        ui::block("blocks", (ui::span("reason", (t.overview.blocks)(blocks)), " ", ui::soft(names)))
    });
    let head = (
        Mark::State(instance.state).badge(t, None),
        ui::block("grow", cause::name(t, instance)),
        cause::remedies(t, root, back),
    );
    let id = paths::instance(&instance.task, &instance.scheduled);
    view! { <li class="root" data-id=id>{ui::block("head", head)}{cause::explanation(t, root)}{blocks}</li> }
        .into_any()
}

pub fn stale(t: &Catalog, night: &Night) -> Option<AnyView> {
    let filter = night.scope.filter(night.scope.date).marked(Some(Mark::Stale));
    let repair = Target::matching(&filter, night.scope.pattern()).back(&night.scope.href());
    let body = (
        Mark::Stale.icon(),
        ui::span("grow", (t.overview.stale)(night.stale)),
        ui::button(t.list.see_all, filter.href(), false),
        ui::button(t.overview.repair, repair.href(Action::Rerun), true),
    );
    (night.stale > 0)
        .then(|| view! { <section id="stale" class="notice stale row">{body}</section> }.into_any())
}

pub fn deadlines(t: &Catalog, night: &Night) -> AnyView {
    let Some(forecast) = &night.forecast else {
        return ui::card("deadlines", t.overview.deadlines, (), super::pending(t));
    };
    let items = forecast.instances.iter().filter_map(|prediction| {
        let (badge, about) = deadline(t, prediction)?;
        let link = ui::row_link(
            format::split_name(&prediction.task).1,
            paths::instance(&prediction.task, &prediction.scheduled),
            about,
        );
        Some(view! { <li>{ui::block("grow", link)}{badge}</li> }.into_any())
    });
    ui::card(
        "deadlines",
        t.overview.deadlines,
        (),
        ui::list(items.collect(), t.overview.no_deadlines),
    )
}

/// How it stands, and when it is due and expected.
pub fn deadline(t: &Catalog, prediction: &Prediction) -> Option<(AnyView, AnyView)> {
    let (deadline, words) = (prediction.deadline?, &t.overview);
    let look = Mark::State(match deadline.risk {
        Risk::Missed => State::Failed,
        Risk::AtRisk => State::Blocked,
        Risk::OnTime => State::Success,
        Risk::Unknown => State::Waiting,
    });
    let badge = look.worded((words.risk)(deadline.risk));
    let clock = |at| format::clock(at, prediction.bizdate);
    let end = match (&prediction.end, prediction.outlook) {
        (Some(end), _) => (words.expected)(&clock(end)),
        (None, Outlook::Stopped) => words.stopped.into(),
        (None, _) => words.no_end.into(),
    };
    let due = (words.due)(&format!("{} {}", clock(&deadline.at), deadline.at.offset()));
    Some((badge, format!("{due} · {end}").into_any()))
}
