//! Inserts and upserts that work on any entity.

use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{
    ActiveModelTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, Iterable,
    PrimaryKeyToColumn, Value,
};

use crate::{Error, Result};

/// This is well under every database's limit on bound values.
pub(crate) const ROWS_A_STATEMENT: usize = 500;

pub(crate) fn active<M, A>(rows: impl IntoIterator<Item = M>) -> impl Iterator<Item = A>
where
    M: IntoActiveModel<A> + sea_orm::ModelTrait<Entity: EntityTrait<ActiveModel = A>>,
    A: ActiveModelTrait,
{
    rows.into_iter().map(M::into_active_model)
}

/// PostgreSQL's text cannot hold a NUL, and an engine's message with one must not stop every commit.
fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

fn storable<A: ActiveModelTrait>(mut row: A) -> A {
    for column in <A::Entity as EntityTrait>::Column::iter() {
        if let Some(Value::String(Some(text))) = row.get(column).into_value()
            && text.contains('\0')
        {
            row.set(column, without_nul(&text).into());
        }
    }
    row
}

/// The iterator is boxed, since the compiler cannot show that a future which holds these closures
/// is `Send`.
type Chunks<'a, A> = Box<dyn Iterator<Item = Vec<A>> + Send + 'a>;

fn chunks<'a, A: ActiveModelTrait + 'a>(
    rows: impl Iterator<Item = A> + Send + 'a,
) -> Chunks<'a, A> {
    let mut rows = rows.map(storable);
    let next = move || Some(rows.by_ref().take(ROWS_A_STATEMENT).collect::<Vec<A>>());
    Box::new(std::iter::from_fn(next).take_while(|chunk| !chunk.is_empty()))
}

pub(crate) fn insert<'a, A>(
    db: &'a DatabaseTransaction,
    rows: impl Iterator<Item = A> + Send + 'a,
) -> impl Future<Output = Result<()>>
where
    A: ActiveModelTrait<Entity: EntityTrait<Model: IntoActiveModel<A>>> + 'a,
{
    let chunks = chunks(rows);
    async move {
        for chunk in chunks {
            A::Entity::insert_many(chunk).exec_without_returning(db).await?;
        }
        Ok(())
    }
}

/// With a guard, every row that exists already must meet its condition.
pub(crate) fn upsert<'a, A>(
    db: &'a DatabaseTransaction,
    rows: impl Iterator<Item = A> + Send + 'a,
    guard: Option<(&'static str, Expr)>,
) -> impl Future<Output = Result<()>>
where
    A: ActiveModelTrait<Entity: EntityTrait<Model: IntoActiveModel<A>>> + 'a,
{
    let chunks = chunks(rows);
    async move {
        for chunk in chunks {
            let count = chunk.len() as u64;
            let replace = replacing::<A::Entity>()
                .action_and_where_option(guard.clone().map(|(_, condition)| condition))
                .to_owned();
            let written = A::Entity::insert_many(chunk)
                .on_conflict(replace)
                .exec_without_returning(db)
                .await?;
            if let Some((table, _)) = guard.as_ref().filter(|_| written != count) {
                return Err(Error::Unexpected(table));
            }
        }
        Ok(())
    }
}

/// On a conflict of the primary key, takes every other column from the new row.
pub(crate) fn replacing<E: EntityTrait>() -> OnConflict {
    let others = E::Column::iter().filter(|&column| E::PrimaryKey::from_column(column).is_none());
    OnConflict::columns(E::PrimaryKey::iter()).update_columns(others).to_owned()
}

/// Inserts a row unless its key is taken.
pub(crate) async fn add<A>(db: &DatabaseTransaction, row: A) -> Result<u64>
where
    A: ActiveModelTrait<Entity: EntityTrait<Model: IntoActiveModel<A>>>,
{
    let keep =
        OnConflict::columns(<A::Entity as EntityTrait>::PrimaryKey::iter()).do_nothing().to_owned();
    Ok(A::Entity::insert(storable(row)).on_conflict(keep).exec_without_returning(db).await?)
}
