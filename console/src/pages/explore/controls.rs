//! The explorer's form.

use leptos::prelude::*;
use rota_protocol::IndicatorKind;
use rota_service::ExploreChoices;
use rota_service::explore::DateGrain;

use super::ExploreView;
use crate::catalog::Catalog;
use crate::params::{Chart, Condition};
use crate::paths;
use crate::ui::{
    BareSelect, Block, CheckField, Field, GetForm, Hidden, Link, SelectField, Small, Submit,
};

/// The form lists this many indicators besides those that are chosen.
const MOST_LISTED: usize = 300;

/// `fault` names the part to mark.
pub fn form(t: &Catalog, view: &ExploreView, choices: &ExploreChoices, fault: &str) -> AnyView {
    let (words, request) = (&t.explorer, &view.request);
    let part = |names: &[&str], legend: Option<&'static str>, body: AnyView| {
        let (legend, is_at_fault) =
            (legend.map(|text| view! { <legend>{text}</legend> }), names.contains(&fault));
        view! { <fieldset aria-invalid=is_at_fault.then_some("true")>{legend}{body}</fieldset> }
            .into_any()
    };
    // What was asked for stays, even if it is refused.
    let mut dimensions = choices.dimensions.clone();
    for name in
        request.by.iter().map(String::as_str).chain(view.filters().map(|(dimension, ..)| dimension))
    {
        if !dimensions.iter().any(|known| known == name) {
            dimensions.push(name.to_owned());
        }
    }
    let by = dimensions.iter().map(|name| tick("by", name, request.by.contains(name), None));
    let filters =
        view.filters().chain([("", Condition::Is, "")]).map(|row| filter(t, &dimensions, row));
    let date = |label, name, date: Option<chrono::NaiveDate>| {
        view! {
            <Field
                label=label
                name=name
                kind="date"
                value=date.map(|date| date.to_string()).unwrap_or_default()
            />
        }
        .into_any()
    };
    let grains = [DateGrain::Day, DateGrain::Week, DateGrain::Month];
    let grains = grains.map(|grain| (grain.to_string(), (words.grain_name)(grain).to_owned()));
    let charts = [Chart::Line, Chart::Bar]
        .map(|chart| (chart.to_string(), (words.chart_name)(chart).to_owned()));
    let times = (!choices.times.is_empty()).then(|| {
        let times = choices.times.iter().map(|name| (name.clone(), name.clone())).collect();
        view! {
            <SelectField
                label=words.time
                name="time"
                choices=times
                chosen=request.time.as_deref().unwrap_or_default()
            />
        }
    });
    let body = vec![
        view! { <Hidden name="project" value=&view.project/> }.into_any(),
        part(&["indicator"], Some(words.indicators), indicators(t, view, choices)),
        part(
            &["by"],
            Some(words.by),
            view! { <Block class="ticks">{by.collect_view()}</Block> }.into_any(),
        ),
        part(&["filter"], Some(words.filters), filters.collect_view().into_any()),
        part(
            &["to"],
            None,
            view! {
                <Block class="two">
                    {date(t.list.from, "from", request.from)}
                    {date(t.list.to, "to", request.to)}
                </Block>
            }
            .into_any(),
        ),
        part(
            &["grain", "time"],
            None,
            view! {
                <Block class="two">
                    <SelectField
                        label=words.grain
                        name="grain"
                        choices=grains.into()
                        chosen=request.grain.to_string()
                    />
                    <SelectField
                        label=words.chart
                        name="chart"
                        choices=charts.into()
                        chosen=view.chart.to_string()
                    />
                    {times}
                </Block>
            }
            .into_any(),
        ),
        part(
            &["yoy"],
            None,
            view! { <CheckField label=words.yoy name="yoy" checked=request.yoy/> }.into_any(),
        ),
        view! { <Submit text=words.run class="primary"/> }.into_any(),
    ];
    view! { <GetForm id="question" class="card" action=paths::EXPLORE>{body}</GetForm> }.into_any()
}

fn tick(name: &'static str, value: &str, is_ticked: bool, about: Option<String>) -> AnyView {
    let input =
        view! { <input type="checkbox" name=name value=value.to_owned() checked=is_ticked/> };
    let text = view! {
        <span>{value.to_owned()}{about.map(|text| view! { <Small>{text}</Small> })}</span>
    };
    view! { <label class="check">{input.into_any()}{text.into_any()}</label> }.into_any()
}

/// The chosen ones come first, in the order of the table's columns.
fn indicators(t: &Catalog, view: &ExploreView, choices: &ExploreChoices) -> AnyView {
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
    let others: Vec<_> =
        choices.indicators.iter().filter(|(_, name, _)| !chosen.contains(name)).collect();
    let listed = others
        .iter()
        .take(MOST_LISTED)
        .map(|choice| tick("indicator", &choice.1, false, Some(about(choice))));
    let more = (others.len() > MOST_LISTED).then(|| {
        let catalog = paths::with_query(paths::INDICATORS, [("project", &view.project)]);
        view! { <Link text=(words.more_indicators)(others.len() - MOST_LISTED) href=catalog/> }
    });
    let narrow = view! {
        <input
            id="narrow"
            type="search"
            placeholder=words.narrow
            aria-label=words.narrow
            data-key="/"
        />
    };
    view! {
        {narrow.into_any()}
        <Block class="picks">{first.chain(listed).collect_view()}{more}</Block>
    }
    .into_any()
}

fn filter(
    t: &Catalog,
    dimensions: &[String],
    (dimension, test, value): (&str, Condition, &str),
) -> AnyView {
    let words = &t.explorer;
    let names = dimensions.iter().map(|name| (name.clone(), name.clone()));
    let names = [(String::new(), words.no_filter.to_owned())].into_iter().chain(names);
    let tests = [Condition::Is, Condition::IsNot, Condition::IsNull, Condition::IsNotNull];
    let tests = tests.map(|test| (test.to_string(), (words.test)(test).to_owned()));
    let value = view! {
        <input
            name="value"
            value=value.to_owned()
            placeholder=words.value
            aria-label=words.value
            autocomplete="off"
        />
    };
    view! {
        <Block class="two filter">
            <BareSelect label=words.dimension name="on" choices=names.collect() chosen=dimension/>
            <BareSelect
                label=words.condition
                name="test"
                choices=tests.into()
                chosen=test.to_string()
            />
            {value}
        </Block>
    }
    .into_any()
}
