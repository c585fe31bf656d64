//! Date formats in the spellings of DataWorks (`yyyymmddhh24miss`) and Java (`yyyyMMddHHmmss`).

use chrono::{Datelike, NaiveDateTime, Timelike};

use super::param_error::DateError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Year,
    ShortYear,
    Month,
    Day,
    Hour,
    Hour12,
    Minute,
    Second,
}

use Field::{Day, Hour, Hour12, Minute, Month, Second, ShortYear, Year};

/// Longer spellings come first. `mm` is decided by the rest of the format.
const SPELLINGS: [(&str, Field); 17] = [
    ("yyyy", Year),
    ("YYYY", Year),
    ("yy", ShortYear),
    ("YY", ShortYear),
    ("MM", Month),
    ("dd", Day),
    ("DD", Day),
    ("hh24", Hour),
    ("HH24", Hour),
    ("hh12", Hour12),
    ("HH12", Hour12),
    ("HH", Hour),
    ("mi", Minute),
    ("MI", Minute),
    ("ss", Second),
    ("SS", Second),
    ("mm", Month),
];
const SEPARATORS: &str = "-/:._ T年月日时分秒";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Item {
    Field(Field),
    Separator(char),
}

/// Every date takes the same number of bytes in one format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct DateFormat(Vec<Item>);

impl DateFormat {
    pub fn parse(format: &str) -> Result<Self, DateError> {
        let is_java = format.contains("MM") || format.contains("HH");
        let unquoted = format.replace("'T'", "T");
        let mut rest = unquoted.as_str();
        let (mut items, mut fields) = (Vec::new(), Vec::new());
        while let Some(next) = rest.chars().next() {
            let spelt = SPELLINGS.iter().find(|(spelling, _)| rest.starts_with(spelling));
            if let Some(&(spelling, field)) = spelt {
                let field = if spelling == "mm" && is_java { Minute } else { field };
                // Java's `MMMM` is a month's name, not its number twice.
                if items.last() == Some(&Item::Field(field)) {
                    return Err(DateError::Format(format.to_owned()));
                }
                items.push(Item::Field(field));
                fields.push((spelling, field));
                rest = &rest[spelling.len()..];
            } else if SEPARATORS.contains(next) {
                items.push(Item::Separator(next));
                rest = &rest[next.len_utf8()..];
            } else if rest.starts_with("hh") {
                return Err(DateError::Clock);
            } else {
                return Err(DateError::Format(rest.to_owned()));
            }
        }
        if fields.is_empty() {
            return Err(DateError::Format(format.to_owned()));
        }
        if confuses_month_and_minute(&fields) {
            return Err(DateError::MonthOrMinute);
        }
        Ok(Self(items))
    }

    pub fn has(&self, field: Field) -> bool {
        self.0.contains(&Item::Field(field))
    }

    pub fn has_hyphen(&self) -> bool {
        self.0.contains(&Item::Separator('-'))
    }

    pub fn has_time(&self) -> bool {
        [Hour, Hour12, Minute, Second].into_iter().any(|field| self.has(field))
    }

    pub fn write(&self, time: NaiveDateTime, out: &mut String) {
        let year = time.year().rem_euclid(10_000).unsigned_abs();
        for item in &self.0 {
            let (number, width) = match item {
                Item::Separator(separator) => {
                    out.push(*separator);
                    continue;
                }
                Item::Field(Year) => (year, 4),
                Item::Field(ShortYear) => (year % 100, 2),
                Item::Field(Month) => (time.month(), 2),
                Item::Field(Day) => (time.day(), 2),
                Item::Field(Hour) => (time.hour(), 2),
                Item::Field(Hour12) => (time.hour12().1, 2),
                Item::Field(Minute) => (time.minute(), 2),
                Item::Field(Second) => (time.second(), 2),
            };
            out.push_str(&format!("{number:0width$}"));
        }
    }
}

/// Mixed spellings, such as `yyyymmddHH` or `hh24:mm`, read as nothing that anyone means.
fn confuses_month_and_minute(fields: &[(&str, Field)]) -> bool {
    let misplaced = |pair: &[(&str, Field)]| match (pair[0], pair[1]) {
        ((_, Hour | Hour12), (_, Month)) | ((_, Month), (_, Second)) => true,
        ((_, Year | ShortYear | Day), ("mm", Minute)) => true,
        (first, (_, second)) => first == ("mm", Minute) && second == Day,
    };
    matches!(fields, [("mm", _)]) || fields.windows(2).any(misplaced)
}

/// Returns whether text is made of date fields and little else, valid as an expression or not.
pub(super) fn resembles_date(text: &str) -> bool {
    const MARKS: [&str; 9] =
        ["yyyy", "yymm", "yy-mm", "mmdd", "mm-dd", "mm/dd", "hh24", "hhmm", "hh:mm"];
    let text = text.to_ascii_lowercase().replace("add_months", "").replace("format", "");
    MARKS.iter().any(|mark| text.contains(mark))
        && text.chars().all(|c| !c.is_ascii_alphabetic() || "ymdhistw".contains(c))
}
