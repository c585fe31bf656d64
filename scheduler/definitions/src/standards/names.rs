//! The rules on the schemas and names of tables and views.

use super::facts::{Facts, Named};
use super::options::{LAYERS, Options};
use super::{Judge, Rule};

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    let Options { domains, names, .. } = &judge.options;
    for Named { name, site, suffix, renamed_by } in &facts.names {
        let Some(schema) = name.schema.as_deref().filter(|_| !facts.is_exempt(name)) else {
            continue;
        };
        let Some(layer) = layer_of(schema) else {
            let fix = format!("use a schema `<bu>_<layer>`, with one of {}", LAYERS.join(", "));
            judge.breach(Rule::LayerSchema, site, format!("{name} is in no layer"), &fix);
            continue;
        };
        let (stem, patterns) =
            (name.table.strip_suffix(suffix).unwrap_or(&name.table), &names[layer]);
        if patterns.iter().any(|pattern| pattern.fits(stem, domains)) {
            continue;
        }
        let forms: Vec<_> = patterns.iter().map(|pattern| format!("`{pattern}{suffix}`")).collect();
        let mut fix = format!("name it {}", forms.join(" or "));
        fix.extend(renamed_by.map(|key| format!(" with `{key}`")));
        if !domains.is_empty() && patterns.iter().any(|pattern| pattern.has_domain()) {
            fix += &format!(", where the domain is one of {}", domains.join(", "));
        }
        let fault = format!("{name} is not named as the {layer} layer's tables are");
        judge.breach(Rule::TableName, site, fault, &fix);
    }
}

fn layer_of(schema: &str) -> Option<&str> {
    let (unit, layer) = schema.strip_suffix("_dev").unwrap_or(schema).rsplit_once('_')?;
    (!unit.is_empty() && LAYERS.contains(&layer)).then_some(layer)
}
