//! Asks an engine what is wrong with a build's declarations, and names the table or the field.
//!
//! A plan asks before anything is published, and a run asks after one of its statements has failed.
//! The driver answers a statement that the engine rejects with [`Halt::Refused`].

mod messages;
mod models;
mod names;
mod state;
mod values;

use rota_message::Message;

use self::state::Probe;
pub use self::state::{Builds, Fault};
use crate::run::{Run, storage};
use crate::select::RowScope;
use crate::{Content, Driver, Halt, Job};

/// Finds the faults in a build's declarations. It reads no rows, and skips tables that do not exist
/// yet.
pub async fn check<'a>(
    job: Job<'a>,
    builds: &'a Builds<'a>,
    driver: &'a mut dyn Driver,
) -> Vec<Fault> {
    find(job, builds, false, driver).await
}

/// What has made a run's statement fail, if that is in the declarations or in one field's values.
pub async fn find_cause(job: Job<'_>, driver: &mut dyn Driver) -> Option<Message> {
    let fault = find(job, &Builds::new(), true, driver).await.into_iter().next()?;
    Some(fault.message)
}

async fn find<'a>(
    job: Job<'a>,
    builds: &'a Builds<'a>,
    reads_rows: bool,
    driver: &'a mut dyn Driver,
) -> Vec<Fault> {
    let mut run = Run::new(job, driver);
    let Ok(storage) = storage::open(&mut run).await else {
        return Vec::new();
    };
    let mut probe = Probe { run, job, storage, builds, reads_rows, faults: Vec::new() };
    probe.names();
    // What was found before the engine stopped answering still holds.
    drop(probe.build().await);
    probe.faults
}

impl Probe<'_> {
    async fn build(&mut self) -> Result<(), Halt> {
        match &self.job.build.content {
            Content::History(history) => {
                self.table(
                    None,
                    &history.source,
                    history.key.iter().chain(&history.tracked).collect(),
                )
                .await?;
            }
            Content::Model(model) => {
                let types =
                    self.model(model, &RowScope::day(self.job.bizdate)).await?.unwrap_or_default();
                for field in
                    model.fields.iter().filter(|_| !self.job.build.target.columns.is_empty())
                {
                    self.keeps(model, field, types.get(&field.name), model.has_row_updates());
                }
            }
            Content::Values { by, values } => {
                for value in values {
                    self.value(value, by, true).await?;
                }
            }
        }
        Ok(())
    }
}
