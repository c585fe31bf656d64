//! Why a parameter's value is refused.

use rota_message::Message;

use super::{MAX_OFFSET_YEARS, MAX_PARAM_BYTES};
use crate::messages::{display_as_message, params as messages};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ParamError {
    TooLong,
    Unclosed(&'static str, char),
    Reference(String),
    /// It is in a form that only another scheduler takes.
    Foreign {
        written: String,
        instead: Message,
    },
    BareDate,
    Date {
        written: String,
        error: DateError,
    },
}

impl From<&ParamError> for Message {
    fn from(error: &ParamError) -> Self {
        match error {
            ParamError::TooLong => messages::param_value_too_long(MAX_PARAM_BYTES >> 10),
            ParamError::Unclosed(open, close) => messages::param_bracket_unclosed(open, *close),
            ParamError::Reference(name) => messages::param_refers_to_param(name),
            ParamError::Foreign { written, instead } => {
                messages::param_form_unsupported(written, instead)
            }
            ParamError::BareDate => messages::param_date_without_brackets(),
            ParamError::Date { written, error } => {
                messages::param_date_expression_invalid(written, &error.into())
            }
        }
    }
}

display_as_message!(ParamError);

impl std::error::Error for ParamError {}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DateError {
    Format(String),
    MonthOrMinute,
    Clock,
    TimeOfBusinessDate,
    Offset,
    LeadingZero,
    OffsetWithoutDay,
    FarOffset,
    Function,
    FirstWeekday,
    Timestamp,
}

impl From<&DateError> for Message {
    fn from(error: &DateError) -> Self {
        match error {
            DateError::Format(text) => messages::param_date_format_unknown(text),
            DateError::MonthOrMinute => messages::param_date_month_or_minute(),
            DateError::Clock => messages::param_date_clock_ambiguous(),
            DateError::TimeOfBusinessDate => messages::param_date_time_of_business_date(),
            DateError::Offset => messages::param_date_offset_not_understood(),
            DateError::LeadingZero => messages::param_date_leading_zero(),
            DateError::OffsetWithoutDay => messages::param_date_offset_without_day(),
            DateError::FarOffset => messages::param_date_offset_too_far(MAX_OFFSET_YEARS),
            DateError::Function => messages::param_date_function_unknown(),
            DateError::FirstWeekday => messages::param_date_first_weekday(),
            DateError::Timestamp => messages::param_date_timestamp(),
        }
    }
}

display_as_message!(DateError);

impl std::error::Error for DateError {}
