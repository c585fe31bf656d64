//! The settings that a task gives itself, or takes from `defaults`.

use std::rc::Rc;

use chrono::{NaiveDate, NaiveTime};
use rota_core::{CrossCycle, ProjectName, Retry, Schedule, SourceName};
use strum::VariantNames;

use super::edges::{self, Dependency};
use super::params::Params;
use super::schedule;
use crate::read::{Field, Keys, Object};

pub(super) const RUN_KEYS: &[&str] = &[
    "source",
    "schedule",
    "start",
    "end",
    "depends_on",
    "cross_cycle",
    "priority",
    "retry",
    "timeout",
    "deadline",
    "idempotent",
    "derive_edges",
    "params",
    "checks",
];

const RETRY_KEYS: Keys = Keys::only(&[&["times", "interval", "backoff"]]);
const MAX_RETRIES: u16 = 1000;
const MAX_TIMEOUT_SECS: u32 = 30 * 24 * 3600;

#[derive(Clone, Default)]
pub(super) enum Setting<T> {
    #[default]
    Unset,
    /// Already reported, so whatever needs it says nothing more.
    Refused,
    Set(T),
}

impl<T: Clone> Setting<T> {
    pub fn get(&self) -> Option<T> {
        if let Self::Set(value) = self { Some(value.clone()) } else { None }
    }

    pub fn is_unset(&self) -> bool {
        matches!(self, Self::Unset)
    }

    /// An object's own key replaces this one whole, and an empty one unsets it.
    pub fn or_own<'a>(
        &self,
        object: &Object<'a>,
        key: &'static str,
        read: impl FnOnce(&Field<'a>) -> Option<T>,
    ) -> Self {
        match object.written(key) {
            Some(field) if field.value.is_null() => Self::Unset,
            Some(field) => read(&field).map_or(Self::Refused, Self::Set),
            None if object.is_misspelt(key) => Self::Refused,
            None => self.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct RunSettings<'a> {
    pub source: Setting<SourceName>,
    pub schedule: Setting<Schedule>,
    pub start: Setting<NaiveDate>,
    pub end: Setting<NaiveDate>,
    pub depends_on: Setting<Rc<Vec<Dependency<'a>>>>,
    pub cross_cycle: Setting<CrossCycle>,
    pub priority: Setting<u8>,
    pub retry: Setting<Retry>,
    pub timeout_secs: Setting<u32>,
    pub deadline: Setting<NaiveTime>,
    pub idempotent: Setting<bool>,
    pub derive_edges: Setting<bool>,
    pub params: Params,
    /// As written, since each task fills in its own parameters.
    pub checks: Setting<Field<'a>>,
}

impl<'a> RunSettings<'a> {
    /// For defaults that could not be read.
    pub fn refused() -> Self {
        let params = Params::incomplete();
        Self { source: Setting::Refused, schedule: Setting::Refused, params, ..Self::default() }
    }

    /// These, overlaid with the object's own.
    pub fn with_those_of(&self, object: &Object<'a>, project: &ProjectName) -> Self {
        let settings = Self {
            source: self.source.or_own(object, "source", |field| read_source(field, project)),
            schedule: self.schedule.or_own(object, "schedule", schedule::read),
            start: self.start.or_own(object, "start", Field::date),
            end: self.end.or_own(object, "end", Field::date),
            depends_on: (self.depends_on)
                .or_own(object, "depends_on", |field| edges::read(field, project).map(Rc::new)),
            cross_cycle: self.cross_cycle.or_own(object, "cross_cycle", |field| {
                field.choice(CrossCycle::VARIANTS)?.parse().ok()
            }),
            priority: self.priority.or_own(object, "priority", |field| field.number(1..=100)),
            retry: self.retry.or_own(object, "retry", read_retry),
            timeout_secs: (self.timeout_secs)
                .or_own(object, "timeout", |field| field.duration_secs(1..=MAX_TIMEOUT_SECS)),
            deadline: self.deadline.or_own(object, "deadline", Field::time_of_day),
            idempotent: self.idempotent.or_own(object, "idempotent", Field::boolean),
            derive_edges: self.derive_edges.or_own(object, "derive_edges", Field::boolean),
            params: self.params.with_those_of(object),
            checks: self.checks.or_own(object, "checks", |field| Some(field.clone())),
        };
        if let (Some(start), Some(end)) = (settings.start.get(), settings.end.get())
            && end < start
            && let Some(own) = object.get("end").or_else(|| object.get("start"))
        {
            own.report(format_args!("`end` ({end}) is before `start` ({start}): correct one"));
        }
        settings
    }
}

fn read_source(field: &Field, project: &ProjectName) -> Option<SourceName> {
    let text = field.short_text()?;
    let name = match text.split_once('/') {
        None => text.as_ref(),
        Some((tenant, name)) if tenant == project.tenant() => name,
        Some(_) => {
            return field.refuse("a project uses its own tenant's sources: name one without `/`");
        }
    };
    field.check(format!("{}/{name}", project.tenant()).parse())
}

fn read_retry(field: &Field) -> Option<Retry> {
    let default = Retry::default();
    if !field.value.is_object() {
        return Some(Retry { times: field.number(0..=MAX_RETRIES)?, ..default });
    }
    let object = field.object(&RETRY_KEYS)?;
    let times = object.require("times", "3").and_then(|times| times.number(0..=MAX_RETRIES));
    let interval = object.get("interval").map_or(Some(default.interval_secs), |interval| {
        interval.duration_secs(0..=Retry::MAX_INTERVAL_SECS)
    });
    let backoff = object.get("backoff").map_or(Some(default.backoff), |b| b.number(1.0..=100.0));
    Some(Retry { times: times?, interval_secs: interval?, backoff: backoff? })
}
