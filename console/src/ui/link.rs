//! Links, and links that look like buttons.

use leptos::prelude::*;

use super::content::Content;
use super::text::Small;
use crate::format;

#[component]
pub fn Link(#[prop(into)] text: String, #[prop(into)] href: String) -> AnyView {
    view! { <a href=href>{text}</a> }.into_any()
}

#[component]
pub fn LinkButton(
    #[prop(optional, into)] id: Option<String>,
    #[prop(into)] text: String,
    #[prop(into)] href: String,
    #[prop(optional)] primary: bool,
) -> AnyView {
    let class = if primary { "button primary" } else { "button" };
    view! { <a id=id class=class href=href>{text}</a> }.into_any()
}

/// Shows one of a row of links, of which at most one is the current page.
#[component]
pub fn ChoiceLink(text: &'static str, href: String, #[prop(optional)] current: bool) -> AnyView {
    view! { <a class="button" href=href aria-current=current.then_some("true")>{text}</a> }
        .into_any()
}

/// Shows an arrow, which the key `shortcut` also follows.
#[component]
pub fn ArrowLink(
    href: String,
    label: &'static str,
    shortcut: &'static str,
    arrow: &'static str,
) -> AnyView {
    view! { <a class="button" href=href aria-label=label title=label data-key=shortcut>{arrow}</a> }
        .into_any()
}

/// Shows the link that the keys `j` and `k` stop at. The children make a line under it.
#[component]
pub fn RowLink(
    #[prop(into)] text: String,
    #[prop(into)] href: String,
    #[prop(optional)] children: Content,
) -> AnyView {
    view! {
        <a href=href data-row="">{text}</a>
        <Small>{children.view()}</Small>
    }
    .into_any()
}

/// Shows a task's short name above its project and title.
#[component]
pub fn TaskLink<'a>(
    task: &'a str,
    #[prop(optional_no_strip)] title: Option<&'a str>,
    href: String,
) -> AnyView {
    let (project, name) = format::split_name(task);
    let about = title.iter().fold(project.to_owned(), |about, title| about + " · " + title);
    let hint = format!("{name}\n{about}");
    view! { <div class="named" title=hint><RowLink text=name href=href>{about}</RowLink></div> }
        .into_any()
}
