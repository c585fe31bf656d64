//! What the tables behind a question hold now. A reader remembers nothing, so it asks each time.

use std::collections::BTreeMap;

use async_trait::async_trait;
use chrono::{Days as DayCount, NaiveDate};
use rota_core::{DaySet, Shift};
use rota_message::Message;

use super::reader::Session;
use super::{Producers, Question, Refusal};
use crate::survey::{Ask, Look, Survey, Surveys, Watch};
use crate::{Aggregate, Answer, Days, EARLIEST, LATEST};

/// Rows are looked for this far around a range first, to tell a quiet day from an end of the data.
const MARGIN: DayCount = DayCount::new(31);

#[async_trait]
impl Ask for Session<'_> {
    type Error = Refusal;

    async fn ask(&mut self, _: Message, sql: String) -> Result<Option<Answer>, Refusal> {
        self.check(sql).await.map(Some)
    }

    fn refusal(why: Message) -> Refusal {
        Refusal::Data(why)
    }
}

/// `range` is of business dates.
pub(super) async fn take(
    aggregates: &[(&Aggregate, Option<Shift>)],
    range: [NaiveDate; 2],
    question: &Question,
    producers: &Producers,
    session: &mut Session<'_>,
) -> Result<Surveys, Refusal> {
    let (mut by_table, mut surveys) = (BTreeMap::<_, Vec<Watch>>::new(), Surveys::new());
    for watch in
        aggregates.iter().flat_map(|&(aggregate, shift)| Watch::of_aggregate(aggregate, shift))
    {
        by_table.entry(&watch.table.name).or_default().push(watch);
    }
    for (name, watches) in by_table {
        let (mut survey, mut read, zone) = (Survey::default(), DaySet::default(), &question.zone);
        for watch in &watches {
            range.iter().for_each(|&day| read.add(&watch.partitions(day, &survey, zone)));
        }
        let (first, last) = (read.first().unwrap_or(range[0]), read.last().unwrap_or(range[1]));
        let asked = match watches.iter().all(|watch| watch.times.is_empty()) {
            true => DaySet::between(first - MARGIN, last + MARGIN),
            false => Days::default().set(),
        };
        let untrusted = if watches[0].is_plain() {
            DaySet::default()
        } else {
            producers.untrusted(watches[0].table)
        };
        let (latest, reloaded) = (question.today - DayCount::new(1), DaySet::default());
        let mut look = Look {
            watches: &watches,
            zone,
            latest,
            asked,
            reloaded,
            untrusted,
            changes_anywhere: false,
            sql: session.sql,
        };
        look.update(session, &mut survey).await?;

        let mut beyond = DaySet::default();
        if survey.held.first().is_none_or(|day| day > first) {
            beyond.insert(EARLIEST, first);
        }
        if survey.held.last() < Some(last) {
            beyond.insert(last, LATEST);
        }
        look.asked = beyond.without(&look.asked);
        if !look.asked.without(&look.untrusted).is_empty() {
            look.update(session, &mut survey).await?;
        }
        surveys.insert(name.clone(), survey);
    }
    Ok(surveys)
}
