//! The tables that Rota builds. It comments, analyzes and swaps in all of them by itself.

use rota_warehouse::{Build, Content, Model, Name, Value};

use super::facts::{Column, Fact, Facts, NamedTable, Origin, Table};
use super::judge::Judge;
use super::models::ModelFields;
use super::relation::Relation;
use super::rules::Rule;
use super::site::Site;
use super::{ddl, lifecycle, messages};
use crate::{Bundle, Task};

pub(super) fn read(
    task: &Task,
    bundle: &Bundle,
    fields: &ModelFields,
    facts: &mut Facts,
    judge: &Judge,
) {
    let Some(build) = task.build.as_ref().filter(|_| task.spec.kind.is_generated()) else { return };
    let (name, storage) = (Relation::from(&build.target.name), &build.target.properties);
    let short = task.spec.name.short();
    let site = Site::new(task.section, short, &[]);

    let written = bundle.section(task.section).get(short).and_then(|body| body.get("lifecycle"));
    let lifecycle = written.or(bundle.settings.pointer("/defaults/lifecycle"));
    if lifecycle.is_none_or(|value| value.is_null()) {
        let fix = messages::standard_fix_generated_lifecycle();
        judge.breach(Rule::Lifecycle, &site, messages::standard_kept_for_ever(&name), fix);
    }
    // A result without dimensions has one row a day, which nothing can spread.
    let key = build.key();
    if storage.distribution_key.is_empty()
        && key.is_empty()
        && matches!(build.content, Content::Model(_))
    {
        let fix = messages::standard_fix_generated_key();
        judge.breach(
            Rule::DistributionKey,
            &site,
            messages::standard_generated_without_key(&name),
            fix,
        );
    }

    let texts = |names: &[Name]| names.iter().map(Name::to_string).collect::<Vec<_>>();
    let properties = [
        ("clustering_key", texts(&storage.clustering_key).join(",")),
        ("bitmap_columns", texts(&storage.bitmap_columns).join(",")),
        ("event_time_column", texts(&storage.event_time_column).join(",")),
        ("orientation", storage.orientation.clone().unwrap_or_default()),
        ("table_group", storage.table_group.clone().unwrap_or_default()),
    ];
    for (key, value) in properties {
        facts.record(&name, Fact::Property(key.into(), value));
    }
    for (key, value) in &storage.extra {
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        facts.record(&name, ddl::property(key, &value));
    }
    facts.record(&name, Fact::Made);
    facts.record(&name, Fact::KeptDays(build.lifecycle.into()));
    // Compiling refuses a `lookback` past `lifecycle`, but knows nothing of the engine's own expiry.
    if let Some(kept) = lifecycle::days(&name, facts).filter(|&kept| kept < build.lookback.into()) {
        let fault = messages::standard_lookback_past_expiry(build.lookback, &name, kept);
        judge.breach(Rule::ExpiredPartition, &site, fault, messages::standard_fix_lookback());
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
    let partition =
        build.partition().map(|partition| partition.column.to_string()).into_iter().collect();
    let renamed_by =
        Some(if matches!(build.content, Content::History(_)) { "name" } else { "into" });
    facts.names.push(NamedTable { name: name.clone(), site: site.clone(), suffix: "", renamed_by });
    facts.add_table(Table { name, site, origin: Origin::Generated, columns, key, partition });
}

/// Gives the models that the build's query reads.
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
