//! The explorer's form.

use leptos::prelude::*;
use rota_service::explore::DateGrain;
use rota_service::{ExploreChoices, IndicatorKind};

use super::{Chart, Test, View};
use crate::catalog::Catalog;
use crate::paths;
use crate::ui::{self, form};

/// Besides those that are chosen.
const MOST_LISTED: usize = 300;

/// `fault` names the part to mark.
pub fn form(t: &Catalog, view: &View, choices: &ExploreChoices, fault: &str) -> AnyView {
    let (words, request) = (&t.explorer, &view.request);
    let part = |names: &[&str], legend: Option<&'static str>, body: AnyView| {
        let (legend, is_at_fault) =
            (legend.map(|text| view! { <legend>{text}</legend> }), names.contains(&fault));
        view! { <fieldset aria-invalid=is_at_fault.then_some("true")>{legend}{body}</fieldset> }
            .into_any()
    };
    // What was asked for stays, even if it is refused.
    let mut dimensions = choices.dimensions.clone();
    for name in request.by.iter().map(String::as_str).chain(view.filters().map(|(dimension, ..)| dimension)) {
        if !dimensions.iter().any(|known| known == name) {
            dimensions.push(name.to_owned());
        }
    }
    let by = dimensions.iter().map(|name| tick("by", name, request.by.contains(name), None));
    let filters = view.filters().chain([("", Test::Is, "")]).map(|row| filter(t, &dimensions, row));
    let date = |label, name, date: Option<chrono::NaiveDate>| {
        form::field(label, name)
            .input("date", &date.map(|date| date.to_string()).unwrap_or_default())
    };
    let grains = [DateGrain::Day, DateGrain::Week, DateGrain::Month];
    let grains = grains.map(|grain| (grain.to_string(), (words.grain_name)(grain).to_owned()));
    let charts =
        [Chart::Line, Chart::Bar].map(|chart| (chart.to_string(), (words.chart_name)(chart).to_owned()));
    let times = (!choices.times.is_empty()).then(|| {
        let times = choices.times.iter().map(|name| (name.clone(), name.clone())).collect();
        form::field(words.time, "time").select(times, request.time.as_deref().unwrap_or_default())
    });
    let dates = (date(t.list.from, "from", request.from), date(t.list.to, "to", request.to));
    let looks = (
        form::field(words.grain, "grain").select(grains.into(), &request.grain.to_string()),
        form::field(words.chart, "chart").select(charts.into(), &view.chart.to_string()),
        times,
    );
    let body = vec![
        form::hidden("project", &view.project),
        part(&["indicator"], Some(words.indicators), indicators(t, view, choices)),
        part(&["by"], Some(words.by), ui::block("ticks", by.collect_view())),
        part(&["filter"], Some(words.filters), filters.collect_view().into_any()),
        part(&["to"], None, ui::block("two", dates)),
        part(&["grain", "time"], None, ui::block("two", looks)),
        part(&["yoy"], None, form::field(words.yoy, "yoy").check(request.yoy)),
        form::submit(words.run, "primary"),
    ];
    form::get("question", "card", paths::EXPLORE.into(), body)
}

fn tick(name: &'static str, value: &str, is_ticked: bool, about: Option<String>) -> AnyView {
    let input =
        view! { <input type="checkbox" name=name value=value.to_owned() checked=is_ticked/> };
    let text = view! { <span>{value.to_owned()}{about.map(ui::small)}</span> };
    view! { <label class="check">{input.into_any()}{text.into_any()}</label> }.into_any()
}

/// The chosen ones come first, in the order of the table's columns.
fn indicators(t: &Catalog, view: &View, choices: &ExploreChoices) -> AnyView {
    let (words, chosen) = (&t.explorer, &view.request.indicator);
    let about = |(kind, _, title): &(IndicatorKind, String, Option<String>)| {
        title
            .iter()
            .fold((t.indicators.kind_name)(*kind).to_owned(), |kind, title| kind + " · " + title)
    };
    let first = chosen.iter().map(|name| {
        tick(
            "indicator",
            name,
            true,
            choices.indicators.iter().find(|(_, known, _)| *known == *name).map(about),
        )
    });
    let others: Vec<_> = choices.indicators.iter().filter(|(_, name, _)| !chosen.contains(&name)).collect();
    let listed = others
        .iter()
        .take(MOST_LISTED)
        .map(|choice| tick("indicator", &choice.1, false, Some(about(choice))));
    let more = (others.len() > MOST_LISTED).then(|| {
        let catalog = paths::with_query(paths::INDICATORS, [("project", &view.project)]);
        ui::link((words.more_indicators)(others.len() - MOST_LISTED), catalog)
    });
    let narrow = view! { <input id="narrow" type="search" placeholder=words.narrow aria-label=words.narrow data-key="/"/> };
    (narrow.into_any(), ui::block("picks", (first.chain(listed).collect_view(), more))).into_any()
}

fn filter(
    t: &Catalog,
    dimensions: &[String],
    (dimension, test, value): (&str, Test, &str),
) -> AnyView {
    let words = &t.explorer;
    let names = dimensions.iter().map(|name| (name.clone(), name.clone()));
    let names = [(String::new(), words.no_filter.to_owned())].into_iter().chain(names);
    let tests = [Test::Is, Test::IsNot, Test::IsNull, Test::IsNotNull];
    let tests = tests.map(|test| (test.to_string(), (words.test)(test).to_owned()));
    let value = view! {
        <input name="value" value=value.to_owned() placeholder=words.value aria-label=words.value autocomplete="off"/>
    };
    let on = form::bare_select("on", words.dimension, names, dimension);
    ui::block(
        "two filter",
        (
            on,
            form::bare_select("test", words.condition, tests, &test.to_string()),
            value.into_any(),
        ),
    )
}
