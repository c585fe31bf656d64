//! This module parses and checks the business dates in requests.

use chrono::{Datelike, NaiveDate};
use rota_core::YEARS;
use rota_message::Message;

use crate::error::{Error, Result};
use crate::messages;

/// Reads 2027-01-04 or 20270104.
pub fn parse_bizdate(text: &str) -> Result<NaiveDate, Message> {
    let text = text.trim();
    let format = if text.len() == 8 && !text.contains('-') { "%Y%m%d" } else { "%Y-%m-%d" };
    let date =
        NaiveDate::parse_from_str(text, format).ok().filter(|date| YEARS.contains(&date.year()));
    date.ok_or_else(|| messages::bizdate_unreadable(text, YEARS.start(), YEARS.end()))
}

pub fn check_year(field: &str, date: NaiveDate) -> Result<NaiveDate> {
    let outside =
        || Error::invalid(field, messages::date_outside_years(YEARS.start(), YEARS.end()));
    YEARS.contains(&date.year()).then_some(date).ok_or_else(outside)
}
