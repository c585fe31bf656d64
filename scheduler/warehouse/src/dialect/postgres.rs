//! PostgreSQL, whose spelling Hologres shares.

use async_trait::async_trait;

use super::hologres::Hologres;
use super::storage::block;
use super::{Dialect, Layout, Storage, Typed, backslashed, standard_aggregate, standard_operation};
use crate::run::{Halt, Run};
use crate::select::Select;
use crate::{Agg, Engine, Name, Operation, SHORTEST_LIMIT_BYTES as MAX_NAME_BYTES, TableName};

pub(super) struct Postgres {
    pub is_hologres: bool,
}

/// Plain tables, with an index on the partition column.
pub(super) struct Tables;

#[async_trait]
impl Dialect for Postgres {
    async fn storage(&self, _: &mut Run<'_>, _: &TableName) -> Result<Box<dyn Storage>, Halt> {
        Ok(if self.is_hologres { Box::new(Hologres) } else { Box::new(Tables) })
    }

    /// The E form means the same whatever `standard_conforming_strings` is.
    fn text(&self, text: &str) -> String {
        let prefix = if text.contains(['\\', '\n', '\r']) { "E" } else { "" };
        format!("{prefix}'{}'", backslashed(text, "''"))
    }

    fn text_type(&self) -> &'static str {
        "text"
    }

    fn double_type(&self) -> &'static str {
        "double precision"
    }

    fn digits_of(&self, value: &str) -> String {
        format!("to_char({value}, 'YYYYMMDD')")
    }

    /// Only a numeric can be rounded to some places.
    fn operation(&self, operation: Operation, left: &str, right: &str) -> String {
        match operation {
            Operation::Round if !self.is_hologres => {
                format!("round(CAST({left} AS numeric), {right})")
            }
            Operation::Round => format!("round(CAST({left} AS decimal(38,12)), {right})"),
            _ => standard_operation(operation, left, right, self.double_type()),
        }
    }

    /// A sum of reals is kept in a real. Times one they are doubles, and other numbers are the same.
    fn aggregate(&self, agg: Agg, of: &str) -> String {
        match (agg, of.chars().all(|c| c.is_alphanumeric() || c == '_')) {
            (Agg::Sum, true) => format!("sum({of} * 1)"),
            (Agg::Sum, false) => format!("sum(({of}) * 1)"),
            _ => standard_aggregate(agg, of, self.double_type()),
        }
    }

    fn as_number(&self, value: &str, type_name: &str) -> Option<String> {
        match type_name {
            "interval" => Some(format!("EXTRACT(EPOCH FROM {value})")),
            "money" => Some(format!("CAST({value} AS numeric)")),
            _ => None,
        }
    }

    fn digest(&self, values: &[String]) -> String {
        let texts: Vec<String> =
            values.iter().map(|value| format!("quote_nullable(CAST({value} AS text))")).collect();
        let hex = format!("'x' || substr(md5({}), 1, 15)", texts.join(" || ',' || "));
        format!("CAST(sum(CAST(CAST({hex} AS bit(60)) AS bigint)) AS text)")
    }

    fn digits_in(&self, text: &str) -> String {
        format!("regexp_replace({text}, '[^0-9]', '', 'g')")
    }

    fn instant_of(&self, value: &str) -> String {
        format!("to_char({value}, 'YYYYMMDDHH24MISSUS')")
    }

    /// That is the limit of Hologres's HTTP API.
    fn max_rows(&self) -> usize {
        if self.is_hologres { 1000 } else { 50_000 }
    }

    fn comparable(&self, value: &str, type_name: &str) -> Option<String> {
        match type_name {
            "json" => Some(format!("CAST({value} AS jsonb)")),
            "xml" | "point" | "line" | "lseg" | "box" | "path" | "polygon" | "circle"
            | "json[]" => Some(format!("CAST({value} AS text)")),
            _ => None,
        }
    }

    /// A union of two bare NULLs is text, which no number can then join.
    fn null_like(&self, column: &str, from: &str) -> String {
        format!("(SELECT {column} FROM {from} LIMIT 0)")
    }
}

/// One request, so that it needs no session.
pub(super) fn unit(statements: impl IntoIterator<Item = String>) -> String {
    format!("BEGIN;\n{};\nCOMMIT", statements.into_iter().collect::<Vec<_>>().join(";\n"))
}

pub(super) fn check_lengths<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<(), String> {
    names.into_iter().find(|name| name.as_str().len() > MAX_NAME_BYTES).map_or(Ok(()), |name| {
        Err(format!(
            "The engine would cut the name {name} at {MAX_NAME_BYTES} bytes. Choose a shorter one, or for a table name another with `into`"
        ))
    })
}

impl Tables {
    pub fn definition(&self, table: &Layout) -> Result<String, String> {
        let sql = self.sql();
        check_lengths(table.names().chain([&table.name.table]))?;
        let columns =
            table.all_columns(sql).into_iter().map(|Typed { name, type_name, .. }| {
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

    fn comment(&self, table: &Layout, column: &Typed) -> String {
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
impl Storage for Tables {
    fn sql(&self) -> &'static dyn Dialect {
        Engine::Postgres.dialect()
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

    fn create(&self, table: &Layout) -> Result<String, String> {
        let sql = self.sql();
        let index = (table.partition.iter())
            .map(|name| format!("CREATE INDEX ON {} ({})", sql.table(&table.name), sql.name(name)));
        Ok(unit([self.definition(table)?].into_iter().chain(index).chain(self.comments(table))))
    }

    fn add_column(&self, table: &Layout, column: &Typed) -> String {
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
