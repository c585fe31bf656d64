//! The `standards` key: whether they are on, and what the project sets for them.

use std::collections::BTreeMap;

use rota_message::Message;

use super::messages;
use super::pattern::{Pattern, is_name};
use crate::limits::MAX_PARAMS;
use crate::read::{Field, Keys};

pub(super) const LAYERS: [&str; 5] = ["ods", "dwd", "dws", "dim", "ads"];

const STANDARDS_KEYS: Keys = Keys::only(&[&["hologres"]]);
const KEYS: Keys = Keys::only(&[&["domains", "names", "money"]]);
const LAYER_KEYS: Keys = Keys::only(&[&LAYERS]);

pub(super) struct Options {
    /// If the list is empty, any word is a domain.
    pub domains: Vec<String>,
    /// A table's name must fit one of its layer's patterns.
    pub names: BTreeMap<&'static str, Vec<Pattern>>,
    /// The project's own words for money, beside the usual ones.
    pub money: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        let usual = |layer| {
            let text = match layer {
                "dwd" => "{domain}_{process}_{suffix}",
                "dws" => "{domain}_{grain}_{period}",
                "ads" => "{business}_{dimension}_{cycle}",
                _ => "{name}",
            };
            (layer, vec![text.parse().expect("the usual patterns are valid")])
        };
        Self { domains: Vec::new(), names: LAYERS.map(usual).into(), money: Vec::new() }
    }
}

impl Options {
    /// Returns `None` if the field names no standards that are known.
    pub fn read(field: &Field) -> Option<Self> {
        let mut options = Self::default();
        if !field.value.is_object() {
            return field.choice(&["hologres"]).map(|_| options);
        }
        let chosen = field.object(&STANDARDS_KEYS)?.written("hologres");
        if field.entries()?.next().is_none() {
            return field.expected(messages::standard_expected_choice());
        }
        let object = chosen?.object(&KEYS)?;
        options.domains = list(object.get("domains"), word).unwrap_or_default();
        options.money = list(object.get("money"), word).unwrap_or_default();
        if let Some(names) = object.get("names").and_then(|names| names.object(&LAYER_KEYS)) {
            for layer in LAYERS {
                options.names.extend(list(names.get(layer), pattern).map(|all| (layer, all)));
            }
        }
        Some(options)
    }
}

fn list<T>(field: Option<Field>, read: impl Fn(&Field) -> Option<T>) -> Option<Vec<T>> {
    let field = field?;
    if !(1..=MAX_PARAMS).contains(&field.items().count()) {
        return field.refuse(messages::standard_list_length(MAX_PARAMS));
    }
    field.list(read)
}

fn word(field: &Field) -> Option<String> {
    field.parse(messages::standard_expected_word(), |text| {
        Some(text.to_lowercase()).filter(|word| is_name(word))
    })
}

fn pattern(field: &Field) -> Option<Pattern> {
    // YAML reads `{name}` without quotes as a map.
    if field.value.is_object() {
        return field.expected(messages::standard_expected_pattern());
    }
    field.short_text()?.parse().map_err(|message: Message| field.report(message)).ok()
}
