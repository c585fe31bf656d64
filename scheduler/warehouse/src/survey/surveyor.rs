//! Bringing the survey of one table up to date, and telling what has changed in it.

use std::collections::BTreeMap;

use chrono::{Days as DayCount, NaiveDate};
use rota_core::DaySet;

use super::{QuerySender, Survey, TableChanges, TableUse, Times, messages, queries, time_key};
use crate::declare::messages::day_column_of_table;
use crate::dialect::Dialect;
use crate::select::Select;
use crate::{DEFAULT_LIFECYCLE, DayColumn, EARLIEST, LATEST, Name, TableKind, TableName, Validity};

const DAY: DayCount = DayCount::new(1);
/// Counts are kept this long. No run counts an older partition again, but for a window's first.
const COUNTS_KEPT: DayCount = DayCount::new(62);
/// If rows this new leave a table without partitions, they were deleted and have not expired.
const TOO_NEW_TO_EXPIRE: DayCount = DayCount::new(7);

/// Asks the engine what one table holds, for all the ways in which a build reads it.
pub(crate) struct Surveyor<'a> {
    /// All are uses of the same table, and there is at least one.
    pub table_uses: &'a [TableUse<'a>],
    pub zone: &'a str,
    /// The latest business date that has had a run, this one included.
    pub latest: NaiveDate,
    /// The partitions to count.
    pub asked: DaySet,
    /// The partitions whose rows may have changed, even if their count has not.
    pub reloaded: DaySet,
    /// The partitions that a load is writing, or has failed in.
    pub untrusted: DaySet,
    /// Any partition may change on any night, so all of them are remembered.
    pub changes_anywhere: bool,
    pub sql: &'a dyn Dialect,
}

