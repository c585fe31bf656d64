//! The script that a slot would send.

use chrono::{DateTime, FixedOffset, NaiveDate};
use rota_core::analysis::StatementEffect;
use rota_core::sql::Moment;
use rota_core::{Scheduler, Slot, Span, TaskId, TaskName};
use rota_definitions::Task;
use rota_engines::SessionOptions;
use rota_warehouse::Job;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder, SchemaType, Type};

use super::generated;
use crate::daemon::View;
use crate::select::{check_year, slot_time};
use crate::time::{self, minute};
use crate::{Caller, Error, Result, Service, checks};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub task: String,
    pub scheduled: DateTime<FixedOffset>,
    pub bizdate: NaiveDate,
    pub version: i32,
    pub source: Option<String>,
    /// Empty for a task without SQL. A step that depends on data is a template, all in comments.
    /// The checks come last.
    pub statements: Vec<String>,
    #[serde(default)]
    #[schema(schema_with = effects_schema)]
    pub effects: Vec<Option<StatementEffect>>,
}

fn effects_schema() -> ArrayBuilder {
    let effect =
        ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::Object, Type::Null]));
    ArrayBuilder::new().items(effect).description(Some(
        "One for each statement: its `reads` and `writes`, each with a `table` and any `rows`, and for a write `how`. \
         `doubt` says why it may touch more. Null for a generated task's step that is a template or cannot be read.",
    ))
}

/// Whether a preview may ask the engine for a generated table's catalog and column types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consult {
    Engine,
    Nothing,
}

impl Service {
    /// Given a date on which the task has several slots, it shows the first.
    pub async fn preview(
        &self,
        caller: &Caller,
        name: TaskName,
        date: Option<NaiveDate>,
        slot: Option<String>,
        consult: Consult,
    ) -> Result<Preview> {
        let reader = caller.clone();
        let find = move |live: &View| {
            let id = live.visible_task(&reader, &name)?;
            let slot = named_slots(&live.scheduler, id, date, slot.as_deref())?.first;
            let task = live.scheduler.task(id);
            let previous_bizdate = task.calendar().previous(slot).bizdate();
            let times = (task.calendar().moment(slot), previous_bizdate);
            Ok((live.published(id).clone(), live.syntax(task.spec().source.as_ref()), times))
        };
        let (published, syntax, times @ (moment, _)) = self.daemon.read(find).await?;
        let (task, spec) = (&published.task, &published.task.spec);
        let statements = self.statements(caller, task, times, consult).await?;
        let analysis = Some(published.analysis(syntax).await);
        Ok(Preview {
            task: spec.name.to_string(),
            scheduled: moment.scheduled.fixed_offset(),
            bizdate: moment.bizdate,
            version: published.version,
            source: spec.source.as_ref().map(ToString::to_string),
            effects: self.effects(task, analysis, &statements, moment).await?,
            statements,
        })
    }

    /// The task need not be published.
    pub(crate) async fn statements(
        &self,
        caller: &Caller,
        task: &Task,
        (moment, previous_bizdate): (Moment, NaiveDate),
        consult: Consult,
    ) -> Result<Vec<String>> {
        let (spec, source, bizdate) = (&task.spec, task.spec.source.clone(), moment.bizdate);
        let find = move |live: &View| {
            let source = source.as_ref();
            let engine = source.and_then(|source| live.engine(source).ok());
            Ok((live.syntax(source), live.dialect(source), engine))
        };
        let (syntax, dialect, engine) = self.daemon.read(find).await?;
        let mut statements: Vec<String> = match (&task.script, task.build.as_deref()) {
            (Some(script), _) => {
                let script =
                    script.read_as(syntax).map_err(|error| Error::invalid("sql", error))?;
                let rendered = script.render(moment);
                rendered.into_iter().map(|own| own.sql).collect()
            }
            (None, Some(build)) if spec.kind.is_generated() => {
                let job = Job {
                    task: &spec.name,
                    build,
                    engine: dialect,
                    bizdate,
                    previous_bizdate,
                    zone: spec.zone.name(),
                };
                let options = SessionOptions {
                    time_zone: Some(spec.zone.name().to_owned()),
                    label: format!("rota preview by {}", caller.name),
                };
                let session =
                    engine.filter(|_| consult == Consult::Engine).map(|own| own.session(options));
                generated::script(job, self.daemon.clone(), session).await?
            }
            (None, _) => Vec::new(),
        };
        for check in &task.checks {
            let query = checks::query(check, (syntax, dialect), moment);
            statements.push(query.map_err(|why| Error::invalid("checks", why))?.statement.sql);
        }
        Ok(statements)
    }
}

/// The only slot that a business date or a time names, between the task's `start` and `end`.
pub(crate) fn one_slot(
    scheduler: &Scheduler,
    id: TaskId,
    date: Option<NaiveDate>,
    time: Option<&str>,
) -> Result<Slot> {
    let Span { first, last } = named_slots(scheduler, id, date, time)?;
    let (spec, bizdate) = (scheduler.task(id).spec(), first.bizdate());
    if spec.start.is_some_and(|start| bizdate < start) || spec.end.is_some_and(|end| bizdate > end)
    {
        return Err(Error::invalid(
            "",
            format_args!("{bizdate} is outside the `start` and `end` of {}", spec.name),
        ));
    }
    let several = || {
        Error::invalid(
            "slot",
            format_args!("is needed, since {} has several slots on that date", spec.name),
        )
    };
    (first == last).then_some(first).ok_or_else(several)
}

fn named_slots(
    scheduler: &Scheduler,
    id: TaskId,
    date: Option<NaiveDate>,
    time: Option<&str>,
) -> Result<Span> {
    let task = scheduler.task(id);
    let (calendar, name) = (task.calendar(), &task.spec().name);
    match (date, time) {
        (Some(date), None) => {
            calendar.on_bizdates(check_year("date", date)?, date).ok_or_else(|| {
                let next = calendar.on_bizdates(date, date + chrono::Days::new(366));
                let hint = next.map(|span| {
                    format!("; its next has the business date {}", span.first.bizdate())
                });
                Error::invalid(
                    "",
                    format_args!(
                        "{name} has no slot with the business date {date}{}",
                        hint.unwrap_or_default()
                    ),
                )
            })
        }
        (None, Some(text)) => {
            let time = slot_time(text, scheduler, &[id])?;
            let none = || {
                Error::invalid(
                    "slot",
                    format_args!("{name} has no slot at {}", minute(&time::local(task, time))),
                )
            };
            calendar.slot_at(time).map(Span::one).ok_or_else(none)
        }
        _ => Err(Error::invalid("", "give either a business date or a slot")),
    }
}
