//! From what was typed to the definition. Only a field that was changed is written.

use rota_definitions::keys;
use serde_json::{Map, Value, json};

use super::layout::{Control, Field, Group, Rows, Step, When};
use super::shorthand::{long, short};
use super::value::{at, entries, items, scalar, set, split, text};
use crate::pages::author::Typed;

impl Step {
    /// The definition as the page had it, with what was typed there.
    pub fn apply(&self, typed: &Typed, shown: &Value) -> Value {
        let (before, mut document) = (long(shown), shown.clone());
        let mut after = before.clone();
        for group in &self.groups {
            match (When::holds(&group.when, &after), &group.rows) {
                (true, None) => group.write(typed, "", &before, &mut after),
                (true, Some(rows)) => group.write_rows(rows, typed, &before, &mut after),
                (false, _) if When::holds(&group.when, &before) => {
                    group.keys().into_iter().for_each(|key| set(&mut after, key, None));
                }
                (false, _) => {}
            }
        }
        for key in self.groups.iter().flat_map(Group::keys) {
            set(&mut document, key, after.get(key).map(|value| short(key, value, &shown[key])));
        }
        document
    }
}

/// Adds the task to the list under `key`, unless it is there already.
pub fn append_edge(document: &mut Value, key: &str, task: &str) {
    let mut edges = items(&document[key]).to_vec();
    if edges.iter().all(|edge| edge.get("task").unwrap_or(edge) != task) {
        edges.push(task.into());
        set(document, key, Some(edges.into()));
    }
}

impl Group {
    fn write(&self, typed: &Typed, prefix: &str, before: &Value, after: &mut Value) {
        for field in &self.fields {
            if When::holds(&field.when, after) {
                let name = format!("{prefix}{}", field.path);
                if let Some(value) = field.change(typed, &name, at(before, &field.path)) {
                    set(after, &field.path, value.or(field.is_telling.then_some(Value::Null)));
                }
            } else if When::holds(&field.when, before) {
                set(after, &field.path, None);
            }
        }
    }

    fn write_rows(&self, rows: &Rows, typed: &Typed, before: &Value, after: &mut Value) {
        let (key, blank) = (rows.key, json!({}));
        let old = entries(&before[key]);
        let all = old.iter().cloned().chain([(String::new(), &blank)]);
        let mut kept: Vec<(String, Value)> = Vec::new();
        for (position, (name, entry)) in all.enumerate() {
            let (row, mut value) = (format!("{key}.{position}"), entry.clone());
            self.write(typed, &format!("{row}."), entry, &mut value);
            let typed_name = typed.sent(&format!("{row}.name")).map(str::trim);
            let is_blank = value == blank && typed_name.is_none_or(str::is_empty);
            if typed.get("remove") != row && !is_blank {
                kept.push((typed_name.map_or(name, str::to_owned), value));
            }
        }
        let ticked = typed.all(&format!("add.{key}")).iter().filter(|_| rows.takes_columns);
        kept.extend(ticked.map(|column| (String::new(), json!({ "column": column }))));
        if old.is_empty() && kept.is_empty() {
            return;
        }
        let value = match rows.name {
            _ if kept.is_empty() => None,
            None => Some(kept.into_iter().map(|row| row.1).collect()),
            Some(_) => Some(named(kept).into()),
        };
        set(after, key, value);
    }
}

/// A row without a name takes that of its column or table.
fn named(rows: Vec<(String, Value)>) -> Map<String, Value> {
    let mut map = Map::new();
    for (mut name, value) in rows {
        if name.is_empty() {
            let of = text(value.get("column").unwrap_or(&value["table"]));
            let last = of.rsplit('.').next().unwrap_or_default().trim_matches('"');
            let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '"');
            name = if of.chars().all(is_word) { last.into() } else { name };
        }
        // A name that is there twice must not cost a row. With a space after it, it is refused.
        while map.contains_key(&name) {
            name.push(' ');
        }
        map.insert(name, value);
    }
    map
}

impl Field {
    /// What its control holds for a value.
    pub(super) fn shown(&self, value: &Value) -> String {
        match &self.control {
            Control::List(_) => items(value).iter().map(text).collect::<Vec<_>>().join(", "),
            Control::Choice(choices) if value.is_null() => choices[0].0.into(),
            Control::Flag => if keys::is_true(value) { "true" } else { "" }.into(),
            _ => text(value),
        }
    }

    /// `None` if it was left alone, and `Some(None)` if it was emptied.
    fn change(&self, typed: &Typed, name: &str, old: &Value) -> Option<Option<Value>> {
        // Browsers send every line end as CRLF, and a one-line field holds none.
        let sent = match self.control {
            Control::Ticks(_) => return ticked(typed.all(name), items(old)),
            Control::Flag => typed.get(name),
            _ => typed.sent(name)?,
        };
        let (sent, shown) = (with_line_feeds(sent), with_line_feeds(&self.shown(old)));
        let is_script = matches!(self.control, Control::Script);
        if sent == shown || (!is_script && sent == shown.replace('\n', " ")) {
            return None;
        }
        let trimmed = sent.trim();
        Some(match &self.control {
            _ if trimmed.is_empty() => None,
            Control::Choice(choices) if trimmed == choices[0].0 => None,
            Control::Script => Some(sent.into()),
            Control::Scalar | Control::Flag | Control::Choice(_) => Some(scalar(trimmed)),
            Control::List(_) => Some(split(trimmed).map(scalar).collect()),
            _ => Some(trimmed.into()),
        })
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Those that were there keep their order, which is that of a table's columns.
fn ticked(sent: &[String], old: &[Value]) -> Option<Option<Value>> {
    let was: Vec<String> = old.iter().map(text).collect();
    let kept = was.iter().filter(|item| sent.contains(item));
    let now: Vec<String> =
        kept.chain(sent.iter().filter(|item| !was.contains(item))).cloned().collect();
    (now != was).then(|| (!now.is_empty()).then(|| now.into()))
}
