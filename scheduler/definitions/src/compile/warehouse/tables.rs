//! `tables`.

use std::collections::BTreeMap;

use rota_core::TaskName;
use rota_message::Message;
use rota_warehouse::{DayColumn, Deleted, Producer, Table, TableKind, TableName, Validity};

use super::compiler::Compiler;
use super::zippers;
use crate::Section;
use crate::compile::about::About;
use crate::compile::edges::qualify;
use crate::compile::messages::tables as messages;
use crate::compile::params::Params;
use crate::compile::text;
use crate::keys::{self, Key};
use crate::read::{Field, Object};

/// Each of these keys goes with only some kinds of table.
const KEYS_OF_KINDS: [(&Key, &[&str]); 6] = [
    (keys::table::PARTITION, &["incremental", "full"]),
    (keys::table::VALID, &["zipper"]),
    (keys::table::LATE, &["incremental"]),
    (keys::table::ALLOW_EMPTY, &["full", "incremental", "plain"]),
    (keys::table::RETENTION, &["full", "incremental", "plain"]),
    (keys::table::CHANGED_AT, &["plain", "incremental"]),
];

impl<'a> Compiler<'a> {
    /// Built zippers come last, since each is built from one of the others.
    pub(super) fn read_tables(&mut self) {
        let (built, others): (Vec<_>, Vec<_>) =
            self.section(Section::Tables).partition(|(_, field)| field.has(keys::table::BUILD));
        let mut first_keys: BTreeMap<TableName, &str> = BTreeMap::new();
        for (key, field) in others.into_iter().chain(built) {
            let declared = match field.has(keys::table::BUILD) {
                true => zippers::read(self, key, &field),
                false => self.table(key, &field),
            };
            if let Some(table) = &declared {
                let first = *first_keys.entry(table.name.clone()).or_insert(key);
                let earlier = self.tables.get(first).and_then(Option::as_ref);
                if let Some(what) = earlier.and_then(|earlier| earlier.conflict(table)) {
                    field.report(messages::table_declarations_disagree(first, &table.name, &what));
                }
            }
            self.tables.insert(key, declared);
        }
    }

    fn table(&mut self, key: &str, field: &Field<'a>) -> Option<Table> {
        let object = field.object_of(keys::table::KEYS)?;
        About::read(&object);
        let params = &self.settings.defaults.params;
        let name = match object.get(keys::table::NAME) {
            Some(name) => text::parsed(&name, params),
            None => field.check(key.parse()),
        };
        let allow_empty =
            object.get(keys::table::ALLOW_EMPTY).and_then(|field| field.boolean()).unwrap_or(false);
        let kind = kind(&object, allow_empty);
        let key =
            object.get(keys::table::KEY).map_or(Some(Vec::new()), |field| text::columns(&field));
        let deleted =
            object.get(keys::table::DELETED).map_or(Some(None), |field| deleted(&field).map(Some));
        let changed_at = object.get(keys::table::CHANGED_AT).and_then(|field| match &key {
            Some(key) if key.is_empty() => field.refuse(messages::table_changed_at_without_key()),
            _ => text::column(&field),
        });
        let retention = object.get(keys::table::RETENTION).and_then(|field| field.number());
        let producers = self.producers(object.get(keys::table::PRODUCED_BY), params);
        let (name, mut producers) = (name?, producers?);
        if producers.is_empty() {
            let loaders = (self.loaders)(self.settings.defaults.source.get().as_ref(), &name);
            producers.extend(loaders.into_iter().map(Producer::loader));
        }
        Some(Table {
            name,
            kind: kind?,
            key: key?,
            deleted: deleted?,
            changed_at,
            producers,
            allow_empty,
            retention,
        })
    }

    pub(super) fn producers(
        &mut self,
        field: Option<Field>,
        params: &Params,
    ) -> Option<Vec<Producer>> {
        let Some(field) = field else { return Some(Vec::new()) };
        let named = field.list(|item| {
            if item.value.is_object() {
                return item.refuse(messages::table_producer_with_keys());
            }
            let task: TaskName =
                item.check(qualify(&text::short(item, params)?, &self.settings.project))?;
            Some((task, item.path()))
        })?;
        let producers = named.iter().map(|(task, _)| Producer::loader(task.clone()));
        let producers = producers.collect();
        self.producers.extend(named);
        Some(producers)
    }
}

fn kind(object: &Object, allow_empty: bool) -> Option<TableKind> {
    if object.is_misspelt(keys::table::KIND) {
        return None;
    }
    let kind = object.word(keys::table::KIND)?;
    for (key, kinds) in KEYS_OF_KINDS.into_iter().filter(|(_, kinds)| !kinds.contains(&kind)) {
        if let Some(field) = object.get(key) {
            let kinds = Message::join(kinds.iter().map(Message::verbatim), " or ", " 或 ");
            field.report(messages::table_key_of_other_kind(kind, key.name, &kinds));
        }
    }
    let partition = || {
        let field = object.require(keys::table::PARTITION)?;
        if field.value.is_string() {
            return field.expected(messages::wanted_partition_keys());
        }
        let partition = field.object_of(keys::table::PARTITION_KEYS)?;
        let (column, format) =
            (partition.require(keys::table::PARTITION_COLUMN), text::day_format(&partition));
        Some(DayColumn { column: text::column(&column?)?, format: format? })
    };
    Some(match kind {
        "incremental" => {
            let late = object.get(keys::table::LATE).and_then(|field| field.number());
            TableKind::Incremental { partition: partition()?, late }
        }
        "full" => TableKind::Full { partition: partition()?, allow_empty },
        "zipper" => TableKind::Zipper(validity(object)?),
        _ => TableKind::Plain,
    })
}

fn validity(table: &Object) -> Option<Validity> {
    let valid = table.require(keys::table::VALID)?.object_of(keys::table::VALID_KEYS)?;
    let from = valid.require(keys::table::VALID_FROM).and_then(|field| text::column(&field));
    let to = valid.require(keys::table::VALID_TO).and_then(|field| text::column(&field));
    let end = valid.word(keys::table::VALID_END);
    let format = text::day_format(&valid);
    Some(Validity { from: from?, to: to?, format: format?, includes_end: end? == "inclusive" })
}

fn deleted(field: &Field) -> Option<Deleted> {
    let object = field.object_of(keys::table::DELETED_KEYS)?;
    let column = object.require(keys::table::DELETED_COLUMN).and_then(|field| text::column(&field));
    let value = object.require(keys::table::DELETED_VALUE)?;
    let is_any = value.short_text()?.eq_ignore_ascii_case("not null");
    Some(Deleted { column: column?, value: (!is_any).then(|| value.value.clone()) })
}
