//! Whether the engine takes an indicator's aggregate, conditions and formula.

use rota_message::Message;

use super::{Probe, messages};
use crate::queries::{applied, rounded_sum};
use crate::run::unstorable;
use crate::select::{ModelRows, RowScope, Select, indented};
use crate::{Agg, Aggregate, Content, Field, Fragment, Halt, Name, Operand, Value};

impl Probe<'_> {
    /// An operand's type, if that can be found. Faults are noted only for what the build works out
    /// itself.
    pub(super) async fn value(
        &mut self,
        operand: &Operand,
        by: &[Name],
        is_own: bool,
    ) -> Result<Option<String>, Halt> {
        let (sql, before) = (self.storage.sql(), self.faults.len());
        let found = match &operand.value {
            Value::Aggregate(aggregate) => self.aggregate(&operand.name, aggregate, by).await?,
            Value::Compare { of, .. } => Box::pin(self.value(of, by, is_own)).await?,
            Value::Stored { is_external: true, .. } => None,
            Value::Stored { task, table, .. } => match self
                .builds
                .get(task)
                .map(|build| &build.content)
            {
                Some(Content::Values { values, .. })
                    if matches!(values[0].value, Value::Aggregate(_)) =>
                {
                    Box::pin(self.value(&values[0], &[], false)).await?
                }
                _ => {
                    let stored =
                        self.types(Select::of([&operand.name], sql.table(table), sql)).await?;
                    stored.ok().and_then(|mut types| types.pop()).or(Some(sql.double_type().into()))
                }
            },
            Value::Formula { sql: formula, operands } => {
                let mut columns = Vec::new();
                for input in operands {
                    let Some(found) = Box::pin(self.value(input, by, is_own)).await? else {
                        return Ok(None);
                    };
                    // Hologres does not tell the type of a decimal.
                    let found = if found.is_empty() { "decimal" } else { &found };
                    columns.push((format!("CAST(NULL AS {found})"), input.name.clone()));
                }
                let nulls = Select { columns, ..Select::default() }.body(sql);
                let select = Select::new(
                    vec![(formula.sql(sql), operand.name.clone())],
                    format!("{} AS operands", indented(&nulls)),
                );
                self.typed(select, messages::probe_formula(&operand.name)).await?
            }
        };
        if !is_own {
            self.faults.truncate(before);
        }
        Ok(found)
    }

    /// The type of a query's one column. If the query fails, `what` is at fault.
    async fn typed(&mut self, select: Select, what: Message) -> Result<Option<String>, Halt> {
        let found = match self.types(select.clone()).await? {
            Ok(types) => self.failure(select).await?.map_or(Ok(types), Err),
            failed => failed,
        };
        Ok(found
            .inspect_err(|error| self.add(None, messages::probe_part_fails(&what, error)))
            .ok()
            .and_then(|mut types| types.pop()))
    }

    async fn aggregate(
        &mut self,
        name: &Name,
        aggregate: &Aggregate,
        by: &[Name],
    ) -> Result<Option<String>, Halt> {
        // A stored model has the types of its tables, which are there before it is.
        let (sql, model) =
            (self.storage.sql(), &crate::Model { stored: None, ..aggregate.model.clone() });
        let scope = RowScope::of(aggregate, self.job.bizdate, None);
        let Some(types) = self.model(model, &scope).await? else { return Ok(None) };
        for field in by
            .iter()
            .filter_map(|name| model.field(name))
            .filter(|field| field.time_format().is_none())
        {
            self.keeps(model, field, types.get(&field.name), true);
        }
        let named: Vec<&Name> =
            aggregate.of.iter().chain(&aggregate.conditions).flat_map(Fragment::heads).collect();
        let fields: Vec<&Field> =
            model.fields.iter().filter(|field| named.contains(&&field.name)).collect();
        let rows =
            ModelRows { model, scope: &scope, sql }.facts(&fields).and("1", Name::own("row"));
        let select = |value: String| {
            Select::new(
                vec![(value, Name::own("value"))],
                format!("{} AS facts", indented(&rows.body(sql))),
            )
        };
        if let Some(time) = aggregate.time_apart() {
            let about = messages::probe_window(&time.name);
            if self.typed(select("count(*)".into()), about).await?.is_none() {
                return Ok(None);
            }
        }
        for condition in aggregate.conditions.iter().map(|condition| condition.sql(sql)) {
            let about = messages::probe_condition(&condition, name);
            if self.typed(select("count(*)".into()).filter([condition]), about).await?.is_none() {
                return Ok(None);
            }
        }
        let of = aggregate.of.as_ref().map_or("*".into(), |of| of.sql(sql));
        let field = aggregate
            .of
            .iter()
            .filter(|of| of.is_reference())
            .flat_map(Fragment::heads)
            .find_map(|head| model.field(head));
        let before = self.faults.len();
        if let Some(field) = field.filter(|_| matches!(aggregate.agg, Agg::Min | Agg::Max)) {
            self.keeps(model, field, types.get(&field.name), true);
        }
        let mut found = field.and_then(|field| types.get(&field.name)).cloned();
        let adds_up = matches!(aggregate.agg, Agg::Sum | Agg::Avg);
        if adds_up && found.is_none() {
            found = self.types(select(of.clone())).await?.ok().and_then(|mut types| types.pop());
        }
        let found = found.unwrap_or_default();
        let hint =
            if found.is_empty() { Message::default() } else { messages::probe_type_aside(&found) };
        let about = messages::probe_aggregate(aggregate.agg, &of, &hint, name);
        if let Some(number) = sql.as_number(&of, &found).filter(|_| adds_up) {
            self.add(None, messages::probe_needs_plain_number(&about, &number));
            return Ok(None);
        }
        if let Some(fault) = rounded_sum(&of, &found, sql).filter(|_| aggregate.agg == Agg::Sum) {
            self.add(None, messages::probe_sum_would_round(name, &fault));
            return Ok(None);
        }
        let value = select(applied(aggregate.agg, &of, sql))
            .filter(aggregate.conditions.iter().map(|condition| condition.sql(sql)));
        let found = self.typed(value, about).await?;
        let (subject, of) = (messages::probe_value(name), Message::verbatim(of));
        let fault =
            found.as_ref().and_then(|found| unstorable(&*self.storage, &subject, &of, found));
        if let Some(fault) = fault.filter(|_| self.faults.len() == before) {
            self.add(None, fault);
        }
        Ok(found)
    }
}
