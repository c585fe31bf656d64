//! Reading the table of an indicator, a summary or a stored model.

use std::collections::BTreeMap;

use chrono::{Days as DayCount, NaiveDate};
use rota_core::sql::{Statement, StatementKind};
use rota_core::{DaySet, Scheduler, Status, TaskId, TaskName};
use rota_engines::SessionOptions;
use rota_warehouse::{Answer, Days};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::daemon::Live;
use crate::select::check_year;
use crate::{Caller, Error, Result, Service, exec};

const MAX_DAYS: u64 = 3660;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Results {
    /// `bizdate`, the dimensions, and the values.
    pub columns: Vec<String>,
    /// By date, and then by dimension. Exact decimals are strings.
    pub rows: Vec<Vec<Value>>,
    /// Ranges of dates whose windows have days without data, or rows still to arrive.
    #[schema(value_type = Vec<Vec<NaiveDate>>)]
    pub incomplete: DaySet,
    /// Ranges of dates whose rows are out of date, or are being rewritten.
    #[schema(value_type = Vec<Vec<NaiveDate>>)]
    pub stale: DaySet,
    /// Ranges of dates that have a slot, and no number: they have not been built, have expired, or have no data.
    #[schema(value_type = Vec<Vec<NaiveDate>>)]
    pub missing: DaySet,
    /// Those of `missing` whose runs found no data for their windows. A later run fills them in.
    #[schema(value_type = Vec<Vec<NaiveDate>>)]
    pub without_data: DaySet,
    /// Why its definition no longer compiles, if it does not.
    pub broken: Option<String>,
}

impl Service {
    /// If the caller goes away, the query is cancelled.
    pub async fn results(
        &self,
        caller: &Caller,
        name: TaskName,
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Results> {
        let (from, to) = (check_year("from", from)?, check_year("to", to)?);
        if to < from || to >= from + DayCount::new(MAX_DAYS) {
            return Err(Error::invalid(
                "to",
                format_args!("must be on or after `from`, and within {MAX_DAYS} days of it"),
            ));
        }
        let (reader, task) = (caller.clone(), name.clone());
        let find = move |live: &mut Live| {
            let id = live.visible_task(&reader, &task).map_err(|_| no_results(&task))?;
            let published = live.published(id).clone();
            let source = published.task.spec.source.as_ref().ok_or_else(|| no_results(&task))?;
            let (engine, dialect) = (live.engine(source), live.dialect(Some(source)));
            Ok((
                published,
                engine,
                dialect,
                statuses(&live.scheduler, id, from, to),
                live.scheduler.task(id).upkeep().marks.blank.within(from, to),
            ))
        };
        let (published, engine, dialect, statuses, without_data) = self.daemon.ask(find).await?;
        let build = published.task.build.as_deref().ok_or_else(|| no_results(&name))?;
        let partition = build.partition().ok_or_else(|| {
            Error::invalid(
                "",
                format_args!(
                    "{name} is a zipper, which is not kept by date: read {} with `rota exec`",
                    build.target.name
                ),
            )
        })?;
        let those = |wanted: fn(Status) -> bool| -> DaySet {
            statuses.iter().filter(|(_, status)| wanted(**status)).map(|(&day, _)| day).collect()
        };
        let held = those(|status| status != Status::Missing);
        if statuses.is_empty() {
            return Err(Error::NotFound(format!(
                "{name} has no slot on these dates: see its `schedule`, `start` and `end`"
            )));
        }
        let labels = build
            .target
            .columns
            .iter()
            .filter(|own| !own.name.is_own())
            .map(|own| own.label.clone());
        let mut results = Results {
            columns: ["bizdate".into()].into_iter().chain(labels).collect(),
            rows: Vec::new(),
            incomplete: those(|status| status == Status::Incomplete),
            stale: those(|status| status == Status::Stale),
            missing: those(|status| status == Status::Missing),
            without_data,
            broken: build.broken.clone(),
        };
        let Some((first, last)) = held.first().zip(held.last()) else { return Ok(results) };

        let options = SessionOptions {
            time_zone: Some(published.task.spec.zone.name().to_owned()),
            label: format!("rota query by {}", caller.name),
        };
        let engine = engine.map_err(Error::Engine)?;
        let (build, days) = (build.clone(), Days::between(first, last));
        let output = self.daemon.by_hand.run(move |cancel| async move {
            let read = |sql| {
                let query = vec![Statement { sql, kind: StatementKind::Read }];
                exec::run(engine.clone(), query, options.clone(), cancel.clone())
            };
            let found = read(rota_warehouse::columns_of(&build.target.name, dialect)).await?;
            let found =
                Answer { columns: found.columns, types: found.column_types, rows: Vec::new() };
            read(rota_warehouse::results(&build, &found, days, dialect)).await
        });
        let output = output.await??;
        for mut row in output.rows {
            // What a failed run or an expiry left behind is no result.
            let day = row[0].as_str().and_then(|text| partition.format.read(text));
            if let Some(day) = day.filter(|&day| held.contains(day)) {
                row[0] = day.to_string().into();
                results.rows.push(row);
            }
        }
        Ok(results)
    }
}

fn no_results(name: &TaskName) -> Error {
    Error::NotFound(format!(
        "there is no derived or composite indicator, summary or stored model {name}"
    ))
}

/// The status of each date in a range that the table holds or has a slot for.
fn statuses(
    scheduler: &Scheduler,
    id: TaskId,
    from: NaiveDate,
    to: NaiveDate,
) -> BTreeMap<NaiveDate, Status> {
    let (task, coverage) = (scheduler.task(id), scheduler.coverage(id));
    let slots = task
        .calendar()
        .on_bizdates(from, to)
        .into_iter()
        .flat_map(|span| task.calendar().slots(span));
    let (start, end) = (coverage.start.unwrap_or(from), coverage.end.unwrap_or(to));
    let mut days = slots.map(|slot| slot.bizdate()).collect::<DaySet>().within(start, end);
    days.add(&task.built().within(from, to));
    days.days().map(|day| (day, coverage.status(day))).collect()
}
