//! How long a table's properties keep its rows.

use super::facts::Facts;
use super::relation::Relation;

const TIME_TO_LIVE: &str = "time_to_live_in_seconds";
const RETENTION: &str = "auto_partitioning_num_retention";
const EXPIRATION: &str = "partition_expiration_time";
pub(super) const PROPERTIES: [&str; 3] = [TIME_TO_LIVE, RETENTION, EXPIRATION];

const SECONDS_A_DAY: u64 = 86_400;

/// Gives the shortest lifetime that the properties set, in days rounded up.
pub(super) fn days(name: &Relation, facts: &Facts) -> Option<i64> {
    let property = |key| facts.property(name, key);
    let unit = property("auto_partitioning_time_unit").unwrap_or("day");
    let expiration = property(EXPIRATION)
        .and_then(|text| Some(text.split_at(text.find(|c: char| !c.is_ascii_digit())?)));
    let spans = [
        property(TIME_TO_LIVE).map(|count| (count, "second")),
        property(RETENTION).map(|count| (count, unit)),
        expiration,
    ];
    spans.into_iter().flatten().filter_map(|(count, unit)| in_days(count, unit)).min()
}

/// A negative count, which keeps everything, gives `None`.
fn in_days(count: &str, unit: &str) -> Option<i64> {
    let seconds = match unit.trim().to_lowercase().trim_end_matches('s') {
        "second" => 1,
        "hour" => 3_600,
        "day" => SECONDS_A_DAY,
        "week" => 7 * SECONDS_A_DAY,
        "month" => 31 * SECONDS_A_DAY,
        "quarter" => 92 * SECONDS_A_DAY,
        "year" => 366 * SECONDS_A_DAY,
        _ => return None,
    };
    count.parse::<u64>().ok()?.checked_mul(seconds)?.div_ceil(SECONDS_A_DAY).try_into().ok()
}
