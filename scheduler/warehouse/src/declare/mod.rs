//! What users declare, checked and resolved. These types are a stored format.

mod build;
mod day;
mod engine_words;
mod fragment;
mod fragment_error;
mod inputs;
pub(crate) mod messages;
mod model;
mod name;
mod parse;
mod refused;
mod set_apart;
mod stored;
mod table;
mod target;
mod upgrade;
mod value;

pub use build::{Build, Content, DEFAULT_LIFECYCLE, EDITION, History};
pub use day::{DayColumn, DayFormat, Days};
pub(crate) use day::{EARLIEST, LATEST};
pub use fragment::{Fragment, Reference};
pub(crate) use fragment::{Operation, Part};
pub use fragment_error::FragmentError;
pub use inputs::{Input, Wait};
pub use model::{AsOf, Field, Join, JoinKind, Model, Role};
pub(crate) use name::SHORTEST_LIMIT_BYTES;
pub use name::{INTERNAL_PREFIX, Name, NameError, TableName};
pub use parse::MAX_FRAGMENT_BYTES;
pub use table::{Deleted, Producer, Table, TableKind, Validity};
pub use target::{Column, FileFormat, Properties, Target};
pub use value::{Agg, Aggregate, Comparison, Incomparable, Operand, Value};
