//! A run's look at its tables: what has changed in them, and which built days that makes wrong.

use std::collections::BTreeMap;

use async_trait::async_trait;
use chrono::{Days as DayCount, NaiveDate};
use rota_core::DaySet;

use super::{Answer, Halt, Run};
use crate::dialect::Dialect;
use crate::known::{Producers, Standing};
use crate::survey::{Ask, Changes, Look, Survey, Surveys, Watch};
use crate::{Days, EARLIEST, LATEST, Table, TableName};

const DAY: DayCount = DayCount::new(1);
/// A window's partitions are counted again this far back, for writes that Rota was not told of.
const RECOUNTED: DayCount = DayCount::new(31);
/// A day without rows may still get some for this long.
const AWAITED: DayCount = DayCount::new(92);

#[async_trait]
impl Ask for Run<'_> {
    type Error = Halt;

    async fn ask(&mut self, title: String, sql: String) -> Result<Option<Answer>, Halt> {
        self.title(title);
        self.read(sql).await
    }

    fn refusal(why: String) -> Halt {
        Halt::Refused(why)
    }
}

pub(super) struct Sources<'a> {
    watches: BTreeMap<&'a TableName, Vec<Watch<'a>>>,
    pub surveys: Surveys,
    sql: &'a dyn Dialect,
}

/// What one look has found.
#[derive(Default)]
pub(super) struct News {
    /// The built days whose rows have changed.
    pub outdated: DaySet,
    /// For a stored model whose fact has `changed_at`, which compares those days' rows itself.
    pub of_edited_fact: Changes,
}

impl<'a> Sources<'a> {
    pub fn new(run: &Run<'a>, standing: &Standing, sql: &'a dyn Dialect) -> Self {
        let mut watches: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for watch in Watch::of_build(run.job.build) {
            watches.entry(&watch.table.name).or_default().push(watch);
        }
        let recall =
            |table: &&TableName| Some(((*table).clone(), Survey::recall(&standing.memos, table)?));
        Self { surveys: watches.keys().filter_map(recall).collect(), watches, sql }
    }

