//! Tenants, users, grants, tokens and sessions.

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder,
};

use crate::batch::append_audit;
use crate::rows::{self, grant, session, token, user};
use crate::writes::{add, replacing};
use crate::{Result, Store};

#[derive(Debug)]
pub enum AccessChange {
    AddTenant(rows::Tenant),
    AddUser(rows::User),
    RemoveUser(String),
    /// This also ends the user's sessions.
    SetPassword {
        user: String,
        hash: String,
    },
    /// This makes the token the user's only way in, and creates the user if need be.
    Reset(rows::User, rows::Token),
    Grant(rows::Grant),
    Revoke {
        user: String,
        scope: String,
    },
    AddToken(rows::Token),
    RemoveToken {
        user: String,
        id: String,
    },
    /// This also clears away the sessions that have expired by `now`.
    AddSession {
        session: rows::Session,
        now: i64,
    },
    RemoveSession(String),
}

impl Store {
    /// Returns false, and audits nothing, if what it adds exists or what it changes does not.
    pub async fn change_access(
        &self,
        change: AccessChange,
        audit: Vec<rows::AuditEntry>,
    ) -> Result<bool> {
        let db = self.writer.begin().await?;
        let is_changed = apply(&db, change).await? > 0;
        if is_changed {
            append_audit(&db, audit).await?;
        }
        db.commit().await?;
        Ok(is_changed)
    }

    pub async fn user(&self, name: &str) -> Result<Option<rows::User>> {
        Ok(user::Entity::find_by_id(name).one(&self.readers).await?)
    }

    pub async fn users(&self) -> Result<Vec<rows::User>> {
        Ok(user::Entity::find().order_by_asc(user::Column::Name).all(&self.readers).await?)
    }

    pub async fn grants_of(&self, user: &str) -> Result<Vec<rows::Grant>> {
        let grants = grant::Entity::find().filter(grant::Column::UserName.eq(user));
        Ok(grants.order_by_asc(grant::Column::Scope).all(&self.readers).await?)
    }

    pub async fn grants_in(&self, tenant: &str) -> Result<Vec<rows::Grant>> {
        Ok(grant::Entity::find()
            .filter(grant::Column::Tenant.eq(tenant))
            .all(&self.readers)
            .await?)
    }

    pub async fn token(&self, hash: &str) -> Result<Option<rows::Token>> {
        Ok(token::Entity::find().filter(token::Column::Hash.eq(hash)).one(&self.readers).await?)
    }

    pub async fn tokens_of(&self, user: &str) -> Result<Vec<rows::Token>> {
        Ok(token::Entity::find()
            .filter(token::Column::UserName.eq(user))
            .all(&self.readers)
            .await?)
    }

    pub async fn session(&self, hash: &str) -> Result<Option<rows::Session>> {
        Ok(session::Entity::find_by_id(hash).one(&self.readers).await?)
    }
}

/// Returns the number of rows that the change was about.
async fn apply(db: &DatabaseTransaction, change: AccessChange) -> Result<u64> {
    let end_sessions =
        |user: &str| session::Entity::delete_many().filter(session::Column::UserName.eq(user));
    let tokens_of =
        |user: &str| token::Entity::delete_many().filter(token::Column::UserName.eq(user));
    Ok(match change {
        AccessChange::AddTenant(row) => add(db, row.into_active_model()).await?,
        AccessChange::AddUser(row) => add(db, row.into_active_model()).await?,
        AccessChange::RemoveUser(name) => {
            user::Entity::delete_by_id(name).exec(db).await?.rows_affected
        }
        AccessChange::SetPassword { user, hash } => {
            end_sessions(&user).exec(db).await?;
            let update =
                user::Entity::update_many().col_expr(user::Column::PasswordHash, Expr::value(hash));
            update.filter(user::Column::Name.eq(user)).exec(db).await?.rows_affected
        }
        AccessChange::Reset(user, token) => {
            end_sessions(&user.name).exec(db).await?;
            tokens_of(&user.name).exec(db).await?;
            let insert = user::Entity::insert(user.into_active_model());
            insert.on_conflict(replacing::<user::Entity>()).exec_without_returning(db).await?;
            add(db, token.into_active_model()).await?
        }
        AccessChange::Grant(row) => {
            let insert = grant::Entity::insert(row.into_active_model());
            insert.on_conflict(replacing::<grant::Entity>()).exec_without_returning(db).await?
        }
        AccessChange::Revoke { user, scope } => {
            grant::Entity::delete_by_id((user, scope)).exec(db).await?.rows_affected
        }
        AccessChange::AddToken(row) => add(db, row.into_active_model()).await?,
        AccessChange::RemoveToken { user, id } => {
            tokens_of(&user).filter(token::Column::Id.eq(id)).exec(db).await?.rows_affected
        }
        AccessChange::AddSession { session, now } => {
            session::Entity::delete_many()
                .filter(session::Column::ExpiresAt.lte(now))
                .exec(db)
                .await?;
            add(db, session.into_active_model()).await?
        }
        AccessChange::RemoveSession(hash) => {
            session::Entity::delete_by_id(hash).exec(db).await?.rows_affected
        }
    })
}
