//! Trino.

use super::Dialect;

pub(crate) struct Trino;

impl Dialect for Trino {
    fn text(&self, text: &str) -> String {
        let text = text.replace('\'', "''");
        match text.contains('\n') {
            true => format!("U&'{}'", text.replace('\\', r"\\").replace('\n', r"\000A")),
            false => format!("'{text}'"),
        }
    }

    fn text_type(&self) -> &'static str {
        "varchar"
    }

    // A cast would take a value with a time zone in that zone, unlike a comparison with a date.
    fn date_of(&self, value: &str) -> String {
        format!("date({})", in_session_zone(value))
    }

    fn rounds_sums_of_reals(&self) -> bool {
        true
    }

    fn as_number(&self, value: &str, type_name: &str) -> Option<String> {
        match type_name.to_lowercase().as_str() {
            "interval day to second" => Some(format!("to_milliseconds({value}) / 1000")),
            "interval year to month" => Some(format!(
                "date_diff('month', DATE '2000-01-01', DATE '2000-01-01' + ({value}))"
            )),
            _ => None,
        }
    }

    fn digest(&self, values: &[String]) -> String {
        format!("to_hex(checksum(ROW({})))", values.join(", "))
    }

    fn instant_of(&self, value: &str) -> String {
        format!("date_format({}, '%Y%m%d%H%i%s%f')", in_session_zone(value))
    }

    fn digits_of(&self, value: &str) -> String {
        format!("date_format({}, '%Y%m%d')", self.date_of(value))
    }
}

pub(crate) fn in_session_zone(value: &str) -> String {
    format!("at_timezone(CAST({value} AS timestamp(12) with time zone), current_timezone())")
}
