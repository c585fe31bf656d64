//! `lifecycle`, `lookback` and `storage`: how a built table is kept.

use rota_warehouse::{Name, Properties};

use super::text;
use crate::compile::messages::built as messages;
use crate::compile::run_settings::Setting;
use crate::keys::{self, Key};
use crate::limits::MAX_PARAMS;
use crate::read::{Field, Object};

#[derive(Clone, Default)]
pub(crate) struct Keeping {
    pub(super) lifecycle: Setting<u16>,
    pub(super) lookback: Setting<u16>,
    pub(super) properties: Properties,
}

impl Keeping {
    /// The object's settings override these, and those under `storage` do so key by key.
    pub fn with_those_of(&self, object: &Object) -> Self {
        let storage =
            object.get(keys::built::STORAGE).and_then(|field| field.object_of(keys::storage::KEYS));
        Self {
            lifecycle: self.lifecycle.overridden_by(object, keys::built::LIFECYCLE, Field::days),
            lookback: self.lookback.overridden_by(object, keys::built::LOOKBACK, Field::days),
            properties: storage.map_or_else(
                || self.properties.clone(),
                |storage| overlaid(&self.properties, &storage),
            ),
        }
    }

    /// The columns that `storage` names, under its keys.
    pub(super) fn named_columns(&self) -> [(&'static Key, &Vec<Name>); 4] {
        let properties = &self.properties;
        [
            (keys::storage::DISTRIBUTION_KEY, &properties.distribution_key),
            (keys::storage::CLUSTERING_KEY, &properties.clustering_key),
            (keys::storage::BITMAP_COLUMNS, &properties.bitmap_columns),
            (keys::storage::EVENT_TIME_COLUMN, &properties.event_time_column),
        ]
    }
}

fn overlaid(under: &Properties, storage: &Object) -> Properties {
    let mut properties = under.clone();
    for (key, names) in [
        (keys::storage::DISTRIBUTION_KEY, &mut properties.distribution_key),
        (keys::storage::CLUSTERING_KEY, &mut properties.clustering_key),
        (keys::storage::BITMAP_COLUMNS, &mut properties.bitmap_columns),
        (keys::storage::EVENT_TIME_COLUMN, &mut properties.event_time_column),
    ] {
        if let Some(field) = storage.get(key) {
            *names = text::columns(&field).unwrap_or_default();
        }
    }
    if let Some(field) = storage.get(keys::storage::FORMAT) {
        properties.format = field.word().and_then(|word| word.parse().ok());
    }
    if let Some(field) = storage.get(keys::storage::ORIENTATION) {
        properties.orientation = field.word().map(String::from);
    }
    if let Some(field) = storage.get(keys::storage::TABLE_GROUP) {
        properties.table_group = field.short_text().map(String::from);
    }
    let extra = storage.get(keys::storage::PROPERTIES);
    for (key, field) in extra.iter().filter_map(Field::entries).flatten() {
        let is_plain =
            key.len() <= 128 && key.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        if !is_plain || properties.extra.len() >= MAX_PARAMS {
            field.report(messages::storage_property_invalid(MAX_PARAMS));
        } else if field.short_text().is_some() {
            properties.extra.insert(key.to_owned(), field.value.clone());
        }
    }
    properties
}
