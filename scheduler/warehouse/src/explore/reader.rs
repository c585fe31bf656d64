//! All that an inquiry needs of the world.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use rota_core::TaskName;

use super::{Producers, Refusal};
use crate::Answer;
use crate::dialect::Dialect;

#[async_trait]
pub trait Reader: Send {
    async fn read(&mut self, sql: &str) -> Result<Answer, Refusal>;

    async fn producers(&mut self, tasks: &BTreeSet<TaskName>) -> Result<Producers, Refusal>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
    pub sql: String,
    /// The statement is a check, and gives none of the numbers.
    pub is_check: bool,
}

/// Sends each statement once, and keeps them all for showing.
pub(super) struct Session<'a> {
    pub reader: &'a mut dyn Reader,
    pub sql: &'static dyn Dialect,
    pub sent: Vec<Sent>,
    answers: BTreeMap<String, Answer>,
}

impl<'a> Session<'a> {
    pub fn new(reader: &'a mut dyn Reader, sql: &'static dyn Dialect) -> Self {
        Self { reader, sql, sent: Vec::new(), answers: BTreeMap::new() }
    }

    pub async fn check(&mut self, sql: String) -> Result<Answer, Refusal> {
        self.send(Sent { sql, is_check: true }).await
    }

    pub async fn numbers(&mut self, sql: String) -> Result<Answer, Refusal> {
        self.send(Sent { sql, is_check: false }).await
    }

    async fn send(&mut self, statement: Sent) -> Result<Answer, Refusal> {
        if let Some(answer) = self.answers.get(&statement.sql) {
            return Ok(answer.clone());
        }
        for setting in if self.sent.is_empty() { self.sql.settings() } else { &[] } {
            let sql = format!("SET {setting}");
            self.reader.read(&sql).await?;
            self.sent.push(Sent { sql, is_check: true });
        }
        let answer = self.reader.read(&statement.sql).await?;
        self.answers.insert(statement.sql.clone(), answer.clone());
        self.sent.push(statement);
        Ok(answer)
    }
}
