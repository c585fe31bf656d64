//! Functions for generated SQL, where SQLite's own would give a wrong value and no error.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use chrono::{NaiveDate, NaiveTime};
use rota_message::Message;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use super::exact::Number;
use super::messages;

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

type Operator = fn(Number, Number) -> Option<Number>;
type OfNumber = fn(Number) -> Number;
type OfText = fn(&str) -> String;

pub(super) fn register(sqlite: &Connection) -> Result<()> {
    let operators: [(&str, Operator); 5] = [
        ("rota_add", |left, right| Some(left.plus(right))),
        ("rota_subtract", |left, right| Some(left.minus(right))),
        ("rota_multiply", |left, right| Some(left.times(right))),
        ("rota_remainder", Number::remainder),
        ("rota_round", |value, places| Some(value.rounded(places.to_f64() as i32))),
    ];
    for (name, operator) in operators {
        sqlite.create_scalar_function(name, 2, FLAGS, move |call| {
            stored(
                number(call, 0)?
                    .zip(number(call, 1)?)
                    .and_then(|(left, right)| operator(left, right)),
            )
        })?;
    }
    let of_numbers: [(&str, OfNumber); 4] = [
        ("rota_number", |value| value),
        ("rota_abs", Number::abs),
        ("rota_round", |value| value.rounded(0)),
        ("rota_whole", Number::whole),
    ];
    for (name, function) in of_numbers {
        sqlite.create_scalar_function(name, 1, FLAGS, move |call| {
            stored(number(call, 0)?.map(function))
        })?;
    }
    // SQLite's `lower` and `upper` know only the letters of ASCII.
    let of_texts: [(&str, OfText); 2] =
        [("rota_lower", str::to_lowercase), ("rota_upper", str::to_uppercase)];
    for (name, function) in of_texts {
        sqlite.create_scalar_function(name, 1, FLAGS, move |call| {
            Ok(call.get::<Option<String>>(0)?.as_deref().map(function))
        })?;
    }
    sqlite.create_scalar_function("rota_glob", 2, FLAGS, |call| glob(call))?;
    sqlite.create_scalar_function("rota_date", 1, FLAGS, |call| {
        Ok(date(call)?.map(|(day, _)| day.to_string()))
    })?;
    sqlite.create_scalar_function("rota_timestamp", 1, FLAGS, |call| timestamp(call))?;
    sqlite.create_aggregate_function("rota_sum", 1, FLAGS, Sum)?;
    sqlite.create_aggregate_function("rota_min", 1, FLAGS, Extreme(Ordering::Less))?;
    sqlite.create_aggregate_function("rota_max", 1, FLAGS, Extreme(Ordering::Greater))?;
    sqlite.create_aggregate_function("rota_digest", -1, FLAGS, Digest)
}

thread_local! {
    /// SQLite passes on only the English of a function's error, so the whole message waits here.
    static LAST_FAILURE: Cell<Option<Message>> = const { Cell::new(None) };
}

fn failure(message: Message) -> Error {
    LAST_FAILURE.set(Some(message.clone()));
    Error::UserFunctionError(Box::new(message))
}

/// The message of the function that failed on this thread, if that is the error SQLite reported.
pub(super) fn take_failure(reported: &str) -> Option<Message> {
    LAST_FAILURE.take().filter(|message| message.to_string() == reported)
}

/// An error shows only the start of a value, which can be of any length.
fn excerpt(text: &str) -> String {
    text.chars().take(100).collect()
}

fn number(call: &Context<'_>, position: usize) -> Result<Option<Number>> {
    Number::read(call.get_raw(position)).map_err(failure)
}

fn stored(number: Option<Number>) -> Result<Value> {
    number.map_or(Ok(Value::Null), Number::stored).map_err(failure)
}

/// The pattern for GLOB that means what one for LIKE does, since SQLite's LIKE ignores case.
fn glob(call: &Context<'_>) -> Result<Option<String>> {
    let texts = call.get::<Option<String>>(0)?.zip(call.get::<Option<String>>(1)?);
    let Some((pattern, escape)) = texts else { return Ok(None) };
    let (mut glob, mut is_escaped) = (String::new(), false);
    for c in pattern.chars() {
        let escapes = !is_escaped && escape.starts_with(c);
        match c {
            _ if escapes => {}
            '%' if !is_escaped => glob.push('*'),
            '_' if !is_escaped => glob.push('?'),
            '*' | '?' | '[' => glob.extend(['[', c, ']']),
            _ => glob.push(c),
        }
        is_escaped = escapes;
    }
    match is_escaped || escape.chars().count() > 1 {
        true => Err(failure(messages::embedded_like_escape())),
        false => Ok(Some(glob)),
    }
}

