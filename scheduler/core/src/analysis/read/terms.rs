//! The expressions whose value follows from the slot alone.

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Interval,
    UnaryOperator, Value,
};

use super::names::parts_of;
use super::reader::Reader;
use crate::Unit;
use crate::analysis::value::{Function, Term};

pub(super) const MAX_DEPTH: usize = 12;
pub(super) const SECS_A_DAY: i64 = 24 * 3600;

impl Reader<'_> {
    pub(super) fn term(&self, expr: &Expr) -> Option<Term> {
        self.term_within(expr, MAX_DEPTH)
    }

    fn term_within(&self, expr: &Expr, depth: usize) -> Option<Term> {
        let depth = depth.checked_sub(1)?;
        let term = |expr: &Expr| self.term_within(expr, depth);
        let literal = |text: &str| Term::Text(self.dates.parts(text));
        match expr {
            Expr::Value(value) => text_of(&value.value).map(literal),
            Expr::TypedString(typed) => text_of(&typed.value.value).map(literal),
            // Without a server, Hive's strings in double quotes are read as names.
            Expr::Identifier(name) if name.quote_style == Some('"') => {
                Some(literal(&name.value)).filter(Term::is_dated)
            }
            Expr::Nested(inner) => term(inner),
            Expr::Cast { expr, data_type, .. } => match data_type {
                DataType::Date => Some(term(expr)?.then(Function::StartOfDay)),
                DataType::Text | DataType::String(None) | DataType::Varchar(None) => term(expr),
                DataType::Int(_) | DataType::Integer(_) | DataType::BigInt(_) => term(expr),
                DataType::Timestamp(..) => term(expr),
                _ => None,
            },
            Expr::Substring {
                expr,
                substring_from: Some(from),
                substring_for: Some(count),
                ..
            } => {
                let count = integer(count, depth).filter(|_| integer(from, depth) == Some(1))?;
                Some(term(expr)?.then(Function::FirstChars(count.try_into().ok()?)))
            }
            Expr::BinaryOp { left, op, right } => {
                let sign = match op {
                    BinaryOperator::Plus => 1,
                    BinaryOperator::Minus => -1,
                    _ => return None,
                };
                let step = match (&**left, &**right) {
                    (_, Expr::Interval(interval)) => read_interval(interval, sign)?,
                    // Adding to a date that is spelt as a number does not count days, so its value
                    // is not followed.
                    (Expr::Value(_), _) => return None,
                    (Expr::Cast { data_type, .. }, _) if *data_type != DataType::Date => {
                        return None;
                    }
                    _ => {
                        let is_unix = call(left).is_some_and(|(name, _)| name == "unix_timestamp");
                        add(integer(right, depth)? * sign, if is_unix { "second" } else { "day" })?
                    }
                };
                Some(term(left)?.then(step))
            }
            _ => {
                let (name, arguments) = call(expr)?;
                date_function(&name, &arguments, &term)
            }
        }
    }
}

fn date_function(
    name: &str,
    arguments: &[&Expr],
    term: &dyn Fn(&Expr) -> Option<Term>,
) -> Option<Term> {
    let number = |expr| integer(expr, MAX_DEPTH);
    let (date, function) = match (name, arguments) {
        ("date_add" | "dateadd", &[date, days]) => (date, add(number(days)?, "day")?),
        ("date_sub", &[date, days]) => (date, add(-number(days)?, "day")?),
        ("date_add", &[unit, count, date]) => (date, add(number(count)?, string(unit)?)?),
        ("add_months", &[date, months]) => (date, add(number(months)?, "month")?),
        ("trunc", &[date, unit]) | ("date_trunc", &[unit, date]) => (date, start(string(unit)?)?),
        ("last_day" | "last_day_of_month", &[date]) => (date, Function::EndOfMonth),
        ("to_date" | "from_iso8601_date", &[date, ..]) => (date, Function::StartOfDay),
        ("date_parse" | "parse_datetime" | "to_timestamp" | "unix_timestamp", &[date, ..]) => {
            (date, Function::AddSecs(0))
        }
        ("date_format" | "format_datetime" | "to_char" | "from_unixtime", &[date, format]) => {
            (date, read_format(string(format)?)?)
        }
        ("replace" | "regexp_replace", &[date, old, new])
            if string(new)?.is_empty() && matches!(string(old)?, "-" | "/") =>
        {
            (date, Function::Remove(string(old)?.to_owned()))
        }
        ("date", &[date, ref modifiers @ ..]) => {
            return Some(modified(term(date)?, modifiers)?.then(Function::StartOfDay));
        }
        ("strftime", &[format, date, ref modifiers @ ..]) => {
            return Some(modified(term(date)?, modifiers)?.then(read_format(string(format)?)?));
        }
        _ => return None,
    };
    Some(term(date)?.then(function))
}

