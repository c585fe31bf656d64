//! Why a user's text is not accepted as an expression.

use rota_message::Message;

use super::messages;

/// Chains of operators nest, and dropping a deep tree would overflow the stack.
pub(super) const MAX_OPERATORS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", Message::from(self.clone()))]
pub enum FragmentError {
    Syntax(Message),
    TooLong,
    Subquery,
    Aggregate(String),
    Unrepeatable(String),
    MakesRows(String),
    DivisionInJson,
    /// What was written, and the SQL to write instead.
    WrittenOtherwise(Message, &'static str),
    Unquotable,
}

impl From<FragmentError> for Message {
    fn from(error: FragmentError) -> Self {
        match error {
            FragmentError::Syntax(cause) => messages::expression_syntax(&cause),
            FragmentError::TooLong => messages::expression_too_many_operators(MAX_OPERATORS),
            FragmentError::Subquery => messages::expression_has_subquery(),
            FragmentError::Aggregate(function) => messages::expression_aggregates_rows(&function),
            FragmentError::Unrepeatable(function) => messages::expression_unrepeatable(&function),
            FragmentError::MakesRows(function) => messages::expression_makes_rows(&function),
            FragmentError::DivisionInJson => messages::expression_divides_in_json(),
            FragmentError::WrittenOtherwise(written, instead) => {
                messages::expression_written_otherwise(&written, instead)
            }
            FragmentError::Unquotable => messages::expression_unquotable(),
        }
    }
}
