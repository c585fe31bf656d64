//! Joining each row of a week or a month as of its own day, as that day's number does.

use super::Refusal;
use crate::{Aggregate, AsOf, Join, Name, TableKind};

/// `aggregate` is of one day, and is about to be read for several. Its model is narrowed.
pub(super) fn join_as_of_own_days(
    indicator: &str,
    aggregate: &mut Aggregate,
    is_compared: bool,
) -> Result<(), Refusal> {
    let Aggregate { model, time, .. } = aggregate;
    let is_snapshot = model.fact.has_snapshots();
    let is_affected = |join: &Join| match join.as_of {
        AsOf::BusinessDate => join.table.is_read_by_date(),
        AsOf::FactDate => join.table.has_snapshots() && is_snapshot,
        AsOf::Latest => false,
    };
    let Some(first) = model.joins.iter().position(is_affected) else { return Ok(()) };

    let field = time.as_ref().and_then(|name| model.field(name));
    let field = field.filter(|field| !model.is_partition(field));
    let fact_date = field.map(|field| field.name.clone());
    let is_joined_before = |alias: &Name| {
        *alias == model.fact_alias || model.joins[..first].iter().any(|join| join.alias == *alias)
    };
    let is_dated = |join: &Join| join.as_of == AsOf::FactDate && join.table.has_snapshots();
    let has_own_days = !is_snapshot
        && field.is_none_or(|field| field.sql.heads().all(is_joined_before))
        && (model.fact_date == fact_date || !model.joins.iter().any(is_dated));
    // Stored rows are joined already, and a day's earlier side is joined as of the later day.
    let is_stored = model.read_joins().filter(|join| is_affected(join)).count()
        < model.joins.iter().filter(|join| is_affected(join)).count();
    // A reader joins a plain fact's copy again only while that join is as of the business date.
    let is_copy = model.stored.is_some()
        && model.fact.kind == TableKind::Plain
        && model.joins.iter().any(|join| is_affected(join) && join.table.has_snapshots());
    if !has_own_days || is_stored || is_copy || is_compared {
        return Err(Refusal::JoinedAsOfOneDay {
            indicator: indicator.to_owned(),
            join: model.joins[first].alias.to_string(),
            fact_date_helps: has_own_days && model.joins[first].table.has_snapshots(),
        });
    }
    model.fact_date = fact_date;
    for join in model.joins.iter_mut().filter(|join| is_affected(join)) {
        join.as_of = AsOf::FactDate;
    }
    Ok(())
}
