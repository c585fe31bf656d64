//! A step's cards and controls.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde_json::Value;

use super::layout::{Control, Field, Group, Offer, Rows, Step, When};
use super::value::{at, entries, items, text};
use crate::catalog::Catalog;
use crate::ui::{Block, Small, Soft, Span};

pub struct Drawing<'a> {
    pub t: &'a Catalog,
    /// The document and the defaults are in their long form.
    pub document: &'a Value,
    pub defaults: &'a Value,
    /// Each value with a word about it.
    pub offers: BTreeMap<Offer, Vec<(String, String)>>,
    /// They are listed under the control, row or card that they are about.
    pub problems: BTreeMap<String, Vec<String>>,
}

/// A button that saves the form, and then does what it says.
pub fn act(
    body: impl IntoAny,
    class: &'static str,
    name: &'static str,
    value: impl Into<String>,
) -> AnyView {
    view! { <button class=class name=name value=value.into()>{body.into_any()}</button> }.into_any()
}

/// A value that is none of the choices is offered too, so that showing a form changes nothing.
pub fn select(
    name: &str,
    mut choices: Vec<(String, String)>,
    chosen: &str,
    is_wrong: bool,
) -> AnyView {
    if choices.iter().all(|(value, _)| value != chosen) {
        choices.push((chosen.into(), chosen.into()));
    }
    let option = |(value, text): (String, String)| {
        let is_chosen = value == chosen;
        view! { <option value=value selected=is_chosen>{text}</option> }.into_any()
    };
    let options = choices.into_iter().map(option).collect_view();
    view! { <select name=name.to_owned() aria-invalid=is_wrong.then_some("true")>{options}</select> }.into_any()
}

fn condition(when: &Option<When>) -> Option<String> {
    when.as_ref().map(|when| when.values.join(" "))
}

fn tick(name: &str, value: &str, is_ticked: bool, body: impl IntoAny) -> AnyView {
    let input = view! { <input type="checkbox" name=name.to_owned() value=value.to_owned() checked=is_ticked/> };
    view! { <label class="check">{input.into_any()}<Span>{body.into_any()}</Span></label> }
        .into_any()
}