impl Surveyor<'_> {
    /// Brings the survey up to date, and returns what has changed. A preview gets `None`.
    pub async fn update<A: QuerySender>(
        &self,
        sender: &mut A,
        survey: &mut Survey,
    ) -> Result<Option<TableChanges>, A::Error> {
        let (table, mut changes) = (self.table_uses[0].table, TableChanges::default());
        self.expire(survey);
        let before = survey.held.clone();
        let is_answered = match &table.kind {
            TableKind::Zipper(valid) => {
                if self.changes_anywhere {
                    self.find_backdated(sender, survey, valid, &mut changes).await?;
                }
                self.find_beginning(sender, survey, valid).await?
            }
            TableKind::Incremental { partition, .. } | TableKind::Full { partition, .. } => {
                self.count(sender, survey, partition, &mut changes).await?
            }
            TableKind::Plain => true,
        };
        let mut wanted = BTreeMap::new();
        for table_use in self.table_uses {
            wanted.extend(table_use.times.iter().map(|&time| {
                (time_key(table_use.model, time, self.zone), (table_use.model, time))
            }));
        }
        survey.times.retain(|key, _| wanted.contains_key(key));
        let mut changed = self.reloaded.without(&self.untrusted).shared_with(&before);
        changed.add(&changes.partitions);
        for (key, time) in wanted {
            let known = survey.times.remove(&key);
            let found = match table.partition() {
                Some(_) if known.is_none() => {
                    let all = survey.held.without(&self.untrusted);
                    let found = self
                        .map_days(
                            sender,
                            time,
                            Times::default(),
                            is_answered.then_some(&all),
                            &mut changes,
                        )
                        .await?;
                    found.map(|(times, _)| (times, DaySet::default()))
                }
                Some(_) => {
                    self.map_days(
                        sender,
                        time,
                        known.unwrap_or_default(),
                        Some(&changed),
                        &mut changes,
                    )
                    .await?
                }
                None => self.digest(sender, time, known, survey.expired, &mut changes).await?,
            };
            let Some((times, days)) = found else { return Ok(None) };
            survey.times.insert(key.clone(), times);
            changes.times.insert(key, days);
        }
        self.expire(survey);
        if self.table_uses[0].is_plain() {
            if self.expires_untold(survey) {
                survey.expired = survey.expired.max(std::mem::take(&mut changes.gone).last());
            }
            changes.gone = changes.gone.within(EARLIEST, self.latest - TOO_NEW_TO_EXPIRE);
        }
        Ok(is_answered.then_some(changes))
    }

    /// Whether its oldest days are taken to have expired when they are gone.
    fn expires_untold(&self, survey: &Survey) -> bool {
        let table = self.table_uses[0].table;
        table.has_snapshots() || (survey.drops_old_days && table.retention.is_none())
    }

    /// Notes days that the table has dropped. A `stored` model still tells the days of their rows.
    pub async fn take_for_expired<A: QuerySender>(
        &self,
        sender: &mut A,
        survey: &mut Survey,
        dropped: &DaySet,
        stored: Option<&TableName>,
    ) -> Result<(), A::Error> {
        let TableUse { model, table, times, .. } = &self.table_uses[0];
        if dropped.is_empty() || table.retention == Some(DEFAULT_LIFECYCLE) {
            return Ok(());
        }
        (survey.expired, survey.drops_old_days) = (survey.expired.max(dropped.last()), true);
        if table.partition().is_none() {
            return Ok(());
        }
        survey.held.add(dropped);
        let Some(stored) = stored.map(|name| model.over_stored(name, false)) else { return Ok(()) };
        for time in times {
            let key = time_key(model, time, self.zone);
            let Some((known, kept)) = survey.times.remove(&key).zip(stored.field(&time.name))
            else {
                continue;
            };
            let found = self
                .map_days(
                    sender,
                    (&stored, kept),
                    known,
                    Some(dropped),
                    &mut TableChanges::default(),
                )
                .await?;
            survey.times.extend(found.map(|(times, _)| (key, times)));
        }
        Ok(())
    }

    fn expire(&self, survey: &mut Survey) {
        let table = self.table_uses[0].table;
        let first = survey.first_day();
        let latest =
            survey.held.last().filter(|_| !self.table_uses[0].is_plain()).max(Some(self.latest));
        let horizon =
            table.retention.zip(latest).map(|(days, latest)| latest - DayCount::new(days.into()));
        let horizon = horizon.filter(|&horizon| first.is_some_and(|first| first <= horizon + DAY));
        if !self.expires_untold(survey) || horizon > survey.expired {
            survey.expired = horizon;
        }
    }

    async fn find_beginning<A: QuerySender>(
        &self,
        sender: &mut A,
        survey: &mut Survey,
        valid: &Validity,
    ) -> Result<bool, A::Error> {
        let (table, sql) = (self.table_uses[0].table, self.sql);
        let first = valid.format.written(&format!("min({})", sql.name(&valid.from)), sql);
        let select = Select::new(vec![(first, Name::own("day"))], sql.table(&table.name));
        let title = messages::step_find_first_day(&table.name);
        let Some(answer) = sender.query(title, select.sql(sql)).await? else { return Ok(false) };
        // A value that is no day stands for "since always", or else fails the check of formats.
        let first = answer.rows.iter().zip(answer.texts()).find(|(row, _)| !row[0].is_null());
        let first = first.map(|(_, texts)| valid.format.read(&texts[0]).unwrap_or(EARLIEST));
        survey.held = first.map(|first| DaySet::between(first, LATEST)).unwrap_or_default();
        Ok(true)
    }

    async fn counts<A: QuerySender>(
        &self,
        sender: &mut A,
        partition: &DayColumn,
        days: &DaySet,
    ) -> Result<Option<BTreeMap<NaiveDate, u64>>, A::Error> {
        let (table, sql) = (self.table_uses[0].table, self.sql);
        let key = format!(
            "coalesce({}, '')",
            partition.format.written(&sql.name(&partition.column), sql)
        );
        let rows = |after| queries::partitions(table, partition, days, after, sql);
        let title = messages::step_count_rows_by_day(&table.name);
        let Some(found) =
            queries::grouped(sender, title, rows, [key, "count(*)".into()], sql).await?
        else {
            return Ok(None);
        };
        let (column, mut counts) = (
            day_column_of_table(partition.column.as_str(), &table.name.to_string()),
            BTreeMap::new(),
        );
        for (text, count) in
            found.iter().filter(|(text, _)| !(text.is_empty() && self.table_uses[0].is_plain()))
        {
            let text = if text.is_empty() { "NULL" } else { text };
            let day = partition.format.read_written(text, &column).map_err(A::refusal)?;
            counts.extend(days.contains(day).then(|| (day, count.parse().unwrap_or_default())));
        }
        Ok(Some(counts))
    }

    async fn count<A: QuerySender>(
        &self,
        sender: &mut A,
        survey: &mut Survey,
        partition: &DayColumn,
        changes: &mut TableChanges,
    ) -> Result<bool, A::Error> {
        let kept = survey.expired.map_or(EARLIEST, |expired| expired + DAY);
        let mut asked = self.asked.without(&self.untrusted).within(kept, LATEST);
        let Some(mut counts) = self.counts(sender, partition, &asked).await? else {
            return Ok(false);
        };
        let vanished = |asked: &DaySet, counts: &BTreeMap<NaiveDate, u64>| {
            survey.held.shared_with(asked).without(&counts.keys().copied().collect())
        };
        // Only the earlier days tell whether these were deleted, or the table drops its oldest.
        if let Some(last) = vanished(&asked, &counts).last() {
            let earlier = survey.held.within(kept, last).without(&asked).without(&self.untrusted);
            if !earlier.is_empty() {
                counts.extend(self.counts(sender, partition, &earlier).await?.unwrap_or_default());
                asked.add(&earlier);
            }
        }
        let mut vanished = vanished(&asked, &counts);
        let first = counts.keys().next().copied().unwrap_or(LATEST);
        changes.gone = vanished.within(EARLIEST, first);
        if self.expires_untold(survey) {
            let gone = std::mem::take(&mut changes.gone).without(&self.reloaded);
            (survey.expired, vanished) = (survey.expired.max(gone.last()), vanished.without(&gone));
        }
        let is_changed = |(day, count): &(&NaiveDate, &u64)| {
            !survey.held.contains(**day) || survey.counts.get(day).is_some_and(|old| old != *count)
        };
        changes.partitions = counts.iter().filter(is_changed).map(|(&day, _)| day).collect();
        changes.partitions.add(&vanished);
        survey.held.add(&changes.partitions);
        survey.held = survey.held.without(&vanished);
        survey.emptied.add(&vanished);
        survey.counts.extend(counts);
        let oldest = if self.changes_anywhere { kept } else { self.latest - COUNTS_KEPT };
        survey.counts.retain(|&day, _| day >= oldest && survey.held.contains(day));
        survey.digests.retain(|&day, _| day >= oldest);
        Ok(true)
    }
}
