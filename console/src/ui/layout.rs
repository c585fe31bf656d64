//! The boxes that a page is laid out with.

use leptos::prelude::*;

use super::content::Content;
use super::link::Link;
use super::text::Soft;

#[component]
pub fn Block(#[prop(optional)] class: &'static str, children: Content) -> AnyView {
    view! { <div class=class>{children.view()}</div> }.into_any()
}

#[component]
pub fn Footer(children: Content) -> AnyView {
    view! { <footer>{children.view()}</footer> }.into_any()
}

/// A link above a page's title, to a page that leads to it.
pub struct Crumb {
    text: String,
    href: String,
}

impl Crumb {
    pub fn new(text: impl Into<String>, href: impl Into<String>) -> Self {
        Self { text: text.into(), href: href.into() }
    }
}

/// Shows a page's title, followed by `note` and `beside`. The children stand at the far side.
#[component]
pub fn Heading(
    #[prop(optional)] crumbs: Vec<Crumb>,
    #[prop(into)] title: String,
    #[prop(optional, into)] note: Option<String>,
    #[prop(optional, into)] beside: Content,
    #[prop(optional)] children: Content,
) -> AnyView {
    let links: Vec<AnyView> = crumbs
        .into_iter()
        .map(|Crumb { text, href }| view! { <Link text=text href=href/> }.into_any())
        .collect();
    let crumbs =
        (!links.is_empty()).then(|| view! { <nav class="crumbs">{links}</nav> }.into_any());
    let note = note.map(|text| view! { <Soft text=text/> }.into_any());
    view! {
        <header id="heading" class="heading">
            <div>
                {crumbs}
                <Block class="row">
                    <h1>{title}</h1>
                    {note}
                    {beside.view()}
                </Block>
            </div>
            <Block class="row">{children.view()}</Block>
        </header>
    }
    .into_any()
}

/// Shows what a page is about, under its heading. It shows nothing if it has neither text.
#[component]
pub fn About<'a>(
    #[prop(optional_no_strip)] title: Option<&'a str>,
    #[prop(optional_no_strip)] description: Option<&'a str>,
) -> AnyView {
    let line =
        |class, text: &str| view! { <Block class=class>{text.to_owned()}</Block> }.into_any();
    let lines =
        (title.map(|text| line("", text)), description.map(|text| line("soft description", text)));
    title
        .or(description)
        .map(|_| view! { <Block class="about">{lines}</Block> }.into_any())
        .into_any()
}

/// Shows a box with a title, which is followed by `note` and `beside`.
#[component]
pub fn Card(
    id: &'static str,
    #[prop(into)] title: String,
    #[prop(optional, into)] note: Option<String>,
    #[prop(optional, into)] beside: Content,
    children: Content,
) -> AnyView {
    let note = note.map(|text| view! { <Soft text=text/> }.into_any());
    view! {
        <Panel id=id>
            <header><h2>{title}</h2>{note}{beside.view()}</header>
            {children.view()}
        </Panel>
    }
    .into_any()
}

/// Shows a box without a title.
#[component]
pub fn Panel(id: &'static str, children: Content) -> AnyView {
    view! { <section id=id class="card">{children.view()}</section> }.into_any()
}

/// Shows only the title of a box until the visitor opens it.
#[component]
pub fn FoldedCard(
    id: &'static str,
    title: &'static str,
    #[prop(optional)] open: bool,
    children: Content,
) -> AnyView {
    view! {
        <details id=id class="card" open=open><summary>{title}</summary>{children.view()}</details>
    }
    .into_any()
}
