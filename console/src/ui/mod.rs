//! The parts that pages share.
//!
//! Leptos escapes text and attributes, but not the children of `textarea`, `script`, `style` or
//! `noscript`, and it lets any `href` through.

pub mod chart;
pub mod form;
pub mod format;
mod frame;
mod mark;
mod nav;
mod parts;

pub use frame::{Page, csrf_field};
use leptos::prelude::*;
pub use mark::Mark;
pub use nav::Section;
pub use parts::*;
use rota_service::LocalTime;

use crate::catalog::Notice;

/// To the minute, with its offset set apart.
pub fn time(at: &LocalTime) -> AnyView {
    view! {
        <time datetime=at.to_rfc3339()>
            {at.format("%Y-%m-%d %H:%M ").to_string()}
            <span class="soft">{at.offset().to_string()}</span>
        </time>
    }
    .into_any()
}

pub fn tag(text: &'static str) -> AnyView {
    view! { <span class="tag">{text}</span> }.into_any()
}

/// `error` is shown as it is, above the explanation.
pub fn notice(mark: Mark, notice: &Notice, error: Option<&str>) -> AnyView {
    notice_with(mark, notice, error, ())
}

/// `details` stand between the error and the explanation.
pub fn notice_with(
    mark: Mark,
    notice: &Notice,
    error: Option<&str>,
    details: impl IntoAny,
) -> AnyView {
    view! {
        <section class=format!("notice {}", mark.class())>
            <h2>{mark.icon()}{notice.title}</h2>
            {error.map(|text| view! { <pre class="error" tabindex="0">{text.to_owned()}</pre> })}
            {details.into_any()}
            <p>{notice.text}</p>
        </section>
    }
    .into_any()
}

/// One of a row of links, of which at most one is where the visitor is.
pub fn choice(text: &'static str, href: String, is_current: bool) -> AnyView {
    view! { <a class="button" href=href aria-current=is_current.then_some("true")>{text}</a> }
        .into_any()
}

/// An arrow that a key follows too.
pub fn step(href: String, label: &'static str, key: &'static str, arrow: &'static str) -> AnyView {
    view! { <a class="button" href=href aria-label=label title=label data-key=key>{arrow}</a> }
        .into_any()
}

/// [`format::clock`], with the offset set apart.
pub fn clock(at: &LocalTime, bizdate: chrono::NaiveDate) -> AnyView {
    view! { <time datetime=at.to_rfc3339()>{format::clock(at, bizdate) + " "}{soft(at.offset().to_string())}</time> }
        .into_any()
}

/// A path on a grid of 16.
pub fn icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path/></svg> }
        .into_any()
}

/// What stands under a page's title.
pub fn about(title: Option<&str>, description: Option<&str>) -> Option<AnyView> {
    let lines = (
        title.map(|text| block("", text.to_owned())),
        description.map(|text| block("soft description", text.to_owned())),
    );
    title.or(description).map(|_| block("about", lines))
}

/// A card's rows, or what it says without any.
pub fn list(items: Vec<AnyView>, none: &'static str) -> AnyView {
    match items.is_empty() {
        true => block("padded soft", none),
        false => view! { <ul class="rows">{items}</ul> }.into_any(),
    }
}
