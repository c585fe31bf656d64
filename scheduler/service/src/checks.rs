//! A check as it is sent, and what its answer means.

use rota_core::sql::{Moment, Statement, StatementKind, Syntax};
use rota_definitions::Check;
use rota_engines::Output;
use rota_warehouse::Engine;
use serde_json::Value;

const EXAMPLE_ROWS: usize = 5;
const MAX_EXAMPLE_CHARS: usize = 300;

pub(crate) struct Query {
    pub statement: Statement,
    /// `None` if its rows are only counted.
    pub keep_rows: Option<usize>,
}

pub(crate) fn query(
    check: &Check,
    (syntax, engine): (Syntax, Engine),
    moment: Moment,
) -> Result<Query, String> {
    let refusal =
        |why: &dyn std::fmt::Display| format!("The check {} cannot run: {why}", check.name);
    let script = check.script.read_as(syntax).map_err(|error| refusal(&error))?;
    if !Check::is_one_query(&script) {
        return Err(refusal(&Check::NOT_ONE_QUERY));
    }
    let written: String = script.render(moment).into_iter().map(|own| own.sql).collect();
    // Hive takes WITH only at the top of a statement, so there the rows cannot be limited.
    let words = || written.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_limited =
        engine != Engine::Hive || !words().any(|word| word.eq_ignore_ascii_case("with"));
    // One more than the examples tells that there are more.
    let keep_rows = is_limited.then_some(EXAMPLE_ROWS + 1);
    let sql = match keep_rows {
        Some(limit) => format!("SELECT * FROM (\n{written}\n) rota_check LIMIT {limit}"),
        None => written,
    };
    let sql = format!("-- Check {}: it must return no rows\n{sql}", check.name);
    Ok(Query { statement: Statement { sql, kind: StatementKind::Read }, keep_rows })
}

/// What it found, with example rows. `None` if it has passed.
pub(crate) fn finding(check: &Check, output: &Output) -> Option<String> {
    let rows = match output.row_count {
        0 => return None,
        1 => "1 row".into(),
        _ if output.rows.len() > EXAMPLE_ROWS => format!("over {EXAMPLE_ROWS} rows"),
        all => format!("{all} rows"),
    };
    let example = |row: &Vec<Value>| {
        let fields = output.columns.iter().zip(row).map(|(name, value)| format!("{name}={value}"));
        let line = fields.collect::<Vec<_>>().join(", ");
        let mut chars = line.chars();
        let start: String = chars.by_ref().take(MAX_EXAMPLE_CHARS).collect();
        format!("\n  {start}{}", chars.next().map_or("", |_| "…"))
    };
    let examples: String = output.rows.iter().take(EXAMPLE_ROWS).map(example).collect();
    Some(format!("The check {} found {rows}{examples}", check.name))
}
