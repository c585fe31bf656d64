//! Telling which partitions were rewritten with other rows, which a count cannot show.

use std::hash::Hasher;

use rota_core::DaySet;

use super::{Ask, Look, Survey, queries};
use crate::DayFormat;

pub(super) fn hash(text: &str) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    (hasher.finish() >> 16) as u32
}

impl Look<'_> {
    /// Notes a digest of each of these partitions, and returns those that are not as they were.
    pub async fn corrected<A: Ask>(
        &self,
        ask: &mut A,
        survey: &mut Survey,
        days: &DaySet,
    ) -> Result<DaySet, A::Error> {
        let (table, sql, mut corrected) = (self.watches[0].table, self.sql, DaySet::default());
        let Some(partition) = table.partition().filter(|_| !days.is_empty()) else {
            return Ok(corrected);
        };
        let used = self.watches.iter().flat_map(|watch| {
            let uses = watch.model.tables().filter(|(_, used)| used.name == table.name);
            uses.flat_map(|(alias, _)| watch.model.columns_of(alias))
        });
        let used = used.map(|column| sql.path(&mut column.0[1..].iter()));
        let keys = table.key.iter().chain(table.deleted.iter().map(|deleted| &deleted.column));
        let columns = queries::digest(used.chain(keys.map(|column| sql.name(column))), sql);
        let key = partition.format.digits(&sql.name(&partition.column), sql);
        let rows = |after| queries::partitions(table, partition, days, after, sql);
        let title = format!("Take a digest of the rows that were loaded into {}", table.name);
        let found = queries::grouped(ask, title, rows, [key, columns.clone()], sql).await?;
        for (text, digest) in found.unwrap_or_default() {
            let Some(day) = DayFormat::COMPACT.read(&text) else { continue };
            let now = (hash(&columns), hash(&digest));
            // Other columns mean an edited definition, and so a rerun that is no word of a load.
            let is_edit = |old: (u32, u32)| old.0 != now.0 && table.producers.is_empty();
            if survey.digests.insert(day, now).is_none_or(|old| old != now && !is_edit(old)) {
                corrected.insert(day, day);
            }
        }
        Ok(corrected)
    }
}
