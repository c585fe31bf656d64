//! Telling whether a day is run again because its partition was corrected, where no loader tells.

use std::hash::Hasher;

use rota_core::DaySet;

use super::look::COUNTS_KEPT;
use super::{Ask, Look, Survey, queries};

pub(super) fn hash(text: &str) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    (hasher.finish() >> 16) as u32
}

impl Look<'_> {
    /// Notes a digest of each of a run's own partitions. Returns the reloaded ones that may have
    /// other rows than at their last run, which a count cannot show.
    pub async fn corrected<A: Ask>(
        &self,
        ask: &mut A,
        survey: &mut Survey,
        own: &DaySet,
    ) -> Result<DaySet, A::Error> {
        let (table, sql, mut corrected) = (self.watches[0].table, self.sql, DaySet::default());
        let sharing = || self.watches.iter().filter(|watch| watch.shares_partitions());
        let Some(partition) = table.partition().filter(|_| sharing().next().is_some()) else {
            return Ok(corrected);
        };
        let used = sharing().flat_map(|watch| watch.model.columns_of(&watch.model.fact_alias));
        let used = used.map(|own| sql.path(&mut own.0[1..].iter()));
        let deleted = table.deleted.iter().map(|own| sql.name(&own.column));
        let columns = queries::digest(used.chain(deleted), sql);
        let key = partition.format.digits(&sql.name(&partition.column), sql);
        let rows = |after| queries::partitions(table, partition, own, after, sql);
        let title = format!("Take a digest of this day's rows in {}", table.name);
        let found = queries::grouped(ask, title, rows, [key, columns.clone()], sql).await?;
        for (text, digest) in found.unwrap_or_default() {
            let Some(day) = crate::DayFormat::COMPACT.read(&text) else { continue };
            let now = (hash(&columns), hash(&digest));
            // Other columns mean an edited definition, which has made every day stale.
            if survey.digests.insert(day, now).is_none_or(|old| old.0 == now.0 && old != now) {
                corrected.insert(day, day);
            }
        }
        survey.digests.retain(|&day, _| day >= self.latest - COUNTS_KEPT);
        Ok(corrected.shared_with(&self.reloaded))
    }
}
