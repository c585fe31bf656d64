//! The rules on writes to past partitions, from the dates that the script analysis finds.

use std::collections::BTreeSet;

use rota_core::analysis::{Age, DateIn, How};

use super::facts::{Fact, Facts};
use super::judge::Judge;
use super::relation::Relation;
use super::rules::Rule;
use super::writes::{ScriptWrites, Write};
use super::{lifecycle, messages};

/// Whether the write's date is that of a partition.
fn is_to_partition(script: &ScriptWrites, write: &Write, facts: &Facts) -> bool {
    let table = &write.table;
    let is_partitioned = facts.partition_columns(table).next().is_some()
        || script.does(table, |write| write.how == How::Register);
    // The project does not create the table, so it is taken to keep the standards.
    let is_unknown = !facts.has(table, &Fact::Made) && !table.table.starts_with("tmp_");
    match &write.date_in {
        DateIn::Column(column) => {
            facts.partition_columns(table).any(|known| known == column)
                || (is_unknown && column == "ds")
        }
        DateIn::TableName => is_partitioned || (is_unknown && !script.makes_child_of(table)),
        DateIn::Partition => true,
        DateIn::UnknownColumn => is_partitioned,
    }
}

/// The shortest lifecycle that anything in the project gives the table.
fn kept_days(table: &Relation, facts: &Facts) -> Option<i64> {
    let dropped_after = facts.about(table).filter_map(|fact| match fact {
        Fact::KeptDays(days) => Some(*days),
        _ => None,
    });
    dropped_after.chain(lifecycle::days(table, facts)).min()
}

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    for script in &facts.scripts {
        // Several statements make up one piece of work, which needs saying once.
        let mut reported = BTreeSet::new();
        for write in script.writes.iter().filter(|write| is_to_partition(script, write, facts)) {
            let mut report = |rule, fault, fix| {
                if reported.insert((rule, write.partition())) {
                    judge.breach(rule, &write.site, fault, fix);
                }
            };
            let days_back = match write.age {
                Age::Days(days) | Age::AtLeast(days) => Some(i64::from(days)),
                Age::Fixed(date) => script.start.map(|start| (start - date).num_days()),
            };
            if let Some(kept) = kept_days(&write.table, facts).filter(|_| write.adds_rows()) {
                if days_back.is_some_and(|days| days > kept) {
                    let fault =
                        messages::standard_writes_expired_partition(&write.partition(), kept);
                    let fix = messages::standard_fix_expired_partition();
                    report(Rule::ExpiredPartition, fault, fix);
                } else if matches!(write.age, Age::Fixed(_)) {
                    let what = messages::standard_unknown_partition_expiry(&write.partition());
                    judge.not_judged(&write.site, what);
                }
            }
            // A logical partition has no child table to attach.
            let needs_no_swap = facts.has(&write.table, &Fact::LogicalPartitions)
                || script.swapped.iter().any(|table| table.may_be(&write.table));
            if write.edits_in_place() && !matches!(write.age, Age::Days(..=0)) && !needs_no_swap {
                let fault = messages::standard_changes_partition_in_place(&write.partition());
                let fix = messages::standard_fix_attach_partition();
                report(Rule::AttachPartition, fault, fix);
            }
        }
    }
}
