//! Stores the errors of attempts and deliveries as JSON, so that each can hold its words in every
//! language, and gives an open instance's action a column of its own.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::big_integer_null;
use sea_orm_migration::sea_orm::DbBackend;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &'static str {
        "m003_messages"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let column = big_integer_null("operation");
        manager.alter_table(Table::alter().table("instances").add_column(column).take()).await?;
        let (quoted, operation) = match manager.get_database_backend() {
            DbBackend::Postgres => ("to_json(error)::text", "(open::json ->> 'operation')::bigint"),
            _ => ("json_quote(error)", "json_extract(open, '$.operation')"),
        };
        for statement in [
            format!("UPDATE attempts SET error = {quoted} WHERE error IS NOT NULL"),
            format!("UPDATE deliveries SET error = {quoted} WHERE error IS NOT NULL"),
            format!("UPDATE instances SET operation = {operation} WHERE open IS NOT NULL"),
        ] {
            manager.get_connection().execute_unprepared(&statement).await?;
        }
        Ok(())
    }
}
