//! What users declare, checked and resolved. These types are a stored format.

mod build;
mod day;
mod engine_words;
mod fragment;
mod inputs;
mod model;
mod name;
mod parse;
mod refused;
mod set_apart;
mod stored;
mod table;
mod upgrade;
mod value;

pub use build::{
    Build, Column, Content, DEFAULT_LIFECYCLE, EDITION, FileFormat, History, Properties, Target,
};
pub use day::{DayColumn, DayFormat, Days};
pub(crate) use day::{EARLIEST, LATEST};
pub(crate) use fragment::Operation;
pub use fragment::{Fragment, Reference};
pub use inputs::{Input, Wait};
pub use model::{AsOf, Field, Join, JoinKind, Model, Role};
pub(crate) use name::SHORTEST_LIMIT_BYTES;
pub use name::{Name, NameError, OWN_PREFIX, TableName};
pub use parse::{FragmentError, MAX_FRAGMENT_BYTES};
pub use table::{Deleted, Producer, Table, TableKind, Validity};
pub use value::{Agg, Aggregate, Comparison, Incomparable, Operand, Value};
