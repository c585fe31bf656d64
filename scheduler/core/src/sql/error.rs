//! Why a script is refused.

use rota_message::Message;

use super::param_error::ParamError;
use super::{MAX_SCRIPT_BYTES, MAX_STATEMENT_CHARS, MAX_STATEMENTS};
use crate::Lookalike;
use crate::messages::{display_as_message, scripts as messages};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScriptError {
    /// Lines count from 1, in the script as written.
    pub line: usize,
    /// Columns count characters from 1.
    pub column: usize,
    /// The offset counts bytes, in the script as written.
    pub offset: usize,
    pub fault: ScriptFault,
}

/// A fault and its offset in bytes, in whichever text was being read.
pub(super) type Located = (usize, ScriptFault);

impl ScriptError {
    pub(super) fn new(script: &str, (offset, fault): Located) -> Self {
        let before = &script[..offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { line: before.matches('\n').count() + 1, column, offset, fault }
    }
}

impl From<&ScriptError> for Message {
    fn from(error: &ScriptError) -> Self {
        let fault = Self::from(&error.fault);
        match error.fault {
            // Only a character that is hard to see needs its column.
            ScriptFault::Lookalike(_) => {
                messages::script_fault_at_column(error.line, error.column, &fault)
            }
            _ => messages::script_fault_at_line(error.line, &fault),
        }
    }
}

display_as_message!(ScriptError);

impl std::error::Error for ScriptError {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ScriptFault {
    Empty,
    TooLarge,
    LongStatement,
    TooManyStatements,
    Nul,
    OpenString,
    OpenHiveString,
    OpenName,
    OpenDollarString,
    OpenComment,
    OpenBlock,
    OpenTransaction,
    LoneSavepoint,
    BadReference,
    UnknownParam(String),
    InlineDate(String),
    BareName { written: String, name: String },
    NestedParam { name: String, value: String },
    SharedDollar { quote: String, name: String },
    UnsetVariable { written: String, name: String },
    VariableSetLater(String),
    VariableSetTwice(String),
    EscapedVariable(String),
    Environment(String),
    Lookalike(Lookalike),
    InValue(String, Box<ScriptFault>),
    StoredValue(ParamError),
    AirflowTemplate(String),
    NotPlain(String),
    LongExpansion(usize),
    ParamMovesSplit(String),
}

impl ScriptFault {
    /// Returns whether it is about a placeholder or a character, and not about how the script is
    /// split.
    pub(super) fn is_in_text(&self) -> bool {
        matches!(
            self,
            Self::InlineDate(_)
                | Self::AirflowTemplate(_)
                | Self::BareName { .. }
                | Self::NestedParam { .. }
                | Self::SharedDollar { .. }
                | Self::EscapedVariable(_)
                | Self::Environment(_)
                | Self::Lookalike(_)
                | Self::InValue(..)
        )
    }
}

impl From<&ScriptFault> for Message {
    fn from(fault: &ScriptFault) -> Self {
        match fault {
            ScriptFault::Empty => messages::script_without_statement(),
            ScriptFault::TooLarge => messages::script_over_size_limit(MAX_SCRIPT_BYTES >> 20),
            ScriptFault::LongStatement => messages::script_statement_too_long(MAX_STATEMENT_CHARS),
            ScriptFault::TooManyStatements => messages::script_too_many_statements(MAX_STATEMENTS),
            ScriptFault::Nul => messages::script_nul_character(),
            ScriptFault::OpenString => messages::script_unclosed_string(),
            ScriptFault::OpenHiveString => messages::script_unclosed_hive_string(),
            ScriptFault::OpenName => messages::script_unclosed_name(),
            ScriptFault::OpenDollarString => messages::script_unclosed_dollar_string(),
            ScriptFault::OpenComment => messages::script_unclosed_comment(),
            ScriptFault::OpenBlock => messages::script_begin_without_end(),
            ScriptFault::OpenTransaction => messages::script_transaction_not_ended(),
            ScriptFault::LoneSavepoint => messages::script_savepoint_outside_transaction(),
            ScriptFault::BadReference => messages::script_incomplete_placeholder(),
            ScriptFault::UnknownParam(name) => messages::script_unknown_param(name),
            ScriptFault::InlineDate(date) => messages::script_inline_date(date),
            ScriptFault::BareName { written, name } => {
                messages::script_param_without_braces(written, name)
            }
            ScriptFault::NestedParam { name, value } => messages::script_nested_param(name, value),
            ScriptFault::SharedDollar { quote, name } => {
                messages::script_dollar_belongs_to_quote(quote, name)
            }
            ScriptFault::UnsetVariable { written, name } => {
                messages::script_variable_unset(written, name)
            }
            ScriptFault::VariableSetLater(name) => messages::script_variable_set_later(name),
            ScriptFault::VariableSetTwice(name) => messages::script_variable_set_twice(name),
            ScriptFault::EscapedVariable(name) => messages::script_variable_escaped(name),
            ScriptFault::Environment(written) => {
                let name = written.split_once(':').map_or("", |(_, name)| name);
                messages::script_environment_variable(written, name)
            }
            ScriptFault::Lookalike(found) if found.is_invisible() => found.refusal(),
            ScriptFault::Lookalike(found) => messages::script_lookalike_unquoted(&found.refusal()),
            ScriptFault::InValue(name, fault) => {
                messages::script_fault_in_value(name, &fault.as_ref().into())
            }
            ScriptFault::StoredValue(error) => error.into(),
            ScriptFault::AirflowTemplate(name) => messages::script_airflow_template(name),
            ScriptFault::NotPlain(name) => messages::script_param_not_plain(name),
            ScriptFault::LongExpansion(most_bytes) => {
                messages::script_expansion_too_long(*most_bytes)
            }
            ScriptFault::ParamMovesSplit(name) => messages::script_param_moves_statement_end(name),
        }
    }
}

display_as_message!(ScriptFault);

impl std::error::Error for ScriptFault {}
