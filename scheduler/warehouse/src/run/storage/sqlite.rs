//! The tables of the embedded engine.

use async_trait::async_trait;
use rota_core::sql::StatementKind;
use rota_message::Message;

use super::{Layout, Storage, TypedColumn};
use crate::TableName;
use crate::dialect::{Dialect, Sqlite, family};
use crate::run::{Halt, Run};
use crate::select::Select;

pub(super) async fn open(run: &mut Run<'_>, table: &TableName) -> Result<Box<dyn Storage>, Halt> {
    if table.schema.is_some() {
        let schema = Sqlite.sql().schema(table);
        run.send(StatementKind::Session, format!("CREATE SCHEMA IF NOT EXISTS {schema}")).await?;
    }
    Ok(Box::new(Sqlite))
}

/// SQLite has no COMMENT, but keeps those in a table's text.
fn commented(column: &TypedColumn) -> String {
    let definition = format!("{} {}", Sqlite.sql().name(&column.name), column.type_name);
    format!("{} /* {} */", definition.trim_end(), column.comment.replace("*/", "* /"))
}

#[async_trait]
impl Storage for Sqlite {
    fn sql(&self) -> &'static dyn Dialect {
        &Self
    }

    async fn find(&self, run: &mut Run<'_>, table: &TableName) -> Result<Option<String>, Halt> {
        let catalog = self.sql().table(&table.sibling("sqlite_schema"));
        let name = self.text(table.table.as_str());
        run.look_up(format!("SELECT sql FROM {catalog} WHERE name = {name} COLLATE NOCASE")).await
    }

    async fn has_schema(&self, _: &mut Run<'_>, _: &TableName) -> Result<bool, Halt> {
        Ok(true)
    }

    fn create(&self, table: &Layout) -> Result<String, Message> {
        let columns: Vec<String> = table.all_columns(self).iter().map(commented).collect();
        Ok(format!(
            "CREATE TABLE IF NOT EXISTS {} (\n  -- {}\n  {}\n)",
            self.sql().table(&table.name),
            table.comment,
            columns.join(",\n  ")
        ))
    }

    fn add_column(&self, table: &Layout, column: &TypedColumn) -> String {
        format!("ALTER TABLE {} ADD COLUMN {}", self.sql().table(&table.name), commented(column))
    }

    fn hand_over(&self, _: &TableName, _: &str) -> Option<String> {
        None
    }

    async fn replace(
        &self,
        run: &mut Run<'_>,
        table: &Layout,
        part: &str,
        rows: Select,
    ) -> Result<(), Halt> {
        let name = self.sql().table(&table.name);
        run.transaction(
            "BEGIN",
            [
                format!("DELETE FROM {name}{}", table.where_part(part, self)),
                self.insert(&table.name, &table.with_part(rows, part, self)),
            ],
        )
        .await
    }

    fn column_type(&self, found: &str) -> String {
        found.into()
    }

    /// SQLite does replace atomically. Saying that it does not makes every test exercise the
    /// recovery that Hive needs.
    fn replaces_atomically(&self) -> bool {
        false
    }

    /// A computed column has no type, and one without a type keeps any value.
    fn holds(&self, stored: &str, new: &str) -> bool {
        stored.is_empty() || new.is_empty() || family(stored) == family(new)
    }
}
