//! Copying a whole installation, for a backup, a restore or a move.
//!
//! One side is always SQLite, whose catalog names the tables and columns, so none can be left out.

use std::path::Path;

use rota_migrations::{Migrator, MigratorTrait};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query};
use sea_orm::sqlx::sqlite::SqliteConnectOptions;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, QueryResult, Statement,
    TransactionTrait, Value,
};

use crate::open::{column, formats, sqlite_pool};
use crate::{Error, Result, Store};

const ROWS_A_STATEMENT: u64 = 500;

/// Copies any SQLite file as it is at one moment, while others write to it.
pub async fn copy_sqlite(from: &Path, to: &Path) -> Result<()> {
    let db = sqlite_pool(SqliteConnectOptions::new().filename(from), 1);
    let to = Value::from(to.to_string_lossy().into_owned());
    db.execute_raw(Statement::from_sql_and_values(DbBackend::Sqlite, "VACUUM INTO $1", [to]))
        .await?;
    Ok(db.close().await?)
}

struct Table {
    name: String,
    /// Each column comes with its type in SQLite.
    columns: Vec<(String, String)>,
    /// These are positions in `columns`.
    key: Vec<usize>,
}

impl Store {
    /// Copies one moment of the state into an empty database, all or nothing, in the same format.
    /// A copy that `is_backup` dispatches nothing until an administrator confirms.
    pub async fn copy_to(&self, target: &Self, is_backup: bool) -> Result<()> {
        let from = self.readers.begin().await?;
        if self.is_postgres() {
            from.execute_unprepared("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ").await?;
        }
        let to = target.writer.unfenced().begin().await?;
        let format = formats(&from).await?.len();
        if !formats(&to).await?.is_empty() {
            return Err(Error::NotEmpty);
        }
        Migrator::up(&to, Some(format as u32)).await?;
        for table in tables(if self.is_postgres() { &to } else { &from }).await? {
            table.copy(&from, &to).await?;
        }
        let mark =
            format!("UPDATE installation SET place = NULL, restored = restored OR {is_backup}");
        to.execute_unprepared(&mark).await?;
        to.commit().await?;
        Ok(from.commit().await?)
    }
}

/// The tables come in the order of their creation, so each follows those that it refers to.
pub(crate) async fn table_names(sqlite: &impl ConnectionTrait) -> Result<Vec<String>> {
    let names = "SELECT name FROM sqlite_master WHERE type = 'table' \
         AND name NOT IN ('sqlite_sequence', 'seaql_migrations') ORDER BY rowid";
    column(sqlite, names).await
}

async fn tables(sqlite: &DatabaseTransaction) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for name in table_names(sqlite).await?.into_iter().filter(|name| name != "lease") {
        let info = |what| format!("SELECT {what} FROM pragma_table_info('{name}')");
        let names: Vec<String> = column(sqlite, &info("name")).await?;
        let types: Vec<String> = column(sqlite, &info("lower(type)")).await?;
        let key: Vec<i32> = column(sqlite, &(info("cid") + " WHERE pk > 0 ORDER BY pk")).await?;
        let key = key.into_iter().map(|position| position as usize).collect();
        tables.push(Table { name, columns: names.into_iter().zip(types).collect(), key });
    }
    Ok(tables)
}

impl Table {
    async fn copy(&self, from: &DatabaseTransaction, to: &DatabaseTransaction) -> Result<()> {
        let mut after = None;
        loop {
            let rows = self.read(from, after).await?;
            let Some(last) = rows.last() else { break };
            after = Some(self.key.iter().map(|&position| last[position].clone()).collect());
            let mut insert = Query::insert();
            insert.into_table(self.name.clone());
            insert.columns(self.columns.iter().map(|(name, _)| name.clone()));
            for row in rows {
                insert.values_panic(row.into_iter().map(Expr::from));
            }
            to.execute(&insert).await?;
        }
        let (name, (id, kind)) = (&self.name, &self.columns[self.key[0]]);
        if to.get_database_backend() == DbBackend::Postgres && is_integer(kind) {
            // This moves the sequence past the copied ids. It does nothing for a column that has no
            // sequence.
            let go_on = format!(
                r#"SELECT setval(pg_get_serial_sequence('{name}', '{id}'), max("{id}")) FROM "{name}""#
            );
            to.execute_unprepared(&go_on).await?;
        }
        Ok(())
    }

    async fn read(
        &self,
        db: &DatabaseTransaction,
        after: Option<Vec<Value>>,
    ) -> Result<Vec<Vec<Value>>> {
        let key = || self.key.iter().map(|&at| (self.name.clone(), self.columns[at].0.clone()));
        let mut select = Query::select();
        select.from(self.name.clone()).limit(ROWS_A_STATEMENT);
        select.order_by_columns(key().map(|column| (column, Order::Asc)));
        for (name, kind) in &self.columns {
            let value = Expr::col(name.clone());
            select.expr(if is_integer(kind) { value.cast_as("bigint") } else { value });
        }
        if let Some(after) = after {
            let after = Expr::tuple(after.into_iter().map(Expr::from));
            select.and_where(Expr::tuple(key().map(Expr::col)).gt(after));
        }
        let values = |row: &QueryResult| {
            self.columns.iter().enumerate().map(|(at, (_, kind))| value(row, at, kind)).collect()
        };
        db.query_all(&select).await?.iter().map(values).collect()
    }
}

fn is_integer(kind: &str) -> bool {
    matches!(kind, "integer" | "bigint")
}

fn value(row: &QueryResult, at: usize, kind: &str) -> Result<Value> {
    Ok(match kind {
        "text" => row.try_get_by_index::<Option<String>>(at)?.into(),
        "boolean" => row.try_get_by_index::<Option<bool>>(at)?.into(),
        "blob" => row.try_get_by_index::<Option<Vec<u8>>>(at)?.into(),
        "double" => row.try_get_by_index::<Option<f64>>(at)?.into(),
        _ if is_integer(kind) => row.try_get_by_index::<Option<i64>>(at)?.into(),
        _ => return Err(DbErr::Type(format!("a column of type {kind} cannot be copied")).into()),
    })
}
