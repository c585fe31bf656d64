//! What a page puts inside a component.

use leptos::children::{ChildrenOptContainer, ToChildren};
use leptos::prelude::*;
use leptos::tachys::html::InertElement;

/// Content is a component's children, or a prop that takes any view. It holds the HTML that leptos
/// has rendered and escaped.
///
/// Leptos's own `Children` may be drawn later, so they cannot borrow, and they compile the code
/// for a browser too. The console draws each page once, so content is rendered at once. It may
/// borrow the catalog and the service's answers, and it builds faster.
///
/// `view!` wraps children in a `move` closure. Give them a reference to any value that is still
/// needed afterwards.
#[derive(Default)]
pub struct Content(String);

impl Content {
    pub fn view(self) -> AnyView {
        InertElement::new(self.0).into_any()
    }
}

impl<V: RenderHtml> From<V> for Content {
    fn from(view: V) -> Self {
        Self(view.to_html())
    }
}

impl<F: FnOnce() -> V, V: RenderHtml> ToChildren<F> for Content {
    fn to_children(draw: F) -> Self {
        draw().into()
    }
}

/// `view!` passes a lone text in this form.
impl<V: RenderHtml> ToChildren<ChildrenOptContainer<V>> for Content {
    fn to_children(text: ChildrenOptContainer<V>) -> Self {
        text.0.into()
    }
}
