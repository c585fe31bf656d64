//! Which results of the first release are not what their definitions mean now.

use super::{Aggregate, AsOf, Build, Content, Join, Model, Operand, Table, TableKind, Value};

impl Build {
    /// Whether its results would differ from those of `old`, which the first release compiled from
    /// the same definition.
    pub fn has_changed_meaning_since(&self, old: &Self, is_embedded: bool) -> bool {
        // A change in the last digits of a double does not justify losing what a table held at the
        // time.
        let can_be_repeated = self.models().iter().all(|model| !model.is_as_of_its_run());
        let is_worked_out_otherwise = self.fragments().iter().any(|sql| {
            (can_be_repeated && sql.divides_exactly()) || (is_embedded && sql.has_sqlite_quirks())
        });
        let mut aggregates = self.aggregates().into_iter().zip(old.aggregates());
        is_worked_out_otherwise
            || aggregates.any(|((new, _), (old, _))| aggregate_differs(new, old))
            || match (&self.content, &old.content) {
                (Content::Model(new), Content::Model(old)) => model_differs(new, old),
                (Content::History(history), _) => has_times_of_day(&history.source),
                (Content::Values { by, values }, Content::Values { values: old, .. }) => {
                    !by.is_empty()
                        && values.iter().zip(old).any(|(new, old)| merge_differs(new, old))
                }
                _ => true,
            }
    }

    fn models(&self) -> Vec<&Model> {
        match &self.content {
            Content::Model(model) => vec![model],
            _ => self.aggregates().into_iter().map(|(aggregate, _)| &aggregate.model).collect(),
        }
    }

    /// Whether only a look at its tables can tell which of those results are wrong.
    pub fn needs_checking(&self) -> bool {
        matches!(&self.content, Content::Model(model) if model.has_row_updates() || model.is_joined_by_readers())
            || self
                .aggregates()
                .iter()
                .any(|(aggregate, shift)| shift.is_some() || aggregate.is_restated_by_loads())
    }
}

impl Model {
    fn is_as_of_its_run(&self) -> bool {
        let stands =
            |join: &Join| join.table.kind == TableKind::Plain || join.as_of == AsOf::Latest;
        (self.fact.kind == TableKind::Plain && self.times().next().is_none())
            || self.joins.iter().any(stands)
    }
}

fn has_times_of_day(table: &Table) -> bool {
    matches!(&table.kind, TableKind::Full { partition, .. } if !partition.format.is_whole())
}

fn model_differs(new: &Model, old: &Model) -> bool {
    let join_differs = |join: &Join| match &join.table.kind {
        TableKind::Incremental { .. } => join.table.is_read_by_date() && join.as_of != AsOf::Latest,
        TableKind::Zipper(valid) if !valid.format.is_whole() && join.as_of == AsOf::FactDate => {
            true
        }
        _ => join.as_of == AsOf::FactDate && new.fact_date != old.fact_date,
    };
    new.tables().any(|(_, table)| has_times_of_day(table)) || new.joins.iter().any(join_differs)
}

fn aggregate_differs(new: &Aggregate, old: &Aggregate) -> bool {
    let is_joined_again = old.model.stored.is_some()
        && (new.model.stored.is_none() || new.model.is_joined_by_readers());
    new.time != old.time || is_joined_again || model_differs(&new.model, &old.model)
}

/// Whether a key that only some operands have gets another value.
fn merge_differs(new: &Operand, old: &Operand) -> bool {
    match (&new.value, &old.value) {
        (Value::Stored { formula, .. }, _) => {
            formula.is_some() || new.value.is_zero_if_missing() != old.value.is_zero_if_missing()
        }
        (Value::Formula { operands: new, .. }, Value::Formula { operands: old, .. }) => {
            let is_nested = |operand: &Operand| matches!(operand.value, Value::Formula { .. });
            new.iter().any(is_nested)
                || new.iter().zip(old).any(|(new, old)| merge_differs(new, old))
        }
        (Value::Compare { of, .. }, _) => of.value.formula().is_some(),
        _ => false,
    }
}
