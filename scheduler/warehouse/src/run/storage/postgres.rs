//! The tables of PostgreSQL.

use async_trait::async_trait;
use rota_core::EngineKind;
use rota_message::Message;

use super::layout::block;
use super::{Layout, Storage, TypedColumn, messages};
use crate::dialect::{Dialect, dialect_of};
use crate::run::{Halt, Run};
use crate::select::Select;
use crate::{Name, SHORTEST_LIMIT_BYTES as MAX_NAME_BYTES, TableName};

/// Plain tables, with an index on the partition column.
pub(super) struct PostgresTables;

/// Joins statements into one transaction. It is sent as one request, so it needs no session.
pub(super) fn unit(statements: impl IntoIterator<Item = String>) -> String {
    format!("BEGIN;\n{};\nCOMMIT", statements.into_iter().collect::<Vec<_>>().join(";\n"))
}

pub(super) fn check_lengths<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<(), Message> {
    names
        .into_iter()
        .find(|name| name.as_str().len() > MAX_NAME_BYTES)
        .map_or(Ok(()), |name| Err(messages::postgres_name_too_long(name, MAX_NAME_BYTES)))
}

impl PostgresTables {
    pub fn definition(&self, table: &Layout) -> Result<String, Message> {
        let sql = self.sql();
        check_lengths(table.names().chain([&table.name.table]))?;
        let columns =
            table.all_columns(sql).into_iter().map(|TypedColumn { name, type_name, .. }| {
                let required =
                    if table.partition.as_ref() == Some(&name) { " NOT NULL" } else { "" };
                format!("{} {type_name}{required}", sql.name(&name))
            });
        Ok(format!("CREATE TABLE {} {}", sql.table(&table.name), block(columns)))
    }

    pub fn comments(&self, table: &Layout) -> Vec<String> {
        let columns = table.all_columns(self.sql());
        let columns = columns.iter().map(|column| self.comment(table, column));
        self.hand_over(&table.name, &table.comment).into_iter().chain(columns).collect()
    }

    fn comment(&self, table: &Layout, column: &TypedColumn) -> String {
        let sql = self.sql();
        let (table, name) = (sql.table(&table.name), sql.name(&column.name));
        format!("COMMENT ON COLUMN {table}.{name} IS {}", sql.text(&column.comment))
    }

    /// The condition on `pg_class c` and `pg_namespace n` for a table.
    pub fn is_named(&self, table: &TableName) -> String {
        format!(
            "{} AND c.relname = {}",
            self.is_schema(table),
            self.sql().text(table.table.as_str())
        )
    }

    fn is_schema(&self, table: &TableName) -> String {
        let schema = table.schema.as_ref().map(|name| self.sql().text(name.as_str()));
        format!("n.nspname = {}", schema.unwrap_or("current_schema()".into()))
    }
}

#[async_trait]
impl Storage for PostgresTables {
    fn sql(&self) -> &'static dyn Dialect {
        dialect_of(EngineKind::Postgres)
    }

    async fn find(&self, run: &mut Run<'_>, table: &TableName) -> Result<Option<String>, Halt> {
        run.look_up(format!(
            "SELECT obj_description(c.oid, 'pg_class')\n\
             FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace\nWHERE {}",
            self.is_named(table)
        ))
        .await
    }

    async fn has_schema(&self, run: &mut Run<'_>, table: &TableName) -> Result<bool, Halt> {
        let query = format!("SELECT n.nspname FROM pg_namespace n WHERE {}", self.is_schema(table));
        Ok(run.look_up(query).await?.is_some())
    }

    fn create(&self, table: &Layout) -> Result<String, Message> {
        let sql = self.sql();
        let index = (table.partition.iter())
            .map(|name| format!("CREATE INDEX ON {} ({})", sql.table(&table.name), sql.name(name)));
        Ok(unit([self.definition(table)?].into_iter().chain(index).chain(self.comments(table))))
    }

    fn add_column(&self, table: &Layout, column: &TypedColumn) -> String {
        let (name, added) = (self.sql().table(&table.name), self.sql().name(&column.name));
        unit([
            format!("ALTER TABLE {name} ADD COLUMN {added} {}", column.type_name),
            self.comment(table, column),
        ])
    }

    async fn replace(
        &self,
        run: &mut Run<'_>,
        table: &Layout,
        part: &str,
        rows: Select,
    ) -> Result<(), Halt> {
        let sql = self.sql();
        run.write(unit([
            format!("DELETE FROM {}{}", sql.table(&table.name), table.where_part(part, sql)),
            self.insert(&table.name, &table.with_part(rows, part, sql)),
        ]))
        .await
    }
}
