//! The rules on tables.

use std::collections::BTreeMap;

use super::facts::{Column, Fact, Facts, Origin, Table};
use super::judge::Judge;
use super::options::LAYERS;
use super::rules::Rule;
use super::{lifecycle, messages};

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
            let what = messages::standard_unknown_table_properties(name);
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
                let fault = messages::standard_id_types_differ(id, here, there, &other.name);
                judge.breach(Rule::EntityId, site, fault, messages::standard_fix_id_types());
            }
        }
    }
}

/// What no statement of the project has set.
fn omissions(table: &Table, facts: &Facts, judge: &Judge) {
    let Table { name, site, origin, .. } = table;
    let has = |keys: &[&str]| keys.iter().any(|key| facts.property(name, key).is_some());
    let lacks = |rule, fault, fix| judge.breach(rule, site, fault, fix);
    for Column { name: column, site, .. } in &table.columns {
        if *origin != Origin::Generated && !facts.has(name, &Fact::Comment(Some(column.clone()))) {
            let fix = messages::standard_fix_column_comment(name, column);
            judge.breach(
                Rule::ColumnComment,
                site,
                messages::standard_column_without_comment(column),
                fix,
            );
        }
    }
    if *origin == Origin::Create {
        if !facts.has(name, &Fact::Comment(None)) {
            lacks(
                Rule::TableComment,
                messages::standard_table_without_comment(name),
                messages::standard_fix_table_comment(name),
            );
        }
        if !has(&lifecycle::PROPERTIES)
            && (table.partition.is_empty() || !facts.drops_old_partitions(name))
        {
            let fix = messages::standard_fix_lifecycle();
            lacks(Rule::Lifecycle, messages::standard_table_without_lifecycle(name), fix);
        }
        // Hologres spreads a table by its primary key, unless it is told otherwise.
        if !has(&["distribution_key"]) && table.key.is_empty() {
            let fix = messages::standard_fix_distribution_key();
            lacks(
                Rule::DistributionKey,
                messages::standard_table_without_distribution_key(name),
                fix,
            );
        }
    }
    if *origin != Origin::Alter && !has(&INDEXES) {
        let fix = if *origin == Origin::Generated {
            messages::standard_fix_generated_index()
        } else {
            messages::standard_fix_index()
        };

        lacks(Rule::Index, messages::standard_table_without_index(name), fix);
    }
}

fn choices(table: &Table, facts: &Facts, judge: &Judge) {
    let Table { name, site, partition, .. } = table;
    if !partition.is_empty() && !partition.iter().any(|column| column == "ds") {
        let fault = messages::standard_partition_column(name, &partition.join(", "));
        let fix = match table.origin {
            Origin::Generated => messages::standard_fix_fact_partition_column(),
            _ => messages::standard_fix_partition_column(),
        };
        judge.breach(Rule::PartitionColumn, site, fault, fix);
    }
    if facts.property(name, "orientation").is_some_and(|stored| stored.eq_ignore_ascii_case("row"))
    {
        let fix = messages::standard_fix_orientation();
        judge.breach(Rule::Orientation, site, messages::standard_stored_by_row(name), fix);
    }
    let key: Vec<&String> = table.key.iter().filter(|column| !partition.contains(column)).collect();
    if let ([key], Some(bitmaps)) = (&key[..], facts.property(name, "bitmap_columns")) {
        let is_key = |column: &str| {
            column.trim().trim_end_matches(":on").trim_matches('"').eq_ignore_ascii_case(key)
        };
        if bitmaps.split(',').any(is_key) {
            let fault = messages::standard_bitmap_on_key(key, name);
            judge.breach(Rule::BitmapCardinality, site, fault, messages::standard_fix_bitmap());
        }
    }
    let is_named = |group: &str| {
        group.ends_with("_tg") && LAYERS.iter().any(|layer| group.contains(&format!("_{layer}_")))
    };
    if let Some(group) = facts.property(name, "table_group").filter(|group| !is_named(group)) {
        let (fault, fix) = (
            messages::standard_table_group_name(name, group),
            messages::standard_fix_table_group_name(),
        );
        judge.breach(Rule::TableGroupName, site, fault, fix);
    }
}
