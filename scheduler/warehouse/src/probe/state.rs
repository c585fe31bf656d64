//! A probe's connection to its engine, and the faults that it has found so far.

use std::collections::BTreeMap;

use rota_core::TaskName;
use rota_message::Message;

use crate::run::storage::Storage;
use crate::run::{Run, types_of};
use crate::select::Select;
use crate::{Build, Halt, Job, Model, Name};

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    /// The model that has the fault, and the keys that lead to it there. `None` means the build
    /// itself.
    pub place: Option<(Name, Vec<String>)>,
    pub message: Message,
    /// A column that a table lacks.
    pub column: Option<Name>,
}

/// The builds of a project, for the types of a formula's operands.
pub type Builds<'a> = BTreeMap<&'a TaskName, &'a Build>;

pub(super) struct Probe<'a> {
    pub run: Run<'a>,
    pub job: Job<'a>,
    pub storage: Box<dyn Storage>,
    pub builds: &'a Builds<'a>,
    /// The probe also works each expression out on the rows of the business date.
    pub reads_rows: bool,
    pub faults: Vec<Fault>,
}

impl Probe<'_> {
    pub fn add(&mut self, place: Option<(&Model, Vec<String>)>, message: Message) {
        let place = place.map(|(model, keys)| (model.name.clone(), keys));
        let fault = Fault { place, message, column: None };
        self.faults.extend((!self.faults.contains(&fault)).then_some(fault));
    }

    /// The types of a query's columns, or the engine's error.
    pub async fn types(&mut self, select: Select) -> Result<Result<Vec<String>, Message>, Halt> {
        match types_of(&mut self.run, &mut *self.storage, select).await {
            Ok(types) => types.map(Ok).ok_or(Halt::Stopped),
            Err(Halt::Refused(error)) => Ok(Err(error)),
            Err(Halt::Stopped) => Err(Halt::Stopped),
        }
    }

    /// The engine's error in working a query out, if this probe reads rows.
    pub async fn failure(&mut self, select: Select) -> Result<Option<Message>, Halt> {
        if !self.reads_rows {
            return Ok(None);
        }
        match self.run.describe(select.sql(self.storage.sql())).await {
            Err(Halt::Refused(error)) => Ok(Some(error)),
            answer => answer.map(|_| None),
        }
    }
}
