//! On PostgreSQL a function can write, so `SELECT load_orders()` is no mere query.

use super::lexer::Token;

/// Keywords and type names that can stand before a parenthesis, and built-ins that only compute.
const HARMLESS: &str = "\
    all and any array as between by case cast distinct else except exists explain filter from \
    group having in intersect join lateral like limit materialized not on or over row select some \
    then union using values when where \
    char decimal numeric timestamp timestamptz varchar varying \
    array_agg avg bool_and bool_or count max min string_agg sum \
    dense_rank first_value lag last_value lead rank row_number \
    abs ceil coalesce floor greatest least mod nullif round trunc \
    concat concat_ws left length lower lpad md5 replace right split_part substr substring trim upper \
    age date date_part date_trunc extract now to_char to_date to_timestamp \
    current_setting generate_series pg_sleep to_regclass unnest version";

pub(super) fn calls_unknown_function(tokens: &[Token]) -> bool {
    tokens.windows(3).any(|window| {
        let [before, name, after] = window else { return false };
        let is_name = name.text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '"');
        let is_harmless = || !before.is(".") && HARMLESS.split(' ').any(|word| name.is(word));
        // After AS or WITH, the name is a table's, and the parenthesis lists its columns.
        is_name && after.is("(") && !before.is_any(&["as", "with"]) && !is_harmless()
    })
}
