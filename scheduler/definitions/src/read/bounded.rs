//! Numbers, durations and choices, within what the table allows for their key.

use std::time::Duration;

use super::field::Field;
use super::messages;
use super::time::parse_secs;
use crate::keys::Shape;

const SECS_A_DAY: u32 = 24 * 3600;

impl Field<'_> {
    /// Reading a key as a shape that it does not have is a mistake in Rota, whatever the input.
    fn declared<T>(&self, pick: fn(Shape) -> Option<T>) -> T {
        let found = self.shape.and_then(|shape| shape.find(pick));
        found.unwrap_or_else(|| panic!("the table gives {:?} another shape", self.path()))
    }

    pub fn number(&self) -> Option<u16> {
        self.number_up_to(u16::MAX)
    }

    /// This is for a key whose bound another key lowers.
    pub fn number_up_to(&self, limit: u16) -> Option<u16> {
        let (min, max) = self.declared(|shape| match shape {
            Shape::Number { min, max } => Some((min, max)),
            _ => None,
        });
        let max = max.min(limit);
        self.parse_as(
            || messages::wanted_number(min.into(), max.into()),
            |text| text.parse().ok().filter(|number| (min..=max).contains(number)),
        )
    }

    pub fn decimal(&self) -> Option<f64> {
        let (min, max) = self.declared(|shape| match shape {
            Shape::Decimal { min, max } => Some((min, max)),
            _ => None,
        });
        self.parse_as(
            || messages::wanted_number(min, max),
            |text| text.parse().ok().filter(|number| (min..=max).contains(number)),
        )
    }

    pub fn days(&self) -> Option<u16> {
        let (min, max) = self.declared(|shape| match shape {
            Shape::Days { min, max } => Some((min, max)),
            _ => None,
        });
        let read = |text: &str| {
            let number = ["days", "day", "d"].iter().find_map(|unit| text.strip_suffix(unit));
            number.unwrap_or(text).trim().parse().ok().filter(|days| (min..=max).contains(days))
        };
        self.parse_as(|| messages::wanted_days(min, max), read)
    }

    pub fn duration_secs(&self) -> Option<u32> {
        let (min, max) = self.declared(|shape| match shape {
            Shape::Duration { min_secs, max_secs } => Some((min_secs, max_secs)),
            _ => None,
        });
        let wanted = || {
            let [from, to] = [min, max].map(|secs| Duration::from_secs(secs.into()));
            let [from, to] = [from, to].map(humantime::format_duration);
            match max % SECS_A_DAY {
                0 => messages::wanted_duration_of_days(from, max / SECS_A_DAY),
                _ => messages::wanted_duration(from, to),
            }
        };
        self.parse_as(wanted, |text| parse_secs(text).filter(|secs| (min..=max).contains(secs)))
    }

    /// The one of the key's choices that is given, in any case.
    pub fn word(&self) -> Option<&'static str> {
        let choices = self.declared(Shape::choices);
        self.choice(&choices.iter().map(|choice| choice.word).collect::<Vec<_>>())
    }
}
