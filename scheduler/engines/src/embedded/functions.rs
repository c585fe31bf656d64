//! Functions for generated SQL, where SQLite's own would give a wrong value and no error.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use chrono::NaiveDate;
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use super::exact::Number;

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

type Operator = fn(Number, Number) -> Number;

pub(super) fn register(sqlite: &Connection) -> Result<()> {
    let operators: [(&str, Operator); 4] = [
        ("rota_add", Number::plus),
        ("rota_subtract", Number::minus),
        ("rota_multiply", Number::times),
        ("rota_round", |value, places| value.rounded(places.to_f64() as u32)),
    ];
    for (name, operator) in operators {
        sqlite.create_scalar_function(name, 2, FLAGS, move |call| {
            stored(
                number(call, 0)?.zip(number(call, 1)?).map(|(left, right)| operator(left, right)),
            )
        })?;
    }
    sqlite.create_scalar_function("rota_number", 1, FLAGS, |call| stored(number(call, 0)?))?;
    sqlite.create_scalar_function("rota_date", 1, FLAGS, |call| date(call))?;
    sqlite.create_aggregate_function("rota_sum", 1, FLAGS, Sum)?;
    sqlite.create_aggregate_function("rota_min", 1, FLAGS, Extreme(Ordering::Less))?;
    sqlite.create_aggregate_function("rota_max", 1, FLAGS, Extreme(Ordering::Greater))?;
    sqlite.create_aggregate_function("rota_digest", -1, FLAGS, Digest)
}

fn failure(message: String) -> Error {
    Error::UserFunctionError(message.into())
}

fn number(call: &Context<'_>, position: usize) -> Result<Option<Number>> {
    Number::read(call.get_raw(position)).map_err(failure)
}

fn stored(number: Option<Number>) -> Result<Value> {
    number.map_or(Ok(Value::Null), Number::stored).map_err(failure)
}

/// SQLite's own cast to a date gives the year.
fn date(call: &Context<'_>) -> Result<Option<String>> {
    let text = match call.get_raw(0) {
        ValueRef::Null => return Ok(None),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => {
            return Err(failure(
                "a number is not a date. For Unix time use date(x, 'unixepoch')".into(),
            ));
        }
    };
    match NaiveDate::parse_and_remainder(text.trim(), "%Y-%m-%d") {
        Ok((day, rest)) if rest.is_empty() || rest.starts_with([' ', 'T']) => {
            Ok(Some(day.to_string()))
        }
        _ => Err(failure(format!("the text '{text:.100}' is not a date such as 2027-01-04"))),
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
            true => Err(failure(format!(
                "numbers that are kept as text, such as '{text:.100}', sort as text. Cast them to a number"
            ))),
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
