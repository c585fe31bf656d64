//! The `standards` key: whether they are on, and what the project sets for them.

use std::collections::BTreeMap;

use rota_message::Message;

use super::messages;
use super::pattern::{Pattern, is_name};
use crate::keys::standards as keys;
use crate::limits::MAX_PARAMS;
use crate::read::Field;

pub(super) const LAYERS: [&str; 5] = ["ods", "dwd", "dws", "dim", "ads"];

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
        let chosen = field.object_of(keys::KEYS)?.written(keys::HOLOGRES);
        if field.entries()?.next().is_none() {
            return field.expected(messages::standard_expected_choice());
        }
        let object = chosen?.object_of(keys::OPTION_KEYS)?;
        options.domains = list(object.get(keys::DOMAINS), word).unwrap_or_default();
        options.money = list(object.get(keys::MONEY), word).unwrap_or_default();
        if let Some(names) =
            object.get(keys::NAMES).and_then(|names| names.object_of(keys::LAYER_KEYS))
        {
            for layer in [keys::ODS, keys::DWD, keys::DWS, keys::DIM, keys::ADS] {
                options.names.extend(list(names.get(layer), pattern).map(|all| (layer.name, all)));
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
    field.parse_as(messages::standard_expected_word, |text| {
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