/// Applies SQLite's modifiers, such as `'-6 days'` and `'start of month'`.
fn modified(date: Term, modifiers: &[&Expr]) -> Option<Term> {
    if modifiers.len() > MAX_DEPTH {
        return None;
    }
    modifiers.iter().try_fold(date, |date, modifier| {
        let text = string(modifier)?;
        let function = match text.strip_prefix("start of ") {
            Some(unit) => start(unit)?,
            None => read_amount(text, None, 1)?,
        };
        Some(date.then(function))
    })
}

fn read_interval(interval: &Interval, sign: i64) -> Option<Function> {
    let Expr::Value(value) = &*interval.value else { return None };
    let unit = interval.leading_field.as_ref().map(ToString::to_string);
    read_amount(text_of(&value.value)?, unit.as_deref(), sign)
}

/// Reads `6 days`, or `6` if the unit is given.
fn read_amount(text: &str, unit: Option<&str>, sign: i64) -> Option<Function> {
    let (count, unit) = unit.map(|unit| (text, unit)).or_else(|| text.trim().split_once(' '))?;
    add(i64::from(count.trim().parse::<i32>().ok()?) * sign, unit.trim())
}

fn add(count: i64, unit: &str) -> Option<Function> {
    Some(match unit.to_lowercase().trim_end_matches('s') {
        "second" => Function::AddSecs(count),
        "minute" => Function::AddSecs(count * 60),
        "hour" => Function::AddSecs(count * 3600),
        "day" => Function::AddSecs(count * SECS_A_DAY),
        "week" => Function::AddSecs(count * 7 * SECS_A_DAY),
        "month" => Function::AddMonths(count),
        "year" => Function::AddMonths(count * 12),
        _ => return None,
    })
}

fn start(unit: &str) -> Option<Function> {
    Some(match unit.to_lowercase().as_str() {
        "day" | "dd" => Function::StartOfDay,
        "week" => Function::StartOf(Unit::Week),
        "month" | "mon" | "mm" => Function::StartOf(Unit::Month),
        "quarter" | "q" => Function::StartOf(Unit::Quarter),
        "year" | "yyyy" | "yy" => Function::StartOf(Unit::Year),
        _ => return None,
    })
}

/// Reads Java's, PostgreSQL's and C's spellings of a year, a month, a day and an hour.
fn read_format(written: &str) -> Option<Function> {
    const FIELDS: [(&str, &str); 7] = [
        ("yyyy", "%Y"),
        ("YYYY", "%Y"),
        ("MM", "%m"),
        ("dd", "%d"),
        ("DD", "%d"),
        ("HH24", "%H"),
        ("HH", "%H"),
    ];
    let format = FIELDS.iter().fold(written.to_owned(), |text, (old, new)| text.replace(old, new));
    let rest = FIELDS.iter().fold(format.clone(), |text, (_, field)| text.replace(field, ""));
    rest.chars()
        .all(|c| c.is_ascii_digit() || "-/ :".contains(c))
        .then_some(Function::Format(format))
}

pub(super) fn call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Function(function) = expr else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    let arguments = list.args.iter().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    Some((parts_of(&function.name).join("."), arguments.collect::<Option<_>>()?))
}

fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::Number(text, _) | Value::SingleQuotedString(text) => Some(text),
        Value::DoubleQuotedString(text) => Some(text),
        Value::DollarQuotedString(quoted) => Some(&quoted.value),
        _ => None,
    }
}

pub(super) fn string(expr: &Expr) -> Option<&str> {
    if let Expr::Value(value) = expr { text_of(&value.value) } else { None }
}

/// Reads only a number that is small enough that no unit can make it overflow.
pub(super) fn integer(expr: &Expr, depth: usize) -> Option<i64> {
    let inner = |expr| integer(expr, depth.checked_sub(1)?);
    let value = match expr {
        Expr::Value(value) => text_of(&value.value)?.parse().ok()?,
        Expr::Nested(expr) => inner(expr)?,
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => -inner(expr)?,
        Expr::BinaryOp { left, op: BinaryOperator::Plus, right } => inner(left)? + inner(right)?,
        Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => inner(left)? - inner(right)?,
        Expr::BinaryOp { left, op: BinaryOperator::Multiply, right } => {
            inner(left)? * inner(right)?
        }
        _ => return None,
    };
    i32::try_from(value).ok().map(i64::from)
}
