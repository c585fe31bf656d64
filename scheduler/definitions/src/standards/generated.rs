//! The tables that Rota builds. It comments, analyzes and swaps in all of them by itself.

use rota_warehouse::{Build, Content, Model, Name, Value};

use super::facts::{Column, Facts, Named, Origin, Relation, Said, Site, Table};
use super::models::ModelFields;
use super::{Judge, Rule, ddl, lifecycle};
use crate::{Bundle, Task};

pub(super) fn read(
    task: &Task,
    bundle: &Bundle,
    fields: &ModelFields,
    facts: &mut Facts,
    judge: &Judge,
) {
    let Some(build) = task.build.as_ref().filter(|_| task.spec.kind.is_generated()) else { return };
    let (name, own) = (Relation::from(&build.target.name), &build.target.properties);
    let short = task.spec.name.short();
    let site = Site::new(task.section, short, &[]);

    let written = bundle.section(task.section).get(short).and_then(|body| body.get("lifecycle"));
    let lifecycle = written.or(bundle.settings.pointer("/defaults/lifecycle"));
    if lifecycle.is_none_or(|value| value.is_null()) {
        let fix = "give it a `lifecycle` in days, here or under `defaults`";
        judge.breach(Rule::Lifecycle, &site, format!("{name} is kept for ever"), fix);
    }
    // A result without dimensions has one row a day, which nothing can spread.
    let key = build.key();
    if own.distribution_key.is_empty()
        && key.is_empty()
        && matches!(build.content, Content::Model(_))
    {
        let fix = "set `storage: {distribution_key: [..]}`, or make the fact's `key` a dimension";
        judge.breach(
            Rule::DistributionKey,
            &site,
            format!("{name} has no key to be spread by"),
            fix,
        );
    }

    let texts = |names: &[Name]| names.iter().map(Name::to_string).collect::<Vec<_>>();
    let properties = [
        ("clustering_key", texts(&own.clustering_key).join(",")),
        ("bitmap_columns", texts(&own.bitmap_columns).join(",")),
        ("event_time_column", texts(&own.event_time_column).join(",")),
        ("orientation", own.orientation.clone().unwrap_or_default()),
        ("table_group", own.table_group.clone().unwrap_or_default()),
    ];
    for (key, value) in properties {
        facts.say(&name, Said::Property(key.into(), value));
    }
    for (key, value) in &own.extra {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        facts.say(&name, ddl::property(key, &value));
    }
    facts.say(&name, Said::Made);
    facts.say(&name, Said::KeptDays(build.lifecycle.into()));
    // Compiling refuses a `lookback` past `lifecycle`, but knows nothing of the engine's own expiry.
    if let Some(kept) = lifecycle::days(&name, facts).filter(|&kept| kept < build.lookback.into()) {
        let fault = format!(
            "`lookback` rewrites {} days of {name}, whose properties keep {kept}",
            build.lookback
        );
        judge.breach(Rule::ExpiredPartition, &site, fault, "shorten it, or keep more");
    }

    let models = models(build);
    for model in &models {
        // An indicator reads a stored model's table, and so joins nothing.
        if model.stored.is_none() || matches!(build.content, Content::Model(_)) {
            let tables =
                model.tables().map(|(_, table)| (Relation::from(&table.name), site.clone()));
            facts.joins.push(tables.collect());
        }
    }
    // Only a cast shows a column's type before the engine is asked.
    let typed = |column: &rota_warehouse::Column| {
        let field = fields.get(models.first()?.name.as_str(), column.name.as_str())?;
        let (name, data_type) = (column.name.to_string(), field.cast.clone()?);
        Some(Column { name, data_type, site: site.clone() })
    };
    let columns = build.target.columns.iter().filter_map(typed).collect();
    // The dimensions of a result are unique, but may well be few.
    let key =
        if matches!(build.content, Content::Values { .. }) { Vec::new() } else { texts(&key) };
    let partition = build.partition().map(|own| own.column.to_string()).into_iter().collect();
    let renamed_by =
        Some(if matches!(build.content, Content::History(_)) { "name" } else { "into" });
    facts.names.push(Named { name: name.clone(), site: site.clone(), suffix: "", renamed_by });
    facts.add_table(Table { name, site, origin: Origin::Generated, columns, key, partition });
}

/// Those that its own query reads.
fn models(build: &Build) -> Vec<&Model> {
    match &build.content {
        Content::Model(model) => vec![model],
        Content::Values { values, .. } => {
            let leaves = values.iter().flat_map(|value| value.leaves(None));
            let models = leaves.filter_map(|(leaf, _)| match &leaf.value {
                Value::Aggregate(aggregate) => Some(&aggregate.model),
                _ => None,
            });
            models.collect()
        }
        Content::History(_) => Vec::new(),
    }
}
