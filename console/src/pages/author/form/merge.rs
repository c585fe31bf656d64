//! Saving a page into a draft that another tab may have changed.

use rota_service::merge;
use serde_json::{Value, json};

use super::layout::{Group, Step};
use super::shorthand::{long, short};
use super::value::{entries, set};
use crate::pages::author::Typed;

impl Step {
    /// Writes into `draft` only what was changed on the page since it was shown or last saved.
    pub fn merge_into(&self, draft: &mut Value, typed: &Typed, shown: &Value) {
        // The script repeats what it last saved. That would otherwise pass for another tab's work.
        let saved = typed.under("saved.");
        let base =
            if saved.sent("go").is_some() { self.apply(&saved, shown) } else { shown.clone() };
        let (mine, theirs) = (self.apply(typed, shown), draft.clone());
        let longs = [&base, &mine, &theirs].map(long);
        for group in &self.groups {
            for key in group.keys().into_iter().filter(|&key| mine.get(key) != base.get(key)) {
                let value = match theirs.get(key) == base.get(key) {
                    true => mine.get(key).cloned(),
                    false => {
                        group.merged(key, &longs).map(|merged| short(key, &merged, &theirs[key]))
                    }
                };
                set(draft, key, value);
            }
        }
    }
}

impl Group {
    fn merged(&self, key: &str, documents: &[Value; 3]) -> Option<Value> {
        // Removing the last row must not remove those that the other tab added.
        let no_rows =
            self.rows.as_ref().map(|rows| if rows.name.is_some() { json!({}) } else { json!([]) });
        let [base, mine, theirs] =
            documents.each_ref().map(|document| document.get(key).or(no_rows.as_ref()));
        merge(base, mine, theirs).filter(|merged| no_rows.is_none() || !entries(merged).is_empty())
    }
}
