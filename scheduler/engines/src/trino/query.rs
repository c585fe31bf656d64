//! One statement, from its POST to its last page.

use reqwest::header::HeaderMap;
use tokio::time::Instant;

use super::address::{link, statement_path};
use super::handle::{Handle, QueryPosition};
use super::page::{Column, Page};
use super::progress::Progress;
use super::query_client::{CANCELLED, QueryClient};
use super::{messages, verdict};
use crate::redactor::MAX_NOTE_CHARS;
use crate::rows::Collector;
use crate::{Accepted, Failure, Output};

pub(super) struct Query<'a> {
    query_client: QueryClient<'a>,
    rows: Collector,
    progress: Progress,
    started: Instant,
    position: QueryPosition,
}

impl<'a> Query<'a> {
    pub fn new(query_client: QueryClient<'a>, keep_rows: Option<usize>) -> Self {
        Self {
            progress: Progress::new(query_client.client.timing.quiet),
            query_client,
            rows: Collector::new(keep_rows),
            started: Instant::now(),
            position: QueryPosition::default(),
        }
    }

    pub async fn run(mut self, sql: &str, headers: HeaderMap) -> Result<Output, Failure> {
        let submitted = self
            .query_client
            .cancel
            .run_until_cancelled(self.query_client.submit(sql, headers))
            .await;
        let page = submitted.ok_or(Failure::NEVER_STARTED)??;
        self.position.id.clone_from(&page.id);
        if let Some(next_uri) = &page.next_uri {
            self.announce(&page, next_uri).await?;
        }
        match self.absorb(page) {
            Ok(None) => Ok(self.rows.output),
            Ok(Some(_)) => self.follow().await,
            // The query has not started, and is forgotten if nobody polls it.
            Err(End::ByTrino(failure) | End::ByRota(failure)) => Err(failure),
        }
    }

    /// Asking for a page again is harmless, and starts the query only if it never started.
    pub async fn resume(mut self, position: QueryPosition) -> Result<Output, Failure> {
        let output = &mut self.rows.output;
        (output.row_count, output.update_count) = (position.row_count, position.update_count);
        self.position = position;
        self.follow().await
    }

    async fn follow(mut self) -> Result<Output, Failure> {
        let address = &self.query_client.client.address;
        let failure = loop {
            let page = match self.query_client.poll(&address.url(&self.position.path)).await {
                Ok(page) => page,
                Err(failure) => break failure,
            };
            let next = match self.absorb(page) {
                Ok(None) => return Ok(self.rows.output),
                Ok(Some(next)) => next,
                Err(End::ByTrino(failure)) => return Err(failure),
                Err(End::ByRota(failure)) => break failure,
            };
            let needs_saving = !self.position.still_leads_to(&next);
            self.position.path = next;
            if needs_saving {
                let handle = self.handle();
                if let Err(reason) = self.query_client.observer.advanced(handle).await {
                    break Failure::not_followed(reason);
                }
            }
        };
        Err(self.query_client.give_up(address.url(&self.position.path), failure).await)
    }

    fn handle(&mut self) -> String {
        let output = &self.rows.output;
        (self.position.row_count, self.position.update_count) =
            (output.row_count, output.update_count);
        Handle::write(self.query_client.state, Some(&self.position))
    }

    /// Has the handle saved. This is the last point at which the statement can be withdrawn for
    /// certain.
    async fn announce(&mut self, page: &Page, next_uri: &str) -> Result<(), Failure> {
        let client = self.query_client.client;
        self.position.path = statement_path(next_uri).unwrap_or_default();
        if !self.position.is_usable() {
            return Err(Failure::Rejected(
                client.foreign(messages::trino_reply_unusable_id()).message,
            ));
        }
        let link = page.info_uri.as_ref().and_then(|uri| link(&client.address, uri, next_uri));
        let accepted = Accepted {
            handle: Some(self.handle()),
            query_id: Some(client.redactor.quote(&page.id, MAX_NOTE_CHARS)),
            link: (link.map(String::from))
                .filter(|link| client.redactor.quote(link, MAX_NOTE_CHARS) == *link),
        };
        let failure = match self.query_client.observer.accepted(accepted).await {
            Err(reason) => Failure::not_recorded(reason),
            Ok(()) if self.query_client.cancel.is_cancelled() => Failure::NEVER_STARTED,
            Ok(()) => return Ok(()),
        };
        Err(self.query_client.give_up(client.address.url(&self.position.path), failure).await)
    }

    /// Takes in a page, and gives the path of the next one.
    fn absorb(&mut self, page: Page) -> Result<Option<String>, End> {
        let client = self.query_client.client;
        for warning in page.warnings.iter().flatten() {
            let line =
                format!("warning: {}", client.redactor.quote(&warning.message, MAX_NOTE_CHARS));
            if self.progress.is_new_warning(&line) {
                self.query_client.observer.note(line);
            }
        }
        if let Some(error) = &page.error {
            return Err(End::ByTrino(
                if self.query_client.is_stopping() && error.error_name == "USER_CANCELED" {
                    CANCELLED
                } else {
                    verdict::classify(error, self.position.was_finishing, &client.redactor)
                },
            ));
        }
        if let Some(line) = self.progress.line(&page.stats, self.started.elapsed()) {
            self.query_client.observer.note(client.redactor.quote(&line, MAX_NOTE_CHARS));
        }
        self.position.was_finishing |= page.stats.state == "FINISHING";
        self.position.is_update |= page.update_type.is_some();

        let output = &mut self.rows.output;
        output.update_count = page.update_count.or(output.update_count);
        if let Some(columns) = page.columns {
            output.column_types = columns.iter().map(Column::type_in_ddl).collect();
            output.columns = columns.into_iter().map(|column| column.name).collect();
        }
        for row in page.data.iter().flatten() {
            let unreadable = |_| client.foreign(messages::trino_reply_unreadable_row()).message;
            if let Err(why) = self.rows.push(|| serde_json::from_str(row.get()).map_err(unreadable))
            {
                let failure =
                    if self.position.is_update { Failure::Unknown } else { Failure::Rejected };
                return Err(End::ByRota(failure(why)));
            }
        }
        match page.next_uri.as_deref().map(statement_path) {
            Some(Some(path)) => Ok(Some(path)),
            None if page.stats.state == "FINISHED" => Ok(None),
            _ => Err(End::ByRota(Failure::Unknown(
                client.foreign(messages::trino_reply_unusable_next_uri()).message,
            ))),
        }
    }
}

enum End {
    ByTrino(Failure),
    /// The query may still be running.
    ByRota(Failure),
}
