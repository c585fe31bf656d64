//! A root cause, the chain that leads to it, and the buttons that clear it.

use leptos::prelude::*;
use rota_core::NeedKind;
use rota_service::{AttemptOutcome, Cause, InstanceRef, Link, Remedy, RootCause};

use super::action::{Action, Target};
use super::script;
use crate::catalog::Catalog;
use crate::paths;
use crate::ui::{self, Mark, format};

/// Its name, as a link if the visitor may open it.
pub fn name(t: &Catalog, instance: &InstanceRef) -> AnyView {
    let (project, short) = format::split_name(&instance.task);
    let about = format!("{project} · {}", instance.bizdate);
    match instance.visible {
        true => ui::row_link(short, paths::instance(&instance.task, &instance.scheduled), about),
        false => {
            view! { <b>{short}" "{ui::tag(t.instance.hidden)}</b>{ui::small(project.to_owned())} }
                .into_any()
        }
    }
}

pub fn chain(t: &Catalog, links: &[Link]) -> AnyView {
    let step = |link: &Link| {
        let skipped = (link.skipped > 0)
            .then(|| view! { <li class="soft">{(t.terms.more)(link.skipped)}</li> }.into_any());
        let tag = match link.kind {
            NeedKind::Upstream => None,
            NeedKind::Own | NeedKind::Downstream => Some(ui::tag(t.instance.cross_cycle)),
            NeedKind::Turn => Some(ui::tag(t.tables.turn)),
        };
        let (badge, name) =
            (Mark::State(link.instance.state).badge(t, None), name(t, &link.instance));
        view! { {skipped}<li>{badge}{ui::block("", name)}{tag}</li> }.into_any()
    };
    view! { <ol class="chain">{links.iter().map(step).collect_view()}</ol> }.into_any()
}

/// What is wrong there, and how many instances are like it.
pub fn explanation(t: &Catalog, root: &RootCause) -> AnyView {
    let is_unknown = |outcome: &Option<_>| *outcome == Some(AttemptOutcome::Unknown);
    let (doubt, said) = match &root.cause {
        Cause::Failed { outcome, error, retry_withheld, hazard, only_copy } => {
            let doubt = is_unknown(outcome).then_some(&t.why.unknown);
            let error = error.clone().map(|text| ui::pre("error", text));
            let withheld =
                if only_copy.is_some() { &t.why.keeps_only_copy } else { &t.why.withheld };
            let hazards = script::hazards(t, hazard.as_ref(), only_copy.as_deref());
            (doubt.or(retry_withheld.then_some(withheld)), Some((error, hazards).into_any()))
        }
        Cause::Cancelled { outcome } => (
            is_unknown(outcome).then_some(&t.why.unknown),
            Some(ui::block("", t.why.cancelled.title)),
        ),
        Cause::Waits { reason } => {
            let text = (t.why.reason)(reason, &root.instance.task, &root.instance.scheduled);
            (None, Some(ui::block("reason", text)))
        }
        Cause::Running | Cause::Hidden => (None, None),
    };
    let doubt = doubt.map(|notice| ui::block("soft", (ui::tag(notice.title), notice.text)));
    let alike = (root.count > 1)
        .then(|| ui::block("soft", (t.why.alike)(root.count, &format::dates(root.from, root.to))));
    (said, doubt, alike).into_any()
}

/// Each leads to a preview, and after the action to `back`.
pub fn remedies(t: &Catalog, root: &RootCause, back: &str) -> AnyView {
    let button = |(place, remedy): (usize, &Remedy)| {
        let is_primary = place == 0 && root.needs_operator;
        match remedy {
            Remedy::Act { action, request, .. } => {
                let (action, is_whole) =
                    (Action::of(*action), request.slot.is_none() && request.from.is_none());
                let text = match (request.resume, request.from_top) {
                    (true, _) => t.scripts.resume,
                    (_, true) => t.scripts.from_top,
                    _ if is_whole => t.task.unfreeze,
                    _ => (t.action.name)(action),
                };
                // Under a chain, a bare verb would seem to be about the page's own instance.
                let task = request
                    .tasks
                    .first()
                    .filter(|_| !root.chain.is_empty() || action == Action::Backfill);
                let text = task.map_or(text.to_owned(), |task| {
                    (t.why.on_task)(text, format::split_name(task).1)
                });
                ui::button(text, Target::of(request).back(back).href(action), is_primary)
            }
            Remedy::Resume { backfill, .. } => ui::button(
                t.backfills.resume,
                format!("{}/resume", paths::action(*backfill)),
                is_primary,
            ),
            Remedy::TestSource { source, .. } | Remedy::RaiseConcurrency { source, .. } => {
                ui::button(t.why.open_source, paths::source(source), is_primary)
            }
            Remedy::ResumeDispatch { .. } => {
                ui::button(t.dispatch.review, paths::DISPATCH.into(), is_primary)
            }
            Remedy::Ask { project } => ui::soft((t.why.ask)(project)),
        }
    };
    ui::block("row remedies", root.remedies.iter().enumerate().map(button).collect_view())
}
