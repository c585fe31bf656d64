//! Checks YAML against the schema as an editor would. A library for this would slow every build.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use regex::Regex;
use serde_json::{Map, Value};

use crate::keys::json_schema;

pub struct Validator(Value);

impl Validator {
    pub fn new() -> Self {
        Self(json_schema())
    }

    pub fn accepts_yaml(&self, text: &str) -> bool {
        let mut reader = YamlReader { parser: Parser::new_from_str(text), anchors: HashMap::new() };
        loop {
            match reader.event() {
                Event::StreamEnd { .. } => return true,
                event if event.is_node() && !self.accepts(&reader.node(&event)) => return false,
                _ => {}
            }
        }
    }

    pub fn accepts(&self, document: &Value) -> bool {
        self.fits(&self.0, document)
    }

    /// It panics at a keyword that it does not know, so that none is ignored.
    fn fits(&self, schema: &Value, value: &Value) -> bool {
        let Value::Object(keywords) = schema else { return *schema == true };
        let fits = |schema| self.fits(schema, value);
        keywords.iter().all(|(keyword, rule)| match keyword.as_str() {
            "$ref" => fits(self.0.pointer(&rule.as_str().unwrap()[1..]).unwrap()),
            "allOf" => items(rule).iter().all(fits),
            "anyOf" => items(rule).iter().any(fits),
            "enum" => items(rule).contains(value),
            "type" => items(rule).iter().any(|name| has_type(value, name.as_str().unwrap())),
            "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
            "maximum" => !value.is_number() || value.as_f64() <= rule.as_f64(),
            "pattern" => value.as_str().is_none_or(|text| matches(rule.as_str().unwrap(), text)),
            "items" => value.as_array().into_iter().flatten().all(|item| self.fits(rule, item)),
            "additionalProperties" => {
                value.as_object().into_iter().flatten().all(|(key, entry)| {
                    let mut patterns = schema["patternProperties"].as_object().unwrap().iter();
                    let by_pattern =
                        || Some(patterns.find(|(pattern, _)| matches(pattern, key))?.1);
                    self.fits(
                        schema["properties"].get(key).or_else(by_pattern).unwrap_or(rule),
                        entry,
                    )
                })
            }
            // These two are checked with `additionalProperties`, which each map has.
            "properties" | "patternProperties" => true,
            "$schema" | "definitions" | "title" | "description" | "default" => true,
            other => panic!("the schema has the keyword `{other}`"),
        })
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(text)
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

struct YamlReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
}

impl<'a> YamlReader<'a> {
    fn event(&mut self) -> Event<'a> {
        self.parser.next().unwrap().unwrap().0
    }

    fn child(&mut self) -> Option<Value> {
        let event = self.event();
        event.is_node().then(|| self.node(&event))
    }

    fn node(&mut self, event: &Event) -> Value {
        let value: Value = match event {
            Event::Alias { anchor_id, .. } => return self.anchors[anchor_id].clone(),
            Event::SequenceStart { .. } => std::iter::from_fn(|| self.child()).collect(),
            Event::MappingStart { .. } => {
                let mut map = Map::new();
                while let Some(key) = self.child() {
                    let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                    map.insert(key, self.child().unwrap());
                }
                map.into()
            }
            _ => match event.scalar().unwrap() {
                (_, style) if style.is_omitted() => Value::Null,
                (text, ScalarStyle::Plain { .. }) => text.parse().unwrap_or_else(|_| text.into()),
                (text, _) => text.into(),
            },
        };
        self.anchors.extend(event.anchor_id().map(|anchor| (anchor, value.clone())));
        value
    }
}
