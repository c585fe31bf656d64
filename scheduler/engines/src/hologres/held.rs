//! The API has no sessions, so a script's settings are sent again with each later request, and a
//! transaction is held back and sent whole with its COMMIT.

use serde::{Deserialize, Serialize};

use super::messages;
use crate::Failure;
use crate::postgres::Outline;

/// The `;` goes on a new line, since a statement can end in a comment.
const SEPARATOR: &str = "\n;";

/// This is a stored format: the handle of a session between two statements.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct HeldStatements {
    settings: Vec<String>,
    /// This holds the open transaction from its BEGIN on, and is empty if none is open.
    transaction: Vec<String>,
}

pub(super) enum Action {
    Send(String),
    /// The text is a line for the attempt's log.
    Hold(&'static str),
}

#[derive(PartialEq)]
enum Role {
    Setting,
    Begin,
    Commit,
    Rollback,
    Query,
    Other,
}

impl HeldStatements {
    /// This changes nothing, so a statement that could not be sent can be tried again.
    pub fn plan(&self, sql: &str, wants_rows: bool) -> Result<Action, Failure> {
        let is_open = !self.transaction.is_empty();
        Ok(match role(sql) {
            Role::Query if is_open && wants_rows => {
                return Err(Failure::Rejected(messages::hologres_rows_in_transaction()));
            }
            Role::Rollback if is_open => Action::Hold("the transaction is dropped unsent"),
            role if role == Role::Begin || (is_open && role != Role::Commit) => {
                Action::Hold("held back, to be sent with the transaction's COMMIT")
            }
            Role::Setting => Action::Hold("held back, to be sent with each later statement"),
            _ => {
                let held = self.settings.iter().chain(&self.transaction).map(String::as_str);
                Action::Send(held.chain([sql]).collect::<Vec<_>>().join(SEPARATOR))
            }
        })
    }

    /// Takes note of a statement that has succeeded.
    pub fn keep(&mut self, sql: &str) {
        let is_open = !self.transaction.is_empty();
        match role(sql) {
            Role::Commit => {
                let sent = self.transaction.drain(..);
                self.settings.extend(sent.filter(|sql| role(sql) == Role::Setting));
            }
            Role::Rollback => self.abort(),
            role if is_open || role == Role::Begin => self.transaction.push(sql.into()),
            Role::Setting => self.settings.push(sql.into()),
            _ => {}
        }
    }

    pub fn abort(&mut self) {
        self.transaction.clear();
    }
}

fn role(sql: &str) -> Role {
    let outline = Outline::of(sql);
    let [words] = &outline.statements[..] else { return Role::Other };
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["SET", "LOCAL" | "TRANSACTION" | "CONSTRAINTS", ..] => Role::Other,
        ["SET" | "RESET", ..] => Role::Setting,
        ["BEGIN" | "START", ..] => Role::Begin,
        ["COMMIT" | "END", ..] => Role::Commit,
        ["ROLLBACK" | "ABORT"] | ["ROLLBACK" | "ABORT", "WORK" | "TRANSACTION"] => Role::Rollback,
        _ if outline.only_reads() => Role::Query,
        _ => Role::Other,
    }
}
