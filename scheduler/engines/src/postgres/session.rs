//! A script's connection, and what each of its failures left behind.

use std::sync::Arc;

use async_trait::async_trait;
use rota_message::Message;
use tokio_util::sync::CancellationToken;

use super::answer::Answer;
use super::connection::Connection;
use super::outline::Outline;
use super::target::Target;
use super::wire::describe;
use super::{backend, messages};
use crate::engine::announce;
use crate::redactor::MAX_ERROR_CHARS;
use crate::{Failure, Observer, Output, Session, SessionOptions};

const QUERY_CANCELED: &str = "57014";

pub(super) struct PostgresSession {
    target: Arc<Target>,
    options: SessionOptions,
    link: Link,
    /// A failure has rolled the script's transaction back. The server would let a COMMIT pass.
    is_aborted: bool,
}

enum Link {
    Unopened,
    Open(Connection, String),
    Lost,
}

impl PostgresSession {
    pub fn new(target: Arc<Target>, options: SessionOptions) -> Self {
        Self { target, options, link: Link::Unopened, is_aborted: false }
    }

    /// The connection and its handle. The link stays lost unless the caller puts them back.
    async fn take_link(&mut self) -> Result<(Connection, String), Failure> {
        if let Link::Unopened = self.link {
            let mut connection = Connection::open(&self.target, &self.options).await?;
            let handle = backend::handle(&mut connection).await?;
            return Ok((connection, handle));
        }
        if let Link::Open(mut connection, handle) = std::mem::replace(&mut self.link, Link::Lost)
            && !connection.is_closed().await
        {
            return Ok((connection, handle));
        }
        Err(Failure::session_lost())
    }

    fn check(&mut self, sql: &str) -> Result<(), Failure> {
        if sql.contains('\0') {
            return Err(Failure::Rejected(crate::messages::statement_has_nul()));
        }
        if self.is_aborted {
            let outline = Outline::of(sql);
            let ends = ["COMMIT", "END", "ROLLBACK", "ABORT", "BEGIN", "START"];
            let verb = outline.verbs().find(|verb| ends.contains(verb));
            self.is_aborted = verb.is_none();
            if let Some("COMMIT" | "END") = verb {
                let why = messages::postgres_transaction_aborted();
                return Err(Failure::Rejected(why));
            }
        }
        Ok(())
    }

    fn classify(
        &self,
        sql: &str,
        answer: &Answer,
        in_transaction: bool,
        cancel: &CancellationToken,
    ) -> Option<Failure> {
        let (why, is_undone) = match (&answer.unwanted, &answer.error) {
            (None, None) => return None,
            (Some(why), None) => (why.clone(), in_transaction || Outline::of(sql).only_reads()),
            (why, Some(report)) => (
                why.clone().unwrap_or_else(|| report.describe(sql)),
                !report.leaves_doubt() && (in_transaction || !Outline::of(sql).may_commit_unseen()),
            ),
        };
        let why = self.target.redactor.quote_message(&why, MAX_ERROR_CHARS);
        let is_cancel = answer.error.as_ref().is_some_and(|report| report.code == QUERY_CANCELED);
        let may_have_written = answer.has_committed
            || !is_undone
            || (self.target.is_hologres && Outline::of(sql).hologres_may_keep_a_write());
        Some(if is_cancel && cancel.is_cancelled() {
            // Nothing shows that Hologres undoes every write that it has begun.
            Failure::Cancelled { may_have_written: may_have_written || self.target.is_hologres }
        } else if may_have_written {
            Failure::Unknown(why)
        } else {
            Failure::Rejected(why)
        })
    }

    /// The backend notices a lost client only when it next writes to it.
    async fn give_up(
        &mut self,
        handle: &str,
        why: &Message,
        observer: &mut dyn Observer,
    ) -> Failure {
        if let Err(why) = backend::end(&self.target, handle).await {
            observer.left_running(why);
        }
        let why = self.target.redactor.quote_message(why, MAX_ERROR_CHARS);
        Failure::Unknown(crate::messages::statement_contact_lost(&why))
    }
}

#[async_trait]
impl Session for PostgresSession {
    async fn execute(
        &mut self,
        sql: &str,
        keep_rows: Option<usize>,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> Result<Output, Failure> {
        let (mut connection, handle) = match self.link {
            Link::Unopened => (cancel.run_until_cancelled(self.take_link()).await)
                .ok_or(Failure::NEVER_STARTED)??,
            _ => self.take_link().await?,
        };
        self.link = Link::Lost;
        let mut answer = Answer::new(keep_rows);
        let mut failure = self.check(sql).err();
        if failure.is_none() {
            failure = announce(handle.clone(), observer, cancel).await.err();
        }
        if failure.is_none() {
            if let Err(error) = connection.exchange(sql, &mut answer, observer, cancel).await {
                drop(connection);
                let why =
                    answer.error.map_or_else(|| describe(&error), |report| report.describe(sql));
                return Err(self.give_up(&handle, &why, observer).await);
            }
            failure = self.classify(sql, &answer, connection.in_transaction, cancel);
        }
        let mut output = answer.result.output;
        let is_usable = if failure.is_none() {
            let names = type_names(&mut connection, &answer.types).await;
            output.column_types = vec![String::new(); answer.types.len()];
            names.map(|names| output.column_types = names).is_some()
        } else {
            self.is_aborted |= connection.in_transaction;
            !connection.in_transaction || connection.ask("ROLLBACK").await.is_ok()
        };
        if is_usable {
            self.link = Link::Open(connection, handle);
        }
        failure.map_or(Ok(output), Err)
    }

    async fn close(self: Box<Self>) {
        if let Link::Open(connection, _) = self.link {
            connection.close().await;
        }
    }
}

async fn type_names(connection: &mut Connection, types: &[(u32, i32)]) -> Option<Vec<String>> {
    if types.is_empty() {
        return Some(Vec::new());
    }
    let name = |(oid, modifier): &(u32, i32)| format!("pg_catalog.format_type({oid}, {modifier})");
    let sql = format!("SELECT {}", types.iter().map(name).collect::<Vec<_>>().join(", "));
    let row = connection.ask(&sql).await.ok()??;
    let names: Option<Vec<_>> = row.iter().map(|name| name.as_str().map(String::from)).collect();
    names.filter(|names| names.len() == types.len())
}
