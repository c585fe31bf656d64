//! The rules on tables.

use std::collections::BTreeMap;

use super::facts::{Column, Facts, Origin, Said, Table};
use super::options::LAYERS;
use super::{Judge, Rule, lifecycle};

/// `segment_key` is the former name of `event_time_column`.
const INDEXES: [&str; 4] = ["bitmap_columns", "event_time_column", "segment_key", "clustering_key"];

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    let mut ids: BTreeMap<&str, (&Table, &Column)> = BTreeMap::new();
    for table in &facts.tables {
        let Table { name, site, .. } = table;
        if facts.is_exempt(name) {
            continue;
        }
        if table.origin != Origin::Generated
            && facts.unread_words.contains(&name.table.to_lowercase())
        {
            let what = format!(
                "the comments and properties of {name}, which a statement that was not judged may set"
            );
            judge.not_judged(site, what);
        } else {
            omissions(table, facts, judge);
        }
        if table.origin != Origin::Alter {
            choices(table, facts, judge);
        }
        for column in table.columns.iter().filter(|column| column.name.ends_with("_id")) {
            let (other, first) = *ids.entry(&column.name).or_insert((table, column));
            if first.data_type.canonical() != column.data_type.canonical() {
                let Column { name: id, data_type, site } = column;
                let (here, there) = (data_type.written(), first.data_type.written());
                let fault = format!("{id} is {here} here, but {there} in {}", other.name);
                judge.breach(Rule::EntityId, site, fault, "give it one type in every table");
            }
        }
    }
}

/// What no statement of the project has set.
fn omissions(table: &Table, facts: &Facts, judge: &Judge) {
    let Table { name, site, origin, .. } = table;
    let has = |keys: &[&str]| keys.iter().any(|key| facts.property(name, key).is_some());
    let lacks = |rule, what: &str, fix: &str| {
        judge.breach(rule, site, format!("{name} has no {what}"), fix)
    };
    for Column { name: column, site, .. } in &table.columns {
        if *origin != Origin::Generated && !facts.says(name, &Said::Comment(Some(column.clone()))) {
            let fix = format!("add `COMMENT ON COLUMN {name}.{column} IS '..'`");
            judge.breach(Rule::ColumnComment, site, format!("{column} has no comment"), &fix);
        }
    }
    if *origin == Origin::Create {
        if !facts.says(name, &Said::Comment(None)) {
            lacks(Rule::TableComment, "comment", &format!("add `COMMENT ON TABLE {name} IS '..'`"));
        }
        if !has(&lifecycle::PROPERTIES)
            && (table.partition.is_empty() || !facts.drops_old_partitions(name))
        {
            let fix = "set `time_to_live_in_seconds`, or have its old partitions dropped";
            lacks(Rule::Lifecycle, "lifecycle", fix);
        }
        // Hologres spreads a table by its primary key, unless it is told otherwise.
        if !has(&["distribution_key"]) && table.key.is_empty() {
            let fix =
                "add `WITH (distribution_key = '..')`, naming what it is joined or grouped by";
            lacks(Rule::DistributionKey, "distribution key", fix);
        }
    }
    if *origin != Origin::Alter && !has(&INDEXES) {
        let place = if *origin == Origin::Generated { "under `storage`" } else { "in `WITH (..)`" };
        let fix = format!("set `clustering_key`, `event_time_column` or `bitmap_columns` {place}");
        lacks(Rule::Index, "index", &fix);
    }
}

fn choices(table: &Table, facts: &Facts, judge: &Judge) {
    let Table { name, site, partition, .. } = table;
    if !partition.is_empty() && !partition.iter().any(|column| column == "ds") {
        let fault = format!("{name} is partitioned by {}", partition.join(", "));
        let fix = match table.origin {
            Origin::Generated => "name the fact's partition column `ds`",
            _ => "name the partition column `ds`",
        };
        judge.breach(Rule::PartitionColumn, site, fault, fix);
    }
    if facts.property(name, "orientation").is_some_and(|own| own.eq_ignore_ascii_case("row")) {
        let fix = "set `orientation` to `column`, or to `row,column` for lookups by key";
        judge.breach(Rule::Orientation, site, format!("{name} is stored by row"), fix);
    }
    let key: Vec<&String> = table.key.iter().filter(|own| !partition.contains(own)).collect();
    if let ([key], Some(bitmaps)) = (&key[..], facts.property(name, "bitmap_columns")) {
        let is_key = |own: &str| {
            own.trim().trim_end_matches(":on").trim_matches('"').eq_ignore_ascii_case(key)
        };
        if bitmaps.split(',').any(is_key) {
            let fault = format!("{key} is the key of {name}, and has too many values for a bitmap");
            judge.breach(Rule::BitmapCardinality, site, fault, "remove it from `bitmap_columns`");
        }
    }
    let is_named = |group: &str| {
        group.ends_with("_tg") && LAYERS.iter().any(|layer| group.contains(&format!("_{layer}_")))
    };
    if let Some(group) = facts.property(name, "table_group").filter(|group| !is_named(group)) {
        let (fault, fix) = (
            format!("{name} is in the table group {group}"),
            "name it `<bu>_<layer>_<business>_tg`",
        );
        judge.breach(Rule::TableGroupName, site, fault, fix);
    }
}
