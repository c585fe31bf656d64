//! What the tables behind a question hold now. A reader remembers nothing, so it asks each time.

use std::collections::BTreeMap;

use async_trait::async_trait;
use chrono::{Days as DayCount, NaiveDate};
use rota_core::{DaySet, Shift};
use rota_message::Message;

use super::reader::Session;
use super::{Producers, Question, Refusal};
use crate::survey::{QuerySender, Survey, Surveyor, Surveys, TableUse};
use crate::{Aggregate, Answer, Days, EARLIEST, LATEST};

/// Rows are looked for this far around a range first, to tell a quiet day from an end of the data.
const MARGIN: DayCount = DayCount::new(31);

#[async_trait]
impl QuerySender for Session<'_> {
    type Error = Refusal;

    async fn query(&mut self, _: Message, sql: String) -> Result<Option<Answer>, Refusal> {
        self.check(sql).await.map(Some)
    }

    fn refusal(why: Message) -> Refusal {
        Refusal::Data(why)
    }
}

/// Surveys each table that the aggregates read. `range` has the first and last business date.
pub(super) async fn take(
    aggregates: &[(&Aggregate, Option<Shift>)],
    range: [NaiveDate; 2],
    question: &Question,
    producers: &Producers,
    session: &mut Session<'_>,
) -> Result<Surveys, Refusal> {
    let (mut by_table, mut surveys) = (BTreeMap::<_, Vec<TableUse>>::new(), Surveys::new());
    for table_use in
        aggregates.iter().flat_map(|&(aggregate, shift)| TableUse::of_aggregate(aggregate, shift))
    {
        by_table.entry(&table_use.table.name).or_default().push(table_use);
    }
    for (name, table_uses) in by_table {
        let (mut survey, mut read, zone) = (Survey::default(), DaySet::default(), &question.zone);
        for table_use in &table_uses {
            range.iter().for_each(|&day| read.add(&table_use.partitions(day, &survey, zone)));
        }
        let (first, last) = (read.first().unwrap_or(range[0]), read.last().unwrap_or(range[1]));
        let asked = match table_uses.iter().all(|table_use| table_use.times.is_empty()) {
            true => DaySet::between(first - MARGIN, last + MARGIN),
            false => Days::default().set(),
        };
        let untrusted = if table_uses[0].is_plain() {
            DaySet::default()
        } else {
            producers.untrusted(table_uses[0].table)
        };
        let (latest, reloaded) = (question.today - DayCount::new(1), DaySet::default());
        let mut surveyor = Surveyor {
            table_uses: &table_uses,
            zone,
            latest,
            asked,
            reloaded,
            untrusted,
            changes_anywhere: false,
            sql: session.sql,
        };
        surveyor.update(session, &mut survey).await?;

        let mut beyond = DaySet::default();
        if survey.held.first().is_none_or(|day| day > first) {
            beyond.insert(EARLIEST, first);
        }
        if survey.held.last() < Some(last) {
            beyond.insert(last, LATEST);
        }
        surveyor.asked = beyond.without(&surveyor.asked);
        if !surveyor.asked.without(&surveyor.untrusted).is_empty() {
            surveyor.update(session, &mut survey).await?;
        }
        surveys.insert(name.clone(), survey);
    }
    Ok(surveys)
}
