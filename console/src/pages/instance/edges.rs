//! An instance's edges, both ways.

use leptos::prelude::*;
use rota_core::{NeedKind, State};
use rota_protocol::{EdgeView, InstanceDetail};

use crate::catalog::Catalog;
use crate::pages::filter::Filter;
use crate::ui::{Card, Mark, Small, Span, StateBadge, Tag};
use crate::{format, paths};

pub fn both_ways(t: &Catalog, detail: &InstanceDetail) -> AnyView {
    let words = &t.instance;
    // An edge crosses cycles unless it is a turn, or of the `plain` kind of its side.
    let side = |id: &'static str, title: &'static str, none, edges: &[EdgeView], plain| {
        let mut edges: Vec<_> = edges.iter().collect();
        edges.sort_by_key(|edge| edge.states.get(&State::Success) == Some(&edge.slots));
        let items = edges.iter().map(|found| {
            let is_cross_cycle = found.kind != plain && found.kind != NeedKind::Turn;
            edge(t, &detail.instance.task, found, is_cross_cycle)
        });
        let none = edges.is_empty().then(|| view! { <li class="soft">{none}</li> });
        view! {
            <Card id=id title=title>
                <ul class="edges">{items.collect_view()}{none}</ul>
            </Card>
        }
        .into_any()
    };
    let more = (detail.more_edges > 0).then(|| (words.more_edges)(detail.more_edges));
    view! {
        {side("needs", words.needs, words.no_needs, &detail.needs, NeedKind::Upstream)}
        {side("readers", words.readers, words.no_readers, &detail.readers, NeedKind::Downstream)}
        {more.map(|text| view! { <p class="soft">{text}</p> })}
    }
    .into_any()
}

fn edge(t: &Catalog, own_task: &str, edge: &EdgeView, is_cross_cycle: bool) -> AnyView {
    let name = format::name_within(&edge.task, format::split_name(own_task).0).to_owned();
    let href = match edge.slots {
        1 if !edge.states.is_empty() => paths::instance(&edge.task, &edge.first),
        _ => Filter::task(&edge.task).dates(Some(edge.from), Some(edge.to)).href(),
    };
    let slots = match edge.slots {
        1 => format::minute(&edge.first),
        count => format!("{} · {}", (t.terms.slots)(count), format::dates(edge.from, edge.to)),
    };
    let far_side = match edge.visible {
        true => view! {
            <a href=href>{name}</a>
            <small>{slots}</small>
        }
        .into_any(),
        false => view! { <b>{name}</b> }.into_any(),
    };
    let is_turn = edge.kind == NeedKind::Turn;
    let table = edge.table.clone().map(|table| {
        view! {
            <Small>
                <Span class="table-name">{table}</Span>
            </Small>
        }
        .into_any()
    });
    let tags = [
        (edge.derived, t.tables.derived),
        (is_turn, t.tables.turn),
        (is_cross_cycle, t.instance.cross_cycle),
        (edge.task.split('/').next() != own_task.split('/').next(), t.instance.other_tenant),
        (!edge.visible, t.instance.hidden),
        (edge.optional && !is_cross_cycle && !is_turn, t.instance.optional),
    ];
    let tags = tags
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, text)| view! { <Tag text=text/> }.into_any());
    let absent = edge.slots.saturating_sub(edge.states.values().sum());
    let states = edge.states.iter().map(|(&state, &count)| (Mark::State(state), count));
    let states = states.chain((absent > 0).then_some((Mark::NoInstance, absent)));
    let badges = states.map(|(mark, count)| {
        view! { <StateBadge t=t mark=mark count=(edge.slots > 1).then_some(count)/> }.into_any()
    });
    view! {
        <li>
            <div>{far_side}{table}<div class="tags">{tags.collect_view()}</div></div>
            <div class="states">{badges.collect_view()}</div>
        </li>
    }
    .into_any()
}
