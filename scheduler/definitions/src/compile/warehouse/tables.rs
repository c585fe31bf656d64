//! `tables`.

use std::collections::BTreeMap;

use rota_core::TaskName;
use rota_warehouse::{
    DEFAULT_LIFECYCLE, DayColumn, Deleted, Producer, Table, TableKind, TableName, Validity,
};

use super::text::{self, FORMAT_KEYS};
use super::{Compiler, zippers};
use crate::Section;
use crate::compile::about::{ABOUT_KEYS, About};
use crate::compile::edges::qualify;
use crate::compile::params::Params;
use crate::limits::MAX_LOOKBACK_DAYS;
use crate::read::{Field, Keys, Object};

const KEYS: Keys = Keys::only(&[
    &["name", "kind", "partition", "key", "valid", "late", "allow_empty", "deleted", "changed_at"],
    &["retention", "produced_by", "build"],
    ABOUT_KEYS,
]);
const PARTITION_KEYS: Keys = Keys::only(&[&["column"], FORMAT_KEYS]);
const VALID_KEYS: Keys = Keys::only(&[&["from", "to", "end"], FORMAT_KEYS]);
const DELETED_KEYS: Keys = Keys::only(&[&["column", "value"]]);
/// The kinds that take each key which not all do.
const KEYS_OF_KINDS: [(&str, &[&str]); 6] = [
    ("partition", &["incremental", "full"]),
    ("valid", &["zipper"]),
    ("late", &["incremental"]),
    ("allow_empty", &["full", "incremental", "plain"]),
    ("retention", &["full", "incremental", "plain"]),
    ("changed_at", &["plain", "incremental"]),
];

#[derive(Clone)]
pub(super) struct Declared {
    pub table: Table,
}

impl<'a> Compiler<'a> {
    /// Built zippers come last, since each is built from one of the others.
    pub(super) fn read_tables(&mut self) {
        let (built, others): (Vec<_>, Vec<_>) = self
            .section(Section::Tables)
            .partition(|(_, field)| field.value.get("build").is_some());
        let mut first_keys: BTreeMap<TableName, &str> = BTreeMap::new();
        for (key, field) in others.into_iter().chain(built) {
            let declared = match field.value.get("build") {
                Some(_) => zippers::read(self, key, &field),
                None => self.table(key, &field),
            };
            if let Some(Declared { table }) = &declared {
                let first = *first_keys.entry(table.name.clone()).or_insert(key);
                let earlier = self.tables.get(first).and_then(Option::as_ref);
                if let Some(what) = earlier.and_then(|earlier| earlier.table.conflict(table)) {
                    field.report(format_args!(
                        "`{first}` declares {} too, with another {what}: make the two agree, or join one twice",
                        table.name
                    ));
                }
            }
            self.tables.insert(key, declared);
        }
    }

    fn table(&mut self, key: &str, field: &Field<'a>) -> Option<Declared> {
        let object = field.object(&KEYS)?;
        About::read(&object);
        let params = &self.settings.defaults.params;
        let name = match object.get("name") {
            Some(name) => text::parsed(&name, params),
            None => field.check(key.parse()),
        };
        let allow_empty = object.get("allow_empty").and_then(|own| own.boolean()).unwrap_or(false);
        let kind = kind(&object, allow_empty);
        let key = object.get("key").map_or(Some(Vec::new()), |own| text::columns(&own));
        let deleted = object.get("deleted").map_or(Some(None), |own| deleted(&own).map(Some));
        let changed_at = object.get("changed_at").and_then(|field| match &key {
            Some(key) if key.is_empty() => {
                field.refuse("an edited row is found by its key: add `key`")
            }
            _ => text::column(&field),
        });
        let retention = object.get("retention").and_then(|own| own.number(1..=DEFAULT_LIFECYCLE));
        let producers = self.producers(object.get("produced_by"), params);
        let (name, mut producers) = (name?, producers?);
        if producers.is_empty() {
            let loaders = (self.loaders)(self.settings.defaults.source.get().as_ref(), &name);
            producers.extend(loaders.into_iter().map(Producer::loader));
        }
        let table = Table {
            name,
            kind: kind?,
            key: key?,
            deleted: deleted?,
            changed_at,
            producers,
            allow_empty,
            retention,
        };
        Some(Declared { table })
    }

    pub(super) fn producers(
        &mut self,
        field: Option<Field>,
        params: &Params,
    ) -> Option<Vec<Producer>> {
        let Some(field) = field else { return Some(Vec::new()) };
        let named = field.list(|item| {
            if item.value.is_object() {
                return item.refuse(
                    "Rota works out which slots each reader waits for: give only the task's name",
                );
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
    if object.is_misspelt("kind") {
        return None;
    }
    let kind = object
        .get("kind")
        .map_or(Some("plain"), |own| own.choice(&["plain", "incremental", "full", "zipper"]))?;
    for (key, kinds) in KEYS_OF_KINDS.into_iter().filter(|(_, kinds)| !kinds.contains(&kind)) {
        if let Some(field) = object.get(key) {
            field.report(format_args!(
                "a {kind} table has no `{key}`: remove it, or set `kind` to {}",
                kinds.join(" or ")
            ));
        }
    }
    let partition = || {
        let own = object.require("partition", "{column: ds, format: yyyyMMdd}")?;
        if own.value.is_string() {
            return own.expected("its column and format, as in `{column: ds, format: yyyyMMdd}`");
        }
        let own = own.object(&PARTITION_KEYS)?;
        let (column, format) = (own.require("column", "ds"), text::day_format(&own));
        Some(DayColumn { column: text::column(&column?)?, format: format? })
    };
    Some(match kind {
        "incremental" => {
            let late = object.get("late").and_then(|own| own.number(0..=MAX_LOOKBACK_DAYS));
            TableKind::Incremental { partition: partition()?, late }
        }
        "full" => TableKind::Full { partition: partition()?, allow_empty },
        "zipper" => TableKind::Zipper(validity(object)?),
        _ => TableKind::Plain,
    })
}

fn validity(table: &Object) -> Option<Validity> {
    let valid = table
        .require("valid", "{from: start_dt, to: end_dt, format: yyyy-MM-dd}")?
        .object(&VALID_KEYS)?;
    let from = valid.require("from", "start_dt").and_then(|own| text::column(&own));
    let to = valid.require("to", "end_dt").and_then(|own| text::column(&own));
    let end =
        valid.get("end").map_or(Some("exclusive"), |own| own.choice(&["exclusive", "inclusive"]));
    let format = text::day_format(&valid);
    Some(Validity { from: from?, to: to?, format: format?, includes_end: end? == "inclusive" })
}

fn deleted(field: &Field) -> Option<Deleted> {
    let object = field.object(&DELETED_KEYS)?;
    let column = object.require("column", "is_deleted").and_then(|own| text::column(&own));
    let value = object.require("value", "1")?;
    let is_any = value.short_text()?.eq_ignore_ascii_case("not null");
    Some(Deleted { column: column?, value: (!is_any).then(|| value.value.clone()) })
}
