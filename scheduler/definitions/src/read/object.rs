//! A map whose keys are in the table.

use rota_message::Message;
use serde_json::Value;

use super::field::Field;
use super::messages;
use super::suggest::{closest, hint};
use crate::keys::{Key, KeySet};

/// Each key of another tool, with what Rota calls it.
const FOREIGN_KEYS: &[(&str, &str)] = &[
    ("depends_on_past", "cross_cycle: self_success"),
    ("execution_timeout", "timeout"),
    ("on", "via"),
    ("retries", "retry"),
    ("schedule_interval", "schedule"),
    ("start_date", "start"),
    ("end_date", "end"),
    ("wait_for_downstream", "cross_cycle: downstream_success"),
];

pub(crate) struct Object<'a> {
    pub field: Field<'a>,
    /// Known keys that an unknown one was probably meant to be.
    misspelt: Vec<&'static str>,
}

impl<'a> Field<'a> {
    /// Reports each key that is not one of `keys`. An empty value is an empty map.
    pub fn object_of(&self, keys: &KeySet) -> Option<Object<'a>> {
        let misspelt = self.report_unknown_keys(keys.iter().map(|key| key.name))?;
        Some(Object { field: self.clone(), misspelt })
    }

    /// The map with no check of its keys, for one that is checked elsewhere.
    pub fn unchecked_object(&self) -> Option<Object<'a>> {
        self.entries().map(|_| Object { field: self.clone(), misspelt: Vec::new() })
    }

    /// Returns the known keys that the unknown ones were probably meant to be.
    pub(super) fn report_unknown_keys(
        &self,
        known: impl Iterator<Item = &'static str> + Clone,
    ) -> Option<Vec<&'static str>> {
        let mut misspelt = Vec::new();
        for (key, field) in self.entries()? {
            if known.clone().all(|name| name != key) {
                field.report(unknown_key(key, &known.clone().collect::<Vec<_>>()));
                misspelt.extend(closest(key, known.clone()));
            }
        }
        Some(misspelt)
    }
}

fn unknown_key(key: &str, known: &[&str]) -> Message {
    let is_known = |ours: &str| ours.split(':').next().is_some_and(|name| known.contains(&name));
    let hint = match FOREIGN_KEYS.iter().find(|(theirs, ours)| *theirs == key && is_known(ours)) {
        Some((_, ours)) => messages::hint_closest_word(ours),
        None => hint(key, known),
    };
    messages::definition_key_unknown(&hint)
}

impl<'a> Object<'a> {
    /// The key's value, even if it is empty.
    pub fn written(&self, key: &'static Key) -> Option<Field<'a>> {
        self.field.written(key)
    }

    /// The key's value, unless it is empty.
    pub fn get(&self, key: &'static Key) -> Option<Field<'a>> {
        self.written(key).filter(|field| !field.value.is_null())
    }

    /// The choice that is given, or else the key's default.
    pub fn word(&self, key: &'static Key) -> Option<&'static str> {
        self.get(key).map_or(key.default, |field| field.word())
    }

    /// Whether its absence is already explained, and so needs no second problem.
    pub fn is_misspelt(&self, key: &Key) -> bool {
        self.misspelt.contains(&key.name) && !self.field.has(key)
    }

    pub fn require(&self, key: &'static Key) -> Option<Field<'a>> {
        self.require_like(key, key.example)
    }

    /// This is for a key whose example depends on the other keys.
    pub fn require_like(&self, key: &'static Key, example: &str) -> Option<Field<'a>> {
        debug_assert!(!example.is_empty(), "`{}` needs an example in the table", key.name);
        let field = self.get(key);
        if field.is_none() && !self.is_misspelt(key) {
            let message = messages::definition_key_missing(key.name, example);
            self.field.child(key.name, &Value::Null).report(message);
        }
        field
    }
}
