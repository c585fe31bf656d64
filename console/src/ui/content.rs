//! What a page puts inside a component.

use leptos::children::{ChildrenOptContainer, ToChildren};
use leptos::prelude::*;

/// A component's children, or a prop that takes any view.
///
/// Leptos's own `Children` may be drawn later, so they cannot borrow. The console draws a page
/// once, so these are drawn at once and may borrow the catalog and the service's answers.
/// `view!` still wraps children in a `move` closure: give them a reference to a value that is
/// needed afterwards.
pub struct Content(AnyView);

impl Content {
    pub fn view(self) -> AnyView {
        self.0
    }
}

impl Default for Content {
    fn default() -> Self {
        ().into()
    }
}

impl<V: IntoAny> From<V> for Content {
    fn from(view: V) -> Self {
        Self(view.into_any())
    }
}

impl<F: FnOnce() -> V, V: IntoAny> ToChildren<F> for Content {
    fn to_children(draw: F) -> Self {
        draw().into()
    }
}

/// `view!` passes a lone text in this form.
impl<V: IntoAny> ToChildren<ChildrenOptContainer<V>> for Content {
    fn to_children(text: ChildrenOptContainer<V>) -> Self {
        text.0.into()
    }
}
