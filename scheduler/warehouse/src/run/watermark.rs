//! How far back a run looks for edited rows.

use chrono::{NaiveDate, NaiveTime};

use crate::dialect::{Dialect, Family, family};
use crate::{Answer, DayFormat};

const DAY: chrono::Days = chrono::Days::new(1);

/// A literal that no edit since the last run is before. It is a day before both the newest edit
/// seen then and that run's business date, which allows for ties, time zones and a stray date in
/// the future. With `None`, every row is compared.
pub(super) fn edited_since(
    seen: &str,
    last_run: NaiveDate,
    newest: &Answer,
    sql: &dyn Dialect,
) -> Option<String> {
    let kind = family(newest.types.first()?);
    let is_text = kind == Family::Text
        || (kind == Family::Other(String::new()) && newest.rows.first()?.first()?.is_string());
    let literal = |value: String| if is_text { sql.text(&value) } else { value };
    let is_number = seen.bytes().all(|byte| byte.is_ascii_digit());
    for separator in [Some('-'), Some('/'), None] {
        let format = DayFormat::Text { separator, is_whole: false };
        let Some(day) =
            format.read(seen).filter(|_| !is_number || [8, 14, 17].contains(&seen.len()))
        else {
            continue;
        };
        let day = day.min(last_run) - DAY;
        return match kind {
            Family::Temporal(_) => Some(sql.date(day)),
            _ if is_number => Some(literal(format!("{:0<1$}", format.write(day), seen.len()))),
            _ => is_text.then(|| literal(format.write(day))),
        };
    }
    let value: i64 = seen.parse().ok().filter(|_| is_number)?;
    let per_second = match seen.len() {
        10 => 1,
        13 => 1000,
        // The value is a counter, which would not sort as text.
        _ => return (!is_text).then(|| value.to_string()),
    };
    let last_run = last_run.and_time(NaiveTime::MIN).and_utc().timestamp() * per_second;
    Some(literal((value.min(last_run) - 86_400 * per_second).to_string()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use rota_core::EngineKind;

    use super::*;
    use crate::dialect::dialect_of;

    #[test]
    fn the_bound_is_a_day_early_in_the_column_s_own_form() {
        let last_run = "2027-01-10".parse().unwrap();
        for (seen, type_name, expected) in [
            ("2027-01-05 10:00:00.000", "timestamp(3)", Some("DATE '2027-01-04'")),
            ("2099-01-01 00:00:00", "varchar", Some("'2027-01-09'")),
            ("2027/01/05", "", Some("'2027/01/04'")),
            ("20270105103000", "bigint", Some("20270104000000")),
            ("20270105", "varchar", Some("'20270104'")),
            // 2027-01-05 00:00 UTC
            ("1799107200", "bigint", Some("1799020800")),
            ("1799107200000", "bigint", Some("1799020800000")),
            ("417", "integer", Some("417")),
            ("417", "varchar", None),
            ("05.01.2027", "varchar", None),
        ] {
            let newest = Answer {
                types: vec![type_name.into()],
                rows: vec![vec![json!(seen)]],
                ..Answer::default()
            };
            let bound = edited_since(seen, last_run, &newest, dialect_of(EngineKind::Trino));
            assert_eq!(bound.as_deref(), expected, "{seen}");
        }
    }
}
