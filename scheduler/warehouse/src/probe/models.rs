//! Whether the engine has a model's tables and columns, and takes its joins and fields.

use std::collections::BTreeMap;

use rota_message::Message;

use super::{Fault, Probe, messages};
use crate::dialect::dialect_of;
use crate::run::unstorable;
use crate::select::{ModelRows, RowScope, Select, table_rows};
use crate::{Field, Halt, Model, Name, Role, Table};

impl Probe<'_> {
    /// Whether the table is there, and has these columns and those of its declaration.
    pub(super) async fn table(
        &mut self,
        model: Option<&Model>,
        table: &Table,
        used: Vec<&Name>,
    ) -> Result<bool, Halt> {
        let (sql, name) = (self.storage.sql(), &table.name);
        let found =
            match self.run.describe(format!("SELECT * FROM {} LIMIT 0", sql.table(name))).await {
                Err(Halt::Refused(_)) => return Ok(false),
                found => found?.ok_or(Halt::Stopped)?,
            };
        // Hive puts the table's name before each column's.
        let known: Vec<&str> = found
            .columns
            .iter()
            .map(|column| column.strip_prefix(&format!("{}.", name.table)).unwrap_or(column))
            .collect();
        let declared = table
            .key
            .iter()
            .chain(&table.changed_at)
            .chain(table.deleted.iter().map(|deleted| &deleted.column));
        let dated = table
            .snapshot_columns()
            .into_iter()
            .chain(table.partition().map(|partition| &partition.column));
        let mut is_whole = true;
        for column in used
            .into_iter()
            .chain(declared)
            .chain(dated)
            .filter(|column| !known.contains(&column.as_str()))
        {
            // The engine decides whether case matters, and which hidden columns there are.
            if self.types(Select::of([column], sql.table(name), sql)).await?.is_err() {
                let message = messages::probe_column_missing(name, column, &known.join(", "));
                let place = model.map(|model| (model.name.clone(), Vec::new()));
                let users = model.into_iter().flat_map(|model| &model.fields);
                let user = users.into_iter().find(|field| {
                    field.sql.references().any(|reference| reference.0[1] == *column)
                });
                let fault = match user.zip(model).filter(|(field, _)| field.role != Role::Key) {
                    Some((field, model)) => Fault {
                        place: Some((model.name.clone(), keys_of(field))),
                        message: messages::probe_field_unreadable(&about(model, field), &message),
                        column: Some(column.clone()),
                    },
                    None => Fault { place, message, column: Some(column.clone()) },
                };
                self.faults.extend((!self.faults.contains(&fault)).then_some(fault));
                is_whole = false;
            }
        }
        if is_whole && let Err(error) = self.types(table_rows(table, self.job.bizdate, sql)).await?
        {
            let message = messages::probe_declared_types_differ(name, &error);
            self.add(model.map(|model| (model, Vec::new())), message);
            is_whole = false;
        }
        Ok(is_whole)
    }

    /// The type of each field, if nothing is wrong with any.
    pub(super) async fn model(
        &mut self,
        model: &Model,
        scope: &RowScope,
    ) -> Result<Option<BTreeMap<Name, String>>, Halt> {
        let (sql, mut is_whole) = (self.storage.sql(), true);
        for (alias, table) in model.tables() {
            is_whole &= self
                .table(
                    Some(model),
                    table,
                    model.columns_of(alias).map(|reference| &reference.0[1]).collect(),
                )
                .await?;
        }
        if !is_whole {
            return Ok(None);
        }
        // An engine takes no function that makes rows, or that adds them up, in a condition.
        let tests = |fields: &[&Field]| {
            fields.iter().map(|field| format!("{} IS NULL", field.sql.operand(sql))).collect()
        };
        let select = |fields: &[&Field]| {
            let scope = RowScope { also: tests(fields), window: None, ..scope.clone() };
            ModelRows { model, scope: &scope, sql }.facts(fields)
        };
        let fields: Vec<&Field> = model.fields.iter().collect();
        let all =
            if fields.is_empty() { Ok(Vec::new()) } else { self.types(select(&fields)).await? };
        let (rows, one) =
            (ModelRows { model, scope, sql }, || vec![("1".into(), Name::own("row"))]);
        for (count, join) in (1..).zip(&model.joins).filter(|_| all.is_err() || fields.is_empty()) {
            if let Err(error) = self.types(rows.joined(one(), &model.joins[..count])).await? {
                let message = messages::probe_join_fails(&join.alias, &model.name, &error);
                self.add(Some((model, vec!["joins".into(), join.alias.to_string()])), message);
                return Ok(None);
            }
        }
        for &field in &fields {
            let mut error =
                if all.is_err() { self.types(select(&[field])).await?.err() } else { None };
            if all.is_ok() && !field.sql.is_reference() {
                let count = vec![(format!("count({})", field.sql.sql(sql)), Name::own("count"))];
                error = self.failure(rows.joined(count, &model.joins)).await?;
            }
            if let Some(error) = error {
                self.add(
                    Some((model, keys_of(field))),
                    messages::probe_part_fails(&about(model, field), &error),
                );
                return Ok(None);
            }
        }
        Ok(all.ok().map(|types| fields.iter().map(|field| field.name.clone()).zip(types).collect()))
    }

    /// Checks that a field can be stored, and if it must be, compared.
    pub(super) fn keeps(
        &mut self,
        model: &Model,
        field: &Field,
        found: Option<&String>,
        is_compared: bool,
    ) {
        let (Some(found), sql) = (found, self.storage.sql()) else { return };
        let value = field.sql.sql(sql);
        let comparable = sql.comparable(&value, found).filter(|_| is_compared);
        let subject = about(model, field);
        let fault =
            comparable.map(|cast| messages::probe_type_not_comparable(&subject, found, &cast));
        if let Some(fault) =
            fault.or_else(|| unstorable(&*self.storage, &subject, &Message::verbatim(value), found))
        {
            self.add(Some((model, keys_of(field))), fault);
        }
    }
}

fn keys_of(field: &Field) -> Vec<String> {
    let section = match field.role {
        Role::Time { .. } => "time",
        Role::Dimension => "dimensions",
        Role::Measure => "measures",
        Role::Key => return Vec::new(),
    };
    vec![section.into(), field.name.to_string()]
}

fn about(model: &Model, field: &Field) -> Message {
    let written = field.sql.sql(dialect_of(rota_core::EngineKind::Trino));
    match field.role {
        Role::Key => messages::probe_kept_column(&written, &model.name),
        _ => messages::probe_field(&field.name, &model.name, &written),
    }
}
