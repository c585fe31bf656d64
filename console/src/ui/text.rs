//! Short pieces of text, times and icons.

use chrono::NaiveDate;
use leptos::prelude::*;
use rota_protocol::time::LocalTime;

use super::content::Content;
use crate::format;

#[component]
pub fn Span(#[prop(optional)] class: &'static str, #[prop(optional)] children: Content) -> AnyView {
    view! { <span class=class>{children.view()}</span> }.into_any()
}

/// Shows text in a quieter colour.
#[component]
pub fn Soft(#[prop(into)] text: String) -> AnyView {
    view! { <span class="soft">{text}</span> }.into_any()
}

#[component]
pub fn Small(children: Content) -> AnyView {
    view! { <small>{children.view()}</small> }.into_any()
}

#[component]
pub fn Tag(#[prop(into)] text: String) -> AnyView {
    view! { <span class="tag">{text}</span> }.into_any()
}

/// Shows SQL or an error as it is. It takes the focus, so that the keyboard can scroll it.
#[component]
pub fn Preformatted(#[prop(optional)] class: &'static str, #[prop(into)] text: String) -> AnyView {
    view! { <pre class=class tabindex="0">{text}</pre> }.into_any()
}

/// Shows a time to the minute, with its offset set apart.
#[component]
pub fn Timestamp(at: LocalTime) -> AnyView {
    view! {
        <time datetime=at.to_rfc3339()>
            {at.format("%Y-%m-%d %H:%M ").to_string()}
            <Soft text=at.offset().to_string()/>
        </time>
    }
    .into_any()
}

/// Shows [`format::clock`], with the offset set apart.
#[component]
pub fn Clock(at: LocalTime, bizdate: NaiveDate) -> AnyView {
    view! {
        <time datetime=at.to_rfc3339()>
            {format::clock(&at, bizdate) + " "}
            <Soft text=at.offset().to_string()/>
        </time>
    }
    .into_any()
}

/// Draws an SVG path that lies on a grid of 16 by 16.
#[component]
pub fn Icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path/></svg> }
        .into_any()
}