impl Drawing<'_> {
    pub fn step(&self, step: &Step) -> AnyView {
        let suggestions = self.offers.iter().map(|(offer, values)| {
            let option = |(value, about): &(String, String)| {
                view! { <option value=value.clone()>{about.clone()}</option> }.into_any()
            };
            view! { <datalist id=offer.to_string()>{values.iter().map(option).collect_view()}</datalist> }.into_any()
        });
        (
            step.groups.iter().map(|group| self.group(group)).collect_view(),
            suggestions.collect_view(),
        )
            .into_any()
    }

    fn offered(&self, offer: Offer) -> &[(String, String)] {
        self.offers.get(&offer).map_or(&[], Vec::as_slice)
    }

    fn messages(&self, control: &str) -> Option<AnyView> {
        let line = |text: &String| {
            view! { <small class="problem failed" role="alert">{text.clone()}</small> }.into_any()
        };
        self.problems.get(control).map(|all| all.iter().map(line).collect_view().into_any())
    }

    fn group(&self, group: &Group) -> AnyView {
        let body = match &group.rows {
            Some(rows) => self.rows(group, rows),
            None => {
                let draw = |field: &Field| {
                    let default = field.shown(at(self.defaults, &field.path));
                    // A key of its field replaces the default whole, so a part of one is no default.
                    let is_whole =
                        !field.path.contains('.') || matches!(field.control, Control::Choice(_));
                    let default = if is_whole { &default } else { "" };
                    self.field(field, &field.path, at(self.document, &field.path), default, false)
                };
                let fields = group.fields.iter().map(draw).collect_view();
                view! { <Block class="fields">{fields}</Block> }.into_any()
            }
        };
        let header = view! { <header><h2>{group.label.0}</h2><Soft text=group.label.1/></header> }
            .into_any();
        view! { <section class="card" data-when=condition(&group.when)>{header}{body}</section> }
            .into_any()
    }

    fn rows(&self, group: &Group, rows: &Rows) -> AnyView {
        let (words, old) = (&self.t.author, entries(&self.document[rows.key]));
        let all = old.iter().cloned().chain([(String::new(), &Value::Null)]);
        let row = |(position, (name, entry)): (usize, (String, &Value))| {
            let row = format!("{}.{position}", rows.key);
            let is_wrong = self.problems.contains_key(&row);
            let name = rows.name.map(|label| {
                self.field(
                    &Field::text("name", label),
                    &format!("{row}.name"),
                    &name.trim().into(),
                    "",
                    is_wrong,
                )
            });
            let fields = group.fields.iter().enumerate().map(|(number, field)| {
                self.field(
                    field,
                    &format!("{row}.{}", field.path),
                    &entry[&field.path],
                    "",
                    is_wrong && number == 0,
                )
            });
            let button = match position < old.len() {
                true => act(words.remove, "quiet", "remove", &row),
                false => act(words.add, "", "go", "stay"),
            };
            let class = if position < old.len() { "entry" } else { "entry new" };
            let (fields, problems) = (fields.collect_view(), self.messages(&row));
            view! { <Block class=class><Block class="cells">{name}{fields}</Block>{button}{problems}</Block> }.into_any()
        };
        let unused = self.offered(Offer::Columns).iter().filter(|_| rows.takes_columns);
        let unused =
            unused.filter(|(column, _)| old.iter().all(|(_, entry)| entry["column"] != *column));
        let name = format!("add.{}", rows.key);
        let ticks: Vec<AnyView> = unused
            .map(|(column, about)| {
                tick(&name, column, false, described(column.clone(), about.clone()))
            })
            .collect();
        let ticks = (!ticks.is_empty())
            .then(|| view! { <Block class="ticks columns-to-add"><Small>{words.tick_columns}</Small>{ticks}</Block> });
        let problems =
            self.messages(rows.key).map(|lines| view! { <Block class="padded">{lines}</Block> });
        let rows = all.enumerate().map(row).collect_view();
        view! { <Block class="entries">{problems}{rows}{ticks}</Block> }.into_any()
    }

    fn field(
        &self,
        field: &Field,
        name: &str,
        value: &Value,
        default: &str,
        is_wrong: bool,
    ) -> AnyView {
        let (shown, (label, hint)) = (field.shown(value), field.label);
        let is_wrong = is_wrong || self.problems.contains_key(name);
        let (invalid, when) = (is_wrong.then_some("true"), condition(&field.when));
        let input = |kind: &'static str, offer: Offer| {
            let list = (offer != Offer::Nothing).then(|| offer.to_string());
            view! {
                <input type=kind name=name.to_owned() value=shown.replace(['\n', '\r'], " ") list=list aria-invalid=invalid
                    placeholder=default.to_owned() autocomplete="off" autocapitalize="none" spellcheck="false"/>
            }
            .into_any()
        };
        let hint =
            (!hint.is_empty()).then(|| view! { <small class="hint">{hint}</small> }.into_any());
        let boxed = |class: &'static str, body: AnyView| {
            view! { <div class=class data-when=when.clone()>{body}{self.messages(name)}</div> }
                .into_any()
        };
        let control = match &field.control {
            Control::Flag => {
                return boxed("flag", tick(name, "true", !shown.is_empty(), (label, hint)));
            }
            Control::Ticks(offer) => {
                let ticks = self.ticks(name, *offer, value);
                let ticks = view! { <Block class="ticks">{ticks}</Block> }.into_any();
                let set = view! { <fieldset aria-invalid=invalid><legend>{label}</legend>{ticks}{hint}</fieldset> };
                return boxed("wide", set.into_any());
            }
            Control::Text(offer) | Control::List(offer) => input("text", *offer),
            // A date field would drop what is no date.
            Control::Date
                if shown.is_empty()
                    || shown
                        .parse::<chrono::NaiveDate>()
                        .is_ok_and(|date| date.to_string() == shown) =>
            {
                input("date", Offer::Nothing)
            }
            Control::Scalar | Control::Date => input("text", Offer::Nothing),
            Control::Script => {
                // Leptos does not escape a text area's content, and browsers drop its first line end.
                let text = format!("\n{}", shown.replace('&', "&amp;").replace('<', "&lt;"));
                view! { <textarea name=name.to_owned() rows="2" aria-invalid=invalid spellcheck="false" inner_html=text></textarea> }.into_any()
            }
            Control::Choice(choices) => {
                let usual = choices.iter().skip(1).find(|(word, _)| *word == default);
                let worded = choices.iter().map(|&(value, words)| match usual {
                    Some(usual) if value.is_empty() => {
                        (value.into(), format!("{words} · {}", usual.1))
                    }
                    _ => (value.into(), words.into()),
                });
                select(name, worded.collect(), &shown, is_wrong)
            }
            Control::Pick(offer) => {
                let usual = format!("{} · {default}", self.t.labels.by_default);
                let none = (String::new(), if default.is_empty() { String::new() } else { usual });
                let worded =
                    self.offered(*offer).iter().map(|(value, about)| match about.as_str() {
                        "" => (value.clone(), value.clone()),
                        _ => (value.clone(), format!("{value} · {about}")),
                    });
                select(name, [none].into_iter().chain(worded).collect(), &shown, is_wrong)
            }
        };
        let class = if matches!(field.control, Control::Script) { "wide" } else { "" };
        boxed(class, view! { <label>{label}{control}{hint}</label> }.into_any())
    }

    fn ticks(&self, name: &str, offer: Offer, value: &Value) -> Vec<AnyView> {
        let (ticked, offered): (Vec<String>, _) =
            (items(value).iter().map(text).collect(), self.offered(offer));
        let others = ticked.iter().filter(|item| offered.iter().all(|offer| offer.0 != **item));
        let all = offered.iter().cloned().chain(others.map(|item| (item.clone(), String::new())));
        all.map(|(item, about)| {
            tick(name, &item, ticked.contains(&item), described(item.clone(), about))
        })
        .collect()
    }
}

fn described(name: String, about: String) -> AnyView {
    view! { {name}<Small>{about}</Small> }.into_any()
}
