//! The handle to the database. Each other file adds the queries of one topic to it.

use sea_orm::DatabaseConnection;

use crate::writer::{Fence, Writer};

#[derive(Clone)]
pub struct Store {
    pub(crate) writer: Writer,
    pub(crate) readers: DatabaseConnection,
}

impl Store {
    /// Every write then fails once the fence's term is over.
    pub fn fenced(self, fence: Fence) -> Self {
        Self { writer: self.writer.fenced(fence), ..self }
    }
}
