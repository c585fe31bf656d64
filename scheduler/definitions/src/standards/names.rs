//! The rules on the schemas and names of tables and views.

use rota_message::Message;

use super::facts::{Facts, NamedTable};
use super::judge::Judge;
use super::messages;
use super::options::{LAYERS, Options};
use super::rules::Rule;

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    let Options { domains, names, .. } = &judge.options;
    for NamedTable { name, site, suffix, renamed_by } in &facts.names {
        let Some(schema) = name.schema.as_deref().filter(|_| !facts.is_exempt(name)) else {
            continue;
        };
        let Some(layer) = layer_of(schema) else {
            let fix = messages::standard_fix_layer(&LAYERS.join(", "));
            judge.breach(Rule::LayerSchema, site, messages::standard_table_in_no_layer(name), fix);
            continue;
        };
        let (stem, patterns) =
            (name.table.strip_suffix(suffix).unwrap_or(&name.table), &names[layer]);
        if patterns.iter().any(|pattern| pattern.fits(stem, domains)) {
            continue;
        }
        let forms =
            patterns.iter().map(|pattern| Message::verbatim(format!("`{pattern}{suffix}`")));
        let forms = Message::join(forms, " or ", " 或 ");
        let mut fix = match renamed_by {
            Some(key) => messages::standard_fix_table_name_with_key(&forms, key),
            None => messages::standard_fix_table_name(&forms),
        };
        if !domains.is_empty() && patterns.iter().any(|pattern| pattern.has_domain()) {
            fix = messages::standard_fix_with_domains(&fix, &domains.join(", "));
        }
        let fault = messages::standard_table_name(name, layer);
        judge.breach(Rule::TableName, site, fault, fix);
    }
}

fn layer_of(schema: &str) -> Option<&str> {
    let (unit, layer) = schema.strip_suffix("_dev").unwrap_or(schema).rsplit_once('_')?;
    (!unit.is_empty() && LAYERS.contains(&layer)).then_some(layer)
}