    /// Counts the partitions that these dates read. For the run's own dates, with the days of its
    /// fact that have `edited` rows, it also looks at all that is new.
    pub async fn look(
        &mut self,
        run: &mut Run<'_>,
        (dates, edited): (&DaySet, Option<&DaySet>),
        standing: &Standing,
        producers: &Producers,
    ) -> Result<News, Halt> {
        let (job, mut news) = (run.job, News::default());
        let latest = standing.built.last().map_or(job.bizdate, |last| last.max(job.bizdate));
        for (&name, watches) in &self.watches {
            let (table, is_plain) = (watches[0].table, watches[0].is_plain());
            let has_edits = table.changed_at.is_some() && table.is_incremental();
            if edited.is_none() && (has_edits || table.partition().is_none()) {
                continue;
            }
            let known = self.surveys.remove(name);
            let (is_new, mut survey) = (known.is_none(), known.unwrap_or_default());
            let mut read = DaySet::default();
            let mut asked = DaySet::default();
            for (watch, day) in
                watches.iter().flat_map(|own| dates.days().map(move |day| (own, day)))
            {
                let partitions = watch.partitions(day, &survey, job.zone);
                asked.add(
                    &partitions
                        .within(partitions.last().unwrap_or(day).min(day) - RECOUNTED, LATEST),
                );
                // If the table drops its oldest days, this one goes first.
                let oldest = partitions
                    .shared_with(&survey.held)
                    .within(survey.expired.map_or(EARLIEST, |own| own + DAY), LATEST);
                asked.add(&oldest.first().into_iter().collect());
                read.add(&partitions.within(EARLIEST, day));
            }
            let (unread, mut reloaded) = loads(table, standing);
            match edited {
                None => reloaded = DaySet::default(),
                Some(_) if is_new || has_edits => asked = Days::default().set(),
                Some(_) => asked.add(&unsettled(table, &survey, latest)),
            }
            asked.add(&reloaded);
            // With no loader to tell, a rerun is the only word that a partition has changed.
            if edited.is_some() && table.producers.is_empty() {
                reloaded.add(&dates.shared_with(&standing.built));
            }
            reloaded.add(edited.filter(|_| has_edits).unwrap_or(&DaySet::default()));
            // The run has waited for the loads of the days that it reads.
            let awaited =
                if watches.iter().all(|own| own.times.is_empty()) { read } else { dates.clone() };
            let untrusted = if is_plain {
                DaySet::default()
            } else {
                producers.untrusted(table).without(&awaited)
            };
            let look =
                Look { watches, zone: job.zone, latest, asked, reloaded, untrusted, sql: self.sql };
            let Some(mut changes) = look.update(run, &mut survey).await? else { continue };
            if edited.is_some() && table.producers.is_empty() {
                changes.partitions.add(&look.corrected(run, &mut survey, dates).await?);
            }
            self.surveys.insert(name.clone(), survey);
            if let Some(late) = table.late().filter(|&late| changes.lateness > late.into()) {
                run.driver.note(format!(
                    "Warning: {name} has rows that came {} days after their time, though its `late` is {late}. \
                     They are counted, but their days were shown as complete before: raise `late`",
                    changes.lateness
                ));
            }
            if is_new {
                continue;
            }
            let is_asked_for = edited.is_some() && !changes.gone.shared_with(dates).is_empty();
            if is_asked_for || table.retention.is_some() {
                changes.gone = DaySet::default();
            } else if !is_plain {
                changes.gone = changes.gone.without(&unread);
            }
            if has_edits {
                news.of_edited_fact = changes;
                continue;
            }
            refuse_if_gone(run, table, &changes.gone)?;
            // The edges have made the readers of a load stale, but not those of days that it rewrote.
            changes.partitions.add(&look.reloaded.shared_with(&loads(table, standing).1));
            // A stored day may hold rows of other dates, whose results do not wait for its rerun.
            if watches.iter().all(|watch| watch.times.is_empty()) {
                changes.partitions = changes.partitions.without(&unread);
            }
            let mut written = standing.built.clone();
            written.add(&standing.upkeep.marks.judged);
            watches
                .iter()
                .for_each(|watch| news.outdated.add(&watch.affected(&written, &changes, job.zone)));
        }
        Ok(news)
    }
}

/// The days that a table's loaders have run for since the last look, and all that those runs wrote.
fn loads(table: &Table, standing: &Standing) -> (DaySet, DaySet) {
    let (mut own, mut all) = (DaySet::default(), DaySet::default());
    for loader in &table.producers {
        for &(first, last) in
            standing.upkeep.unread.get(&loader.task).into_iter().flat_map(DaySet::ranges)
        {
            own.insert(first, last);
            all.insert(first - DayCount::new(loader.rewrites.into()), last);
        }
    }
    (own, all)
}

/// The days that may have got rows with nobody telling. Most have none, and cost nothing to count.
fn unsettled(table: &Table, survey: &Survey, latest: NaiveDate) -> DaySet {
    let Some((first, last)) = survey.held.first().zip(survey.held.last()) else {
        return Days::default().set();
    };
    let mut days = DaySet::between(last.min(latest) - AWAITED, LATEST);
    days.insert(EARLIEST, first);
    days = days.without(&survey.held);
    // A load that nobody waits for may have been halfway.
    if table.producers.is_empty() {
        days.add(&survey.held.within(EARLIEST, latest).last().into_iter().collect());
    }
    days
}

/// Old results may be all that is left of a table's dropped days, and they would be emptied.
pub(super) fn refuse_if_gone(run: &Run<'_>, table: &Table, gone: &DaySet) -> Result<(), Halt> {
    let Some(last) = gone.last() else { return Ok(()) };
    Err(Halt::Refused(format!(
        "{} has lost all its rows of {gone}, which were its oldest, so nothing was written. \
         If it drops old days, declare how many it keeps, as in `retention: 90`, and their results stay. \
         If the rows were wrong, have the results follow with `rota backfill {} --date {last}`, or with `retention: 9999`",
        table.name, run.job.task
    )))
}
