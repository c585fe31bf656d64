//! Finding the earlier snapshots that a load has corrected, so that a zipper replays from there.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rota_core::DaySet;

use super::{Halt, Record, Run, checks};
use crate::dialect::Dialect;
use crate::known::{ProducerRecord, written_by};
use crate::survey::{digest, digests_by_day};
use crate::{History, Name};

const MEMO: &str = "digests of snapshots";

#[derive(Default)]
pub(super) struct Corrections {
    pub days: DaySet,
    /// These are stored only once the run has succeeded, so that a retry finds the same days.
    pub records: Vec<Record>,
}

/// Finds the built days whose snapshots have changed. `casts` has the columns that cannot be
/// compared as they are.
pub(super) async fn find_corrections(
    run: &mut Run<'_>,
    (history, casts): (&History, &BTreeMap<Name, String>),
    producer_record: &ProducerRecord,
    sql: &dyn Dialect,
) -> Result<Corrections, Halt> {
    let (source, producers, mut loaded) =
        (&history.source, checks::producers(run).await?, DaySet::default());
    for input in source.loads().iter().filter(|input| producers.reach(input).is_wide()) {
        let mut runs =
            producer_record.upkeep.unread.get(&input.producer.task).cloned().unwrap_or_default();
        runs.insert(run.job.bizdate, run.job.bizdate);
        loaded.add(&written_by(producers.reach(input), &runs));
    }
    if loaded.is_empty() {
        return Ok(Corrections::default());
    }
    let used = history
        .key
        .iter()
        .chain(&history.tracked)
        .chain(source.deleted.iter().map(|deleted| &deleted.column));
    let columns =
        digest(used.map(|name| casts.get(name).cloned().unwrap_or_else(|| sql.name(name))), sql);
    let memo = producer_record.memos.get(MEMO).and_then(|memo| serde_json::from_str(memo).ok());
    let known = memo.filter(|(of, _): &(String, _)| *of == columns).map(|(_, digests)| digests);
    let (mut digests, mut days): (BTreeMap<NaiveDate, u32>, _) =
        (known.unwrap_or_default(), DaySet::default());
    for (day, now) in digests_by_day(run, source, &loaded, &columns, sql).await? {
        if digests.insert(day, now).is_some_and(|old| old != now) {
            days.insert(day, day);
        }
    }
    let memo = serde_json::to_string(&(columns, digests)).ok();
    let records =
        vec![Record::Memo(MEMO.into(), memo), Record::Read(producer_record.upkeep.unread.clone())];
    Ok(Corrections { days: days.shared_with(&producer_record.built), records })
}
