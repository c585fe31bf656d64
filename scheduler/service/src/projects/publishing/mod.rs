//! Publishing definitions: a whole project or a single one, all or nothing.

mod changes;
mod edges;
mod engines;
mod environments;
mod notices;
mod publish;
mod reach;
mod refusals;
mod scripts;
mod tables;

pub(crate) use self::changes::Edit;
pub(crate) use self::notices::reads_itself;
pub(crate) use self::refusals::explain_refusal;
