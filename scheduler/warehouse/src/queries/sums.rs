//! Sums that an engine would round. Only their types tell, so the engine is asked for those.

use chrono::NaiveDate;
use rota_message::Message;

use super::values::Values;
use crate::dialect::Dialect;
use crate::known::Known;
use crate::select::{Select, messages};
use crate::{Agg, Operand, Value};

/// For each sum that this engine might round, a query of its type, and what it adds up.
pub(crate) fn sums_to_check(
    operands: &[Operand],
    bizdate: NaiveDate,
    known: Known,
    sql: &dyn Dialect,
) -> Vec<(Select, String)> {
    let values = Values { by: &[], bizdate, has_prior: true, over: None, known, sql };
    let leaves = operands
        .iter()
        .filter(|_| sql.rounds_sums_of_reals())
        .flat_map(|operand| operand.leaves(None));
    let sums = leaves.filter_map(|(leaf, shift)| match &leaf.value {
        Value::Aggregate(aggregate) if aggregate.agg == Agg::Sum && shift.is_none() => Some((
            values.select(std::slice::from_ref(leaf)).then("LIMIT 0"),
            aggregate.of.as_ref()?.sql(sql),
        )),
        _ => None,
    });
    sums.collect()
}

/// What is wrong with a sum of this type, and the cast to write.
pub(crate) fn rounded_sum(of: &str, found: &str, sql: &dyn Dialect) -> Option<Message> {
    (sql.rounds_sums_of_reals() && found == "real").then(|| messages::sum_of_reals_rounded(of))
}
