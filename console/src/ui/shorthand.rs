//! Four components as functions, for the code that draws the forms of definitions.

use leptos::prelude::*;

use super::layout::Block;
use super::text::{Small, Soft, Span};

pub fn block(class: &'static str, body: impl IntoAny) -> AnyView {
    view! { <Block class=class>{body.into_any()}</Block> }.into_any()
}

pub fn span(class: &'static str, body: impl IntoAny) -> AnyView {
    view! { <Span class=class>{body.into_any()}</Span> }.into_any()
}

pub fn small(body: impl IntoAny) -> AnyView {
    view! { <Small>{body.into_any()}</Small> }.into_any()
}

pub fn soft(text: impl Into<String>) -> AnyView {
    view! { <Soft text=text/> }.into_any()
}
