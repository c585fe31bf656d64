//! Replies kept under idempotency keys.

use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use crate::rows::{self, reply};
use crate::writes::add;
use crate::{Result, Store};

impl Store {
    /// Takes a key for a request, or returns the row that holds it. Rows older than
    /// `forget_before` are cleared away first.
    pub async fn claim_key(
        &self,
        claim: rows::Reply,
        forget_before: i64,
    ) -> Result<Option<rows::Reply>> {
        let db = self.writer.begin().await?;
        reply::Entity::delete_many()
            .filter(reply::Column::CreatedAt.lt(forget_before))
            .exec(&db)
            .await?;
        let holder = reply::Entity::find_by_id((claim.user_name.clone(), claim.key.clone()));
        let is_taken = add(&db, claim.into_active_model()).await? == 0;
        let holder = if is_taken { holder.one(&db).await? } else { None };
        db.commit().await?;
        Ok(holder)
    }

    pub async fn keep_reply(&self, row: rows::Reply) -> Result<()> {
        let db = self.writer.begin().await?;
        row.into_active_model().reset_all().update(&db).await?;
        Ok(db.commit().await?)
    }

    pub async fn release_key(&self, user: &str, key: &str) -> Result<()> {
        let db = self.writer.begin().await?;
        reply::Entity::delete_by_id((user.to_owned(), key.to_owned())).exec(&db).await?;
        Ok(db.commit().await?)
    }
}
