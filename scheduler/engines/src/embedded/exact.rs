//! Decimal arithmetic on SQLite's numbers, which are integers and doubles.
//!
//! SQLite stores 0.10 as the nearest double. A double that a decimal of up to 15 digits turns into
//! is taken for that decimal, and a result goes back as the double nearest to it.

use rota_message::Message;
use rusqlite::types::{Value, ValueRef};

use super::messages;

const MAX_DIGITS: u32 = 15;
/// With more places than this a number is a measurement or a share, and may be approximate.
const MONEY_PLACES: u32 = 4;
/// The limit holds on either side of the point. No decimal has more places, and its powers of ten
/// fit an `i128`.
const MAX_ROUNDED_PLACES: i32 = 22;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Number {
    Decimal { digits: i128, places: u32 },
    Float(f64),
}

impl Number {
    pub const ZERO: Self = Self::Decimal { digits: 0, places: 0 };

    /// Returns `None` for NULL. Text that is no number is refused, though SQLite itself would
    /// take any text for the number that it begins with.
    pub fn read(value: ValueRef<'_>) -> Result<Option<Self>, Message> {
        let text = match value {
            ValueRef::Null => return Ok(None),
            ValueRef::Integer(integer) => return Ok(Some(integer.into())),
            ValueRef::Real(real) => return Ok(Some(real.into())),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes),
        };
        Self::parse(&text).map(Some).ok_or_else(|| {
            messages::embedded_text_not_number(&text[..text.floor_char_boundary(100)])
        })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let real = || text.trim().parse::<f64>().ok().filter(|real| real.is_finite());
        text.trim().parse::<i64>().ok().map(Self::from).or_else(|| real().map(Self::from))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Decimal { digits, places } if digits.unsigned_abs() < 1 << 53 && places < 23 => {
                digits as f64 / 10f64.powi(places as i32)
            }
            Self::Decimal { digits, places } => {
                format!("{digits}e-{places}").parse().unwrap_or(f64::NAN)
            }
            Self::Float(real) => real,
        }
    }

    fn scaled(self, wanted: u32) -> Option<i128> {
        let Self::Decimal { digits, places } = self else { return None };
        digits.checked_mul(10i128.checked_pow(wanted.checked_sub(places)?)?)
    }

    fn places(self) -> u32 {
        if let Self::Decimal { places, .. } = self { places } else { 0 }
    }

    pub fn plus(self, other: Self) -> Self {
        let places = self.places().max(other.places());
        let digits = self.scaled(places).zip(other.scaled(places));
        match digits.and_then(|(left, right)| left.checked_add(right)) {
            Some(digits) => Self::Decimal { digits, places },
            None => Self::Float(self.to_f64() + other.to_f64()),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times((-1).into()))
    }

    pub fn times(self, other: Self) -> Self {
        let digits = self.scaled(self.places()).zip(other.scaled(other.places()));
        match digits.and_then(|(left, right)| left.checked_mul(right)) {
            Some(digits) => Self::Decimal { digits, places: self.places() + other.places() },
            None => Self::Float(self.to_f64() * other.to_f64()),
        }
    }

    /// The result has this number's sign, and is `None` for a zero divisor.
    pub fn remainder(self, divisor: Self) -> Option<Self> {
        let (dividend, divisor) = (self.shortened(), divisor.shortened());
        let places = dividend.places().max(divisor.places());
        match dividend.scaled(places).zip(divisor.scaled(places)) {
            _ if divisor.to_f64() == 0.0 => None,
            Some((left, right)) => Some(Self::Decimal { digits: left % right, places }),
            None => Some(Self::Float(dividend.to_f64() % divisor.to_f64())),
        }
    }

    pub fn abs(self) -> Self {
        if self.to_f64() < 0.0 { Self::ZERO.minus(self) } else { self }
    }

    /// A quotient is cut to 15 digits, so that 2.01 / 2 is 1.005 and 0.3 / 0.1 is 3.
    fn shortened(self) -> Self {
        let Self::Float(real) = self else { return self };
        format!("{real:.14e}").parse().map_or(self, |real: f64| real.into())
    }

    /// Drops the fraction.
    pub fn whole(self) -> Self {
        match self.shortened() {
            Self::Decimal { digits, places } => {
                Self::Decimal { digits: digits / 10i128.pow(places), places: 0 }
            }
            Self::Float(real) => Self::Decimal { digits: real as i128, places: 0 },
        }
    }

    /// Halves go away from zero. With -1 for the places it rounds to tens.
    pub fn rounded(self, wanted: i32) -> Self {
        let wanted = wanted.clamp(-MAX_ROUNDED_PLACES, MAX_ROUNDED_PLACES);
        match self.shortened() {
            Self::Decimal { digits, places } if places as i32 > wanted => {
                let unit = 10i128.pow(wanted.abs_diff(places as i32));
                let units = (digits + digits.signum() * unit / 2) / unit;
                Self::Decimal {
                    digits: units * 10i128.pow(wanted.min(0).unsigned_abs()),
                    places: wanted.max(0).unsigned_abs(),
                }
            }
            Self::Float(real) if real.abs() < 1.0 || wanted < 0 => {
                let unit = 10f64.powi(wanted);
                Self::Float((real * unit).round() / unit)
            }
            other => other,
        }
    }

    /// Fails where SQLite would give an integer or a sum of money approximately.
    pub fn stored(self) -> Result<Value, Message> {
        let Self::Decimal { mut digits, mut places } = self else {
            let real = Some(self.to_f64()).filter(|real| real.is_finite());
            return real.map(Value::Real).ok_or_else(messages::embedded_number_overflow);
        };
        while places > 0 && digits % 10 == 0 {
            (digits, places) = (digits / 10, places - 1);
        }
        match places {
            0 => i64::try_from(digits)
                .map(Value::Integer)
                .map_err(|_| messages::embedded_integer_overflow()),
            ..=MONEY_PLACES if digits.unsigned_abs() >= 10u128.pow(MAX_DIGITS) => {
                Err(messages::embedded_decimal_overflow(MAX_DIGITS))
            }
            _ => Ok(Value::Real(self.to_f64())),
        }
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self::Decimal { digits: integer.into(), places: 0 }
    }
}

