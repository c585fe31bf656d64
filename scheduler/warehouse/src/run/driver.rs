//! All that a run needs of the world.

use std::collections::BTreeMap;

use async_trait::async_trait;
use chrono::NaiveDate;
use rota_core::sql::StatementKind;
use rota_core::{DaySet, Key, Marks, Scheduler, TaskName};
use rota_message::Message;

use crate::{Answer, Standing, TableName};

#[async_trait]
pub trait Driver: Send {
    /// A driver that only shows the script gives no answer. A failure halts the run.
    async fn send(&mut self, statement: Statement) -> Result<Option<Answer>, Halt>;

    /// Ends the run's last turn, and waits for this one.
    async fn take(&mut self, turn: Turn) -> Result<(), Halt>;

    /// Returns once all are durable.
    async fn record(&mut self, records: Vec<Record>) -> Result<(), Halt>;

    /// For the task that is running, it has the days that the run is to write again.
    async fn standing(&mut self, task: &TaskName) -> Result<Standing, Halt>;

    /// It shows the script and sends none of it, so what is not built yet is no obstacle.
    fn is_preview(&self) -> bool {
        false
    }

    /// A line for the attempt's log.
    fn note(&mut self, line: Message);
}

#[derive(Debug, Clone, PartialEq)]
pub enum Halt {
    /// The driver knows why.
    Stopped,
    /// Going on would give wrong numbers or lose data. It says why, and the way out.
    Refused(Message),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub sql: String,
    pub kind: StatementKind,
    pub purpose: Purpose,
    /// What it is for, in words for someone who never saw its SQL.
    pub step: Message,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Learns what the script must say: a catalog's kind or a query's types. It reads no rows.
    Describe,
    /// Learns whether a table is there, and how it stands.
    Inspect,
    /// Part of the script.
    Run,
    /// Shows a step that depends on an answer which the driver did not give. Never to be sent.
    Template,
}

/// Keeps runs on one table out of each other's way.
#[derive(Debug, Clone, PartialEq)]
pub enum Turn {
    /// None of these tables changes its columns or loses old days meanwhile.
    Share { tables: Vec<TableName>, sole_writer_of: Option<TableName> },
    /// No other run reads or writes the table, or creates any.
    Alone(TableName),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Record {
    /// The table is new, so nothing built before is in it.
    Created,
    /// These days are about to be written. With a reason, they are other slots' days, and the
    /// attempt counts as a run of each.
    Writing {
        days: DaySet,
        why: Option<Message>,
    },
    /// The rows that are about to change have these days on each time dimension, by its number.
    Touched(BTreeMap<u8, DaySet>),
    /// The days before this one are about to be dropped.
    Expiring(NaiveDate),
    /// Sets or clears something for the task's later runs to know.
    Memo(String, Option<String>),
    /// The rows behind these built days have changed. Those that are `owed` are written unasked.
    Outdated {
        days: DaySet,
        owed: DaySet,
    },
    /// The run has looked at what these loaders wrote on these days.
    Read(BTreeMap<TaskName, DaySet>),
    Marks(Marks),
}

impl Record {
    /// For a live attempt.
    pub fn apply(self, scheduler: &mut Scheduler, key: Key) {
        match self {
            Self::Created => scheduler.table_replaced(key.task),
            Self::Writing { days, .. } => scheduler.writing(key, &days),
            Self::Touched(days) => scheduler.touching(key, days),
            Self::Expiring(first_kept) => scheduler.expiring(key.task, first_kept),
            Self::Memo(name, value) => scheduler.set_memo(key.task, name, value),
            Self::Outdated { days, owed } => scheduler.outdate_days(key.task, &days, &owed),
            Self::Read(loads) => scheduler.has_read(key, &loads),
            Self::Marks(marks) => scheduler.set_marks(key.task, marks),
        }
    }
}
