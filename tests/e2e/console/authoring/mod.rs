//! Editing definitions in the console.

mod drafts;
mod findings;
mod forms;
mod script;
mod tabs;
mod wizard;

use serde_json::Value;

use crate::support::{Reply, Visitor};

const PROJECT: &str = "/tenants/shop/projects/sales";

fn unescaped(markup: &str) -> String {
    let entities =
        [("&quot;", "\""), ("&#x27;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    entities.iter().fold(markup.into(), |text, (entity, plain)| text.replace(entity, plain))
}

/// One step of a definition's wizard, as it was when it was opened.
struct Form<'a> {
    visitor: &'a Visitor,
    path: String,
    page: Reply,
}

impl<'a> Form<'a> {
    /// `definition` is `kind/name` in `shop/sales`.
    #[track_caller]
    fn open(visitor: &'a Visitor, definition: &str, step: &str) -> Self {
        let path = format!("/edit/shop/sales/{definition}?step={step}");
        let page = visitor.get(&path);
        assert_eq!(page.status, 200, "{}", page.text);
        Self { visitor, path, page }
    }

    fn document(&self) -> Value {
        unescaped(self.page.field("shown")).parse().unwrap()
    }

    /// Presses Next, and gives the step again, or the redirect that leaves it.
    #[track_caller]
    fn send(&self, fields: &[(&str, &str)]) -> Reply {
        let shown = self.document().to_string();
        let mut form_fields = vec![("shown", shown.as_str()), ("go", "onward")];
        if self.page.text.contains("name=\"version\"") {
            form_fields.push(("version", self.page.field("version")));
        }
        let reply = self.visitor.submit(&self.path, &[&form_fields, fields].concat());
        assert_eq!(reply.status, 303, "{}", reply.text);
        self.visitor.get(reply.header("location"))
    }
}

/// Confirms the plan on a page.
fn confirm(visitor: &Visitor, plan: &Reply, drafts: &[&str]) -> Reply {
    let mut fields = vec![("fingerprint", plan.field("fingerprint")), ("ticked", "true")];
    fields.extend(drafts.iter().map(|&draft| ("draft", draft)));
    visitor.submit("/publish/shop/sales", &fields)
}

#[track_caller]
fn publish(visitor: &Visitor, draft: &str) {
    let plan = visitor.get(&format!("/publish/shop/sales?only={draft}"));
    let reply = confirm(visitor, &plan, &[draft]);
    assert_eq!(reply.status, 303, "{}", reply.text);
}
