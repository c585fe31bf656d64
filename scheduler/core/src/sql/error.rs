//! Why a script or a parameter is refused.

use super::{MAX_OFFSET_YEARS, MAX_PARAM_BYTES, MAX_SCRIPT_BYTES};
use super::{MAX_STATEMENT_CHARS, MAX_STATEMENTS};
use crate::Lookalike;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}{}: {fault}", self.column_if_needed())]
pub struct ScriptError {
    /// From 1, in the script as written.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// In bytes, in the script as written.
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

    /// A line is enough for what can be seen.
    fn column_if_needed(&self) -> String {
        match self.fault {
            ScriptFault::Lookalike(_) => format!(", column {}", self.column),
            _ => String::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ScriptFault {
    #[error("the SQL has no statement, only comments or nothing at all: write one")]
    Empty,
    #[error(
        "the SQL is over {} MiB, with its parameters filled in: divide it among several tasks",
        MAX_SCRIPT_BYTES >> 20
    )]
    TooLarge,
    #[error("this statement is over {MAX_STATEMENT_CHARS} characters: divide it")]
    LongStatement,
    #[error("a script has at most {MAX_STATEMENTS} statements: divide it among several tasks")]
    TooManyStatements,
    #[error("the SQL holds a NUL character: remove it, and save the text as UTF-8")]
    Nul,
    #[error(
        "this string is never closed: end it with `'`, and write a quote inside it as `''` \
         (a backslash does not escape)"
    )]
    OpenString,
    #[error(
        "this string is never closed: end it with its quote, and write a quote inside it as \
         `\\'` and a backslash as `\\\\`"
    )]
    OpenHiveString,
    #[error("this quoted name is never closed: add its closing quote")]
    OpenName,
    #[error("this dollar-quoted string is never closed: repeat its opening `$$` or `$tag$`")]
    OpenDollarString,
    #[error("this comment is never closed: end it with `*/`")]
    OpenComment,
    #[error("this BEGIN has no END: add one, and end each statement before it with `;`")]
    OpenBlock,
    #[error("this transaction is never ended, so its writes would be lost: add COMMIT")]
    OpenTransaction,
    #[error("this SAVEPOINT is outside a transaction: put it between BEGIN and COMMIT")]
    LoneSavepoint,
    #[error(
        "`${{` must be followed by a parameter's name and `}}`: declare the value under `params`, \
         and write `${{name}}`; `$${{` is only for the text `${{`, which nothing then fills in"
    )]
    BadReference,
    #[error(
        "there is no parameter `{0}`: declare it under `params`; `$${{` is only for the text \
         `${{`, which nothing then fills in"
    )]
    UnknownParam(String),
    #[error(
        "`{0}` is not filled in where it stands: declare it under `params`, as in \
         `day: \"{0}\"`, and write `${{day}}` here"
    )]
    InlineDate(String),
    #[error(
        "`{written}` would be sent as it stands: write `${{{name}}}`, or rename the parameter if \
         this is meant as text"
    )]
    BareName { written: String, name: String },
    #[error(
        "`${name}` would be sent as it stands, and a value cannot use another parameter: write \
         `{value}` in its place, or move `${{{name}}}` into the SQL"
    )]
    NestedParam { name: String, value: String },
    #[error(
        "the `$` before `{{{name}}}` belongs to the quote `{quote}`, so nothing is filled in: \
         write `{quote}${{{name}}}`, or `'{{{name}}}'` for the text"
    )]
    SharedDollar { quote: String, name: String },
    #[error(
        "nothing gives `${{{written}}}` a value: declare `{name}` under `params`, and write \
         `${{{name}}}`"
    )]
    UnsetVariable { written: String, name: String },
    #[error("`{0}` is used before it is set: move its SET above this line")]
    VariableSetLater(String),
    #[error(
        "`{0}` is set more than once: give each value a name of its own, as in \
         `set hivevar:{0}_2=..` and `${{hivevar:{0}_2}}`"
    )]
    VariableSetTwice(String),
    #[error("`$${{{0}}}` would be sent as text, and never filled in: write `${{{0}}}` in the SQL")]
    EscapedVariable(String),
    #[error(
        "`${{{0}}}` is not filled in, since a script sees no machine's settings: declare \
         `{name}` under `params`, and write `${{{name}}}`",
        name = .0.split_once(':').map_or("", |(_, name)| name)
    )]
    Environment(String),
    #[error("{}{}", .0.refusal(), if .0.is_invisible() { "" } else { ", or quote the text or name that it is part of" })]
    Lookalike(Lookalike),
    #[error("in the value of `{0}`, {1}")]
    InValue(String, Box<ScriptFault>),
    #[error(transparent)]
    StoredValue(ParamError),
    #[error(
        "`{{{{ {0} }}}}` is Airflow's, and would be sent as it stands: write `${{bizdate}}`, \
         `${{bizdate_iso}}`, or a name declared under `params`"
    )]
    AirflowTemplate(String),
    #[error("`{0}` changes with the slot, so it cannot be used here: use a plain parameter")]
    NotPlain(String),
    #[error("this is over {0} bytes with its parameters filled in: shorten them")]
    LongExpansion(usize),
    #[error(
        "the value of `{0}` changes where statements end: take `;`, comment marks and unpaired \
         quotes out of it (inside a string, write a quote as `''`)"
    )]
    ParamMovesSplit(String),
}

