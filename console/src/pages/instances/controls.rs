//! The form and the links that change the filters, and the buttons that act on rows.

use chrono::NaiveDate;
use leptos::prelude::*;
use rota_core::State;
use rota_service::Counts;

use super::Filter;
use super::listing::Listing;
use crate::catalog::Catalog;
use crate::pages::action::{Action, Target};
use crate::paths;
use crate::ui::{self, Mark, form};

const SUCCESS: Mark = Mark::State(State::Success);

pub fn task_field(t: &Catalog, text: &str) -> AnyView {
    view! {
        <input type="search" name="task" value=text.to_owned() data-key="/" aria-label=t.terms.task
            placeholder=t.list.task_hint autocapitalize="none" spellcheck="false"/>
    }
    .into_any()
}

pub fn form(t: &Catalog, filter: &Filter, is_now: bool) -> AnyView {
    let date = |label: &'static str, name: &'static str, date: Option<NaiveDate>| {
        let value = date.map(|date| date.to_string());
        view! { <input type="date" name=name value=value aria-label=label title=label/> }.into_any()
    };
    let fields = (
        task_field(t, &filter.task),
        date(t.list.from, "from", filter.from),
        date(t.list.to, "to", filter.to),
        filter.kept_pairs().map(|(name, value)| form::hidden(name, value)).collect_view(),
        form::submit(t.list.apply, ""),
    );
    let step = |day: Option<NaiveDate>, label, key, arrow| {
        day.map(|_| ui::step(filter.dates(day, day).href(), label, key, arrow))
    };
    let is_all = !is_now && filter.from.or(filter.to).is_none();
    let days = (
        step(filter.from.and_then(|day| day.pred_opt()), t.list.earlier_dates, "[", "←"),
        ui::choice(t.list.now, Filter::task(&filter.task).href(), is_now),
        ui::choice(t.list.all_dates, filter.dates(None, None).href(), is_all),
        step(filter.to.and_then(|day| day.succ_opt()), t.list.later_dates, "]", "→"),
    );
    (form::get("filters", "filters", paths::INSTANCES.into(), fields), ui::block("choices", days))
        .into_any()
}

fn chip(href: String, is_current: bool, body: AnyView) -> AnyView {
    view! { <a class="chip" href=href aria-current=is_current.then_some("true")>{body}</a> }
        .into_any()
}

/// A count selects its state, and selects all again if it is the current one.
pub fn state_chips(t: &Catalog, filter: &Filter, counts: &Counts, with_all: bool) -> AnyView {
    let chips = Mark::BY_URGENCY.into_iter().filter_map(|mark| {
        let (count, is_current) = (mark.count(counts), filter.has(mark));
        // Successes go uncounted over a long range, but can still be selected.
        let number = (count > 0 || mark != SUCCESS).then_some(count);
        let href = filter.marked((!is_current).then_some(mark)).href();
        (count > 0 || is_current || (mark == SUCCESS && filter.day().is_none()))
            .then(|| chip(href, is_current, mark.badge(t, number)))
    });
    let all = with_all.then(|| {
        chip(filter.marked(None).href(), filter.is_any_state(), t.list.all_states.into_any())
    });
    view! { <nav class="chips" aria-label=t.terms.state>{all}{chips.collect_view()}</nav> }
        .into_any()
}

pub fn earlier(t: &Catalog, filter: &Filter, counts: &Counts) -> Option<AnyView> {
    let left = Mark::BY_URGENCY.into_iter().filter(|&mark| mark != SUCCESS && mark.count(counts) > 0);
    let link = |mark: Mark| {
        chip(filter.marked(Some(mark)).href(), false, mark.badge(t, Some(mark.count(counts))))
    };
    let chips: Vec<_> = left.map(link).collect();
    (!chips.is_empty()).then(|| {
        view! { <nav id="earlier" class="chips earlier"><span>{t.list.earlier}</span>{chips}</nav> }
            .into_any()
    })
}

/// The style sheet shows the first while rows are ticked, and the second otherwise.
pub fn bulk(t: &Catalog, Listing { filter, tasks, .. }: &Listing) -> AnyView {
    let buttons = Action::ON_INSTANCES.map(|action| {
        view! { <button formaction=action.path()>{(t.action.name)(action)}</button> }.into_any()
    });
    let label =
        view! { <b>{t.list.ticked}" "<output id="ticked" data-kept=""></output></b> }.into_any();
    let ticked = form::get(
        "bulk",
        "bulk",
        Action::Rerun.path(),
        (form::hidden("back", filter.href()), label, buttons),
    );
    let target = Target::matching(filter, tasks.clone()).back(&filter.href());
    let links = Action::ON_INSTANCES
        .map(|action| ui::button((t.action.name)(action), target.href(action), false));
    // Without dates or states, these would be actions on whole tasks.
    let is_bounded =
        filter.from.and(filter.to).is_some() || !(filter.is_any_state() || filter.has(SUCCESS));
    (is_bounded.then(|| ui::block("bulk matching", (ui::soft(t.list.matching), links))), ticked)
        .into_any()
}
