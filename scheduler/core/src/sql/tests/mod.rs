mod kinds;
mod params;
mod pasted;
mod placeholders;
mod scripts;
mod splitting;
mod syntaxes;

use std::collections::BTreeMap;

use super::{Moment, Param, Script, ScriptError};

fn script(text: &str, params: &[(&str, &str)]) -> Result<Script, Vec<ScriptError>> {
    let params: BTreeMap<&str, Param> =
        params.iter().map(|(name, value)| (*name, value.parse().expect(value))).collect();
    Script::new(text, |name| params.get(name))
}

fn render_at(script: &Script, local: &str, bizdate: &str) -> Vec<String> {
    let scheduled = local.parse::<chrono::NaiveDateTime>().unwrap().and_utc();
    let scheduled = scheduled.with_timezone(&chrono_tz::UTC);
    let statements = script.render(Moment { scheduled, bizdate: bizdate.parse().unwrap() });
    statements.into_iter().map(|statement| statement.sql).collect()
}

/// Renders the script for the slot that the documentation's tables use.
fn render(script: &Script) -> Vec<String> {
    render_at(script, "2025-11-01T02:30:00", "2025-10-31")
}
