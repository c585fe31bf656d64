//! The turn that a run takes on its own table, and on the generated tables that it reads.

use super::storage::Storage;
use super::{Run, Turn};
use crate::TableName;

pub(super) fn shared_turn(run: &Run<'_>, storage: &dyn Storage) -> Turn {
    turn(run, storage.takes_one_writer())
}

pub(super) fn turn(run: &Run<'_>, is_sole: bool) -> Turn {
    let target = &run.job.build.target.name;
    let read = run.job.build.inputs().into_iter().filter(|input| input.producer.is_generated);
    let tables: Vec<TableName> = read.map(|input| input.table).chain([target.clone()]).collect();
    Turn::Share { tables, sole_writer_of: is_sole.then(|| target.clone()) }
}