impl ScriptFault {
    /// Whether it is about a placeholder or a character, and not about how the script is split.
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

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParamError {
    #[error("a value has at most {} KiB: move it into the SQL", MAX_PARAM_BYTES >> 10)]
    TooLong,
    #[error("`{0}` is never closed: end it with `{1}`")]
    Unclosed(&'static str, char),
    #[error(
        "`${{{0}}}` is neither a date expression nor a built-in parameter, and a value cannot use \
         another parameter: write the two side by side in the SQL; `$${{` is only for the text \
         `${{`, which nothing then fills in"
    )]
    Reference(String),
    #[error("`{written}` is not supported: {instead}")]
    Foreign { written: String, instead: &'static str },
    #[error(
        "this reads as a date expression without its brackets: write `$[..]` to count from the \
         slot, as in `$[yyyyMMdd-1]`, or `${{..}}` to count from the business date; to pass a \
         format as text, include its SQL quotes"
    )]
    BareDate,
    #[error("in `{written}`, {error}")]
    Date { written: String, error: DateError },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error(
        "{0:?} is not part of a date format: use yyyy, yy, MM, dd, hh24, mi and ss with \
         separators such as `-`, and put other text outside the brackets"
    )]
    Format(String),
    #[error("`mm` could be the month or minutes: write `MM` for the month and `mi` for minutes")]
    MonthOrMinute,
    #[error("`hh` could be either clock: write `hh24` or `hh12`")]
    Clock,
    #[error("a business date has no time of day: use `$[..]`, which counts from the slot")]
    TimeOfBusinessDate,
    #[error(
        "the offset is not understood: count days without a unit, as in `-1`, `-7*2`, `-1/24` \
         (an hour) or `-1/24/60` (a minute), and months with `add_months(yyyymmdd,-1)`"
    )]
    Offset,
    #[error(
        "a number with a leading zero could be an offset or text: drop the zero, or put the text \
         outside the brackets, as in `${{yyyy-mm}}-01`"
    )]
    LeadingZero,
    #[error(
        "the offset counts days, but the format has no day: write `$[add_months(yyyymm,-1)]` for \
         months, or `$[hh24-1/24]` for hours"
    )]
    OffsetWithoutDay,
    #[error("an offset reaches at most {MAX_OFFSET_YEARS} years: use a smaller one")]
    FarOffset,
    #[error(
        "this is no function that Rota has: use `add_months(format,N)`, `this_day(format)`, \
         `last_day(format)`, or with `(format,N)` one of month_first_day, month_last_day, \
         week_first_day, week_last_day, month_begin, month_end, week_begin, week_end and \
         year_week; or use a format and an offset in days, as in `$[yyyymmdd-1]`"
    )]
    Function,
    #[error("a week's first day is 1 (Monday) to 7 (Sunday): use one of those")]
    FirstWeekday,
    #[error(
        "a timestamp has no fixed length, which a value needs: declare `t: \"$[yyyy-MM-dd \
         HH:mm:ss]\"` with the same offset, and convert it in the SQL, as in \
         `unix_timestamp('${{t}}')` on Hive and Spark"
    )]
    Timestamp,
}
