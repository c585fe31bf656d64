//! Remembers the environment with which each project was applied.
//!
//! From this format on, a task also carries what was derived from its SQL. The daemon adds that to
//! older tasks when it first loads them.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::text_null;
use sea_orm_migration::sea_orm::DbBackend;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &'static str {
        "m002_environments"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let mut column = text_null("environment");
        // All text is ordered by its bytes, as on SQLite.
        if manager.get_database_backend() == DbBackend::Postgres {
            column.extra(r#"COLLATE "C""#);
        }
        manager.alter_table(Table::alter().table("projects").add_column(column).take()).await
    }
}
