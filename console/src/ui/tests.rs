use leptos::prelude::*;

use super::{Block, Card, TextAreaField};

const TEXT: &str = "</textarea><b>&amp;";

#[test]
fn children_and_props_are_escaped_once_however_deep_they_lie() {
    let card = view! {
        <Card id="card" title=TEXT beside=TEXT>
            <Block>{TEXT}</Block>
            <Block>"</textarea><b>&amp;"</Block>
        </Card>
    };
    let html = card.to_html();
    assert_eq!(html.matches("&lt;/textarea&gt;&lt;b&gt;&amp;amp;").count(), 4, "{html}");
}

#[test]
fn a_text_area_escapes_its_value_once() {
    let html = view! { <TextAreaField label="SQL" name="sql" value=TEXT/> }.to_html();
    assert!(html.contains(">\n&lt;/textarea>&lt;b>&amp;amp;</textarea>"), "{html}");
}