impl From<f64> for Number {
    fn from(real: f64) -> Self {
        let as_decimal = |places: u32| {
            let unit = 10f64.powi(places as i32);
            let digits = (real * unit).round();
            (digits.abs() < 10f64.powi(MAX_DIGITS as i32) && digits / unit == real)
                .then_some(Self::Decimal { digits: digits as i128, places })
        };
        (0..=MAX_DIGITS).find_map(as_decimal).unwrap_or(Self::Float(real))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn money_keeps_its_digits() {
        assert_eq!(number("0.1").plus(number("0.2")).stored(), Ok(Value::Real(0.3)));
        assert_eq!(number("1000000.1").minus(number("1000000")).stored(), Ok(Value::Real(0.1)));
        assert_eq!(number("35").times(number("0.01")).stored(), Ok(Value::Real(0.35)));
        assert_eq!(number("0.3").minus(number("0.3")).stored(), Ok(Value::Integer(0)));
    }

    #[test]
    fn a_half_is_rounded_away_from_zero() {
        for (real, rounded) in
            [(2.01 / 2.0, 1.01), (-1.005, -1.01), (0.3 / 3.0, 0.1), (2.0 / 300.0, 0.01)]
        {
            assert_eq!(Number::from(real).rounded(2).stored(), Ok(Value::Real(rounded)), "{real}");
        }
    }

    #[test]
    fn places_before_the_point_are_rounded_too() {
        for (text, places, rounded) in [
            ("1005", -1, 1010),
            ("-149.99", -2, -100),
            ("0.000000000000001", -400, 0),
            ("7", 400, 7),
        ] {
            assert_eq!(
                number(text).rounded(places).stored(),
                Ok(Value::Integer(rounded)),
                "{text}"
            );
        }
    }

    #[test]
    fn a_remainder_keeps_the_fraction_and_the_sign() {
        let remainder = |left, right| number(left).remainder(number(right)).map(Number::to_f64);
        assert_eq!(remainder("1.15", "0.05"), Some(0.0));
        assert_eq!(remainder("-2.68", "1"), Some(-0.68));
        assert_eq!(remainder("7", "-2"), Some(1.0));
        assert_eq!(remainder("7", "0"), None);
    }

    #[test]
    fn what_does_not_fit_is_an_error() {
        assert!(Number::from(i64::MAX).plus(1.into()).stored().is_err());
        assert!(Number::from(i64::MAX).times(2.into()).stored().is_err());
        assert!(number("99999999999999").plus(number("0.01")).stored().is_err());
        assert!(number("1e30").whole().stored().is_err());
        assert!(Number::read(ValueRef::Text(b"1,200")).is_err());
    }
}