/// SQLite's `datetime` drops parts of a second, and moves a time with an offset to UTC.
fn timestamp(call: &Context<'_>) -> Result<Option<String>> {
    let Some((day, rest)) = date(call)? else { return Ok(None) };
    let read = |format| Some(NaiveTime::parse_and_remainder(rest.get(1..)?, format).ok()?.0);
    match read("%H:%M:%S%.f")
        .or_else(|| read("%H:%M"))
        .or(rest.is_empty().then_some(NaiveTime::MIN))
    {
        Some(time) => Ok(Some(day.and_time(time).to_string())),
        None => Err(failure(messages::embedded_text_not_time(day, &excerpt(&rest)))),
    }
}

/// The day, and the text after it. SQLite's own cast to a date gives the year.
fn date(call: &Context<'_>) -> Result<Option<(NaiveDate, String)>> {
    let text = match call.get_raw(0) {
        ValueRef::Null => return Ok(None),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => {
            return Err(failure(messages::embedded_number_not_date()));
        }
    };
    match NaiveDate::parse_and_remainder(text.trim(), "%Y-%m-%d") {
        Ok((day, rest)) if rest.is_empty() || rest.starts_with([' ', 'T']) => {
            Ok(Some((day, rest.to_owned())))
        }
        _ => Err(failure(messages::embedded_text_not_date(&excerpt(&text)))),
    }
}

struct Sum;

impl Aggregate<Option<Number>, Value> for Sum {
    fn init(&self, _: &mut Context<'_>) -> Result<Option<Number>> {
        Ok(None)
    }

    fn step(&self, call: &mut Context<'_>, total: &mut Option<Number>) -> Result<()> {
        if let Some(value) = number(call, 0)? {
            *total = Some(total.unwrap_or(Number::ZERO).plus(value));
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, total: Option<Option<Number>>) -> Result<Value> {
        stored(total.flatten())
    }
}

/// The least or the greatest value. It fails if numbers that are kept as text sort otherwise.
struct Extreme(Ordering);

#[derive(Default)]
struct Best {
    number: Option<Number>,
    text: Option<String>,
    /// The best of the texts by the number that each spells.
    spelled: Option<f64>,
    has_words: bool,
}

fn spelled(text: &str) -> Option<f64> {
    Number::parse(&text.replace(',', "")).map(Number::to_f64)
}

impl Aggregate<Best, Value> for Extreme {
    fn init(&self, _: &mut Context<'_>) -> Result<Best> {
        Ok(Best::default())
    }

    fn step(&self, call: &mut Context<'_>, best: &mut Best) -> Result<()> {
        if let ValueRef::Text(bytes) = call.get_raw(0) {
            let text = String::from_utf8_lossy(bytes);
            match spelled(&text) {
                Some(new) if best.spelled.is_none_or(|old| new.total_cmp(&old) == self.0) => {
                    best.spelled = Some(new);
                }
                new => best.has_words |= new.is_none(),
            }
            if best.text.as_deref().is_none_or(|old| (*text).cmp(old) == self.0) {
                best.text = Some(text.into_owned());
            }
        } else if let Some(new) = number(call, 0)?
            && best
                .number
                .is_none_or(|old| new.minus(old).to_f64().partial_cmp(&0.0) == Some(self.0))
        {
            best.number = Some(new);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, best: Option<Best>) -> Result<Value> {
        let best = best.unwrap_or_default();
        let Some(text) = best.text else { return stored(best.number) };
        match best.number.is_some() || (!best.has_words && best.spelled != spelled(&text)) {
            true => Err(failure(messages::embedded_numbers_as_text(&excerpt(&text)))),
            false => Ok(Value::Text(text)),
        }
    }
}

/// Tells whether any row has changed, in whatever order they come.
struct Digest;

impl Aggregate<i64, Option<i64>> for Digest {
    fn init(&self, _: &mut Context<'_>) -> Result<i64> {
        Ok(0)
    }

    fn step(&self, call: &mut Context<'_>, total: &mut i64) -> Result<()> {
        let mut hasher = fnv::FnvHasher::default();
        for position in 0..call.len() {
            match call.get_raw(position) {
                ValueRef::Null => 0u8.hash(&mut hasher),
                ValueRef::Integer(integer) => (1u8, integer).hash(&mut hasher),
                ValueRef::Real(real) => (2u8, real.to_bits()).hash(&mut hasher),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => (3u8, bytes).hash(&mut hasher),
            }
        }
        // A plain sum of FNV hashes would not see two rows swap their last values.
        let row = fastrand::Rng::with_seed(hasher.finish()).i64(..);
        *total = total.wrapping_add(row);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, total: Option<i64>) -> Result<Option<i64>> {
        Ok(total)
    }
}
