//! Reading and writing one value of a definition, as the text that a form has for it.

use serde_json::{Map, Value};

use crate::format::inline;

pub fn at<'a>(document: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(document, |value, key| &value[key])
}

/// Removing a value also removes each map that it leaves empty.
pub fn set(document: &mut Value, path: &str, value: Option<Value>) {
    if !document.is_object() {
        *document = Map::new().into();
    }
    let Value::Object(map) = document else { return };
    let (key, value) = match path.split_once('.') {
        None => (path, value),
        Some((key, rest)) => {
            let mut inner = map.remove(key).unwrap_or_default();
            set(&mut inner, rest, value);
            (key, Some(inner).filter(|inner| inner.as_object().is_some_and(|map| !map.is_empty())))
        }
    };
    match value {
        Some(value) => map.insert(key.into(), value),
        None => map.remove(key),
    };
}

pub fn text(value: &Value) -> String {
    if value.is_null() { String::new() } else { inline(value) }
}

/// A single value is a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// A map's entries under their names, or a list's under their positions.
pub fn entries(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(map) => map.iter().map(|(name, entry)| (name.clone(), entry)).collect(),
        list => items(list).iter().enumerate().map(|(at, entry)| (at.to_string(), entry)).collect(),
    }
}

/// What a file would give for the same text: `007` and `1.5` stay text.
pub fn scalar(text: &str) -> Value {
    let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    let truth = || text.parse::<bool>().ok().map(Value::from);
    number.map(Value::from).or_else(truth).unwrap_or_else(|| text.into())
}

/// At each comma outside brackets and quotes, since an item may be an expression.
pub fn split(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote) = (0, None);
    let is_end = move |c: char| {
        match (c, quote) {
            (_, Some(open)) => quote = Some(open).filter(|&open| open != c),
            ('\'' | '"' | '`', None) => quote = Some(c),
            ('(' | '[', None) => depth += 1,
            (')' | ']', None) => depth -= 1,
            (',' | '，', None) => return depth == 0,
            _ => {}
        }
        false
    };
    list.split(is_end).map(str::trim).filter(|item| !item.is_empty())
}
