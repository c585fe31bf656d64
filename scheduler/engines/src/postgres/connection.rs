//! A connection that has logged in, and its simple queries.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use postgres_protocol::message::backend::Message as BackendMessage;
use postgres_protocol::message::frontend;
use serde_json::Value;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::answer::Answer;
use super::login::{CancelKey, Refusal, log_in};
use super::messages;
use super::report::Report;
use super::target::Target;
use super::wire::{Wire, describe};
use crate::engine::SilentObserver;
use crate::log::ServerLog;
use crate::redactor::MAX_ERROR_CHARS;
use crate::{Failure, Observer, SessionOptions, Step, TestFailure};

/// A cancel that overtakes its query is ignored, so it is repeated.
const CANCEL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Connection {
    target: Arc<Target>,
    wire: Wire,
    key: CancelKey,
    pub in_transaction: bool,
}

impl Connection {
    pub async fn open(target: &Arc<Target>, options: &SessionOptions) -> Result<Self, Refusal> {
        let open = async {
            let mut wire = (Wire::open(target).await)
                .map_err(|TestFailure { step, message }| Refusal::transient(step, message))?;
            let key = log_in(&mut wire, target, options).await?;
            Ok(Self { target: target.clone(), wire, key, in_transaction: false })
        };
        timeout(target.timing.control, open).await.unwrap_or_else(|_| {
            Err(Refusal::transient(
                Step::Address,
                crate::messages::engine_no_answer(&target.address()),
            ))
        })
    }

    /// Whether the server has hung up, or said that it will, since the last request.
    pub async fn is_closed(&mut self) -> bool {
        loop {
            let arrived = tokio::select! {
                biased;
                message = self.wire.receive() => message,
                () = std::future::ready(()) => return false,
            };
            if matches!(arrived, Err(_) | Ok(BackendMessage::ErrorResponse(_))) {
                return true;
            }
        }
    }

    /// Sends a request and reads its whole answer. After an `Err` the connection is of no use.
    pub async fn exchange(
        &mut self,
        sql: &str,
        answer: &mut Answer,
        observer: &mut dyn Observer,
        cancel: &CancellationToken,
    ) -> io::Result<()> {
        let timing = self.target.timing;
        timeout(timing.request, self.wire.send(|out| frontend::query(sql, out))).await??;
        let (mut log, mut stop_by, mut next_cancel) = (ServerLog::default(), None, Instant::now());
        loop {
            if cancel.is_cancelled() || answer.unwanted.is_some() {
                let now = Instant::now();
                if now > *stop_by.get_or_insert(now + timing.lost_contact) {
                    return Err(io::Error::other(messages::postgres_cancel_unconfirmed()));
                }
                // The cancel is awaited, so that it cannot arrive late and stop the next request.
                if now >= next_cancel {
                    let _ = timeout(timing.control, request_cancel(&self.target, self.key)).await;
                    next_cancel = Instant::now() + CANCEL_INTERVAL;
                }
            }
            let message = tokio::select! {
                biased;
                message = self.wire.receive() => message?,
                () = cancel.cancelled(), if stop_by.is_none() => continue,
                () = sleep_until(next_cancel), if stop_by.is_some() => continue,
            };
            match message {
                BackendMessage::ReadyForQuery(body) => {
                    self.in_transaction = body.status() != b'I';
                    return Ok(());
                }
                BackendMessage::NoticeResponse(body) => {
                    let Report { severity, message, .. } = Report::read(body.fields())?;
                    let line = format!("{}: {message}", severity.to_lowercase());
                    log.pass(&line, &self.target.redactor, observer);
                }
                BackendMessage::CopyInResponse(_) => {
                    let why = "Rota has no data to send";
                    self.wire.send(|out| frontend::copy_fail(why, out)).await?;
                }
                other => answer.absorb(other)?,
            }
        }
    }

    /// Runs a quick statement of Rota's own, which returns at most one row.
    pub async fn ask(&mut self, sql: &str) -> Result<Option<Vec<Value>>, Failure> {
        let (mut answer, never) = (Answer::new(Some(1)), CancellationToken::new());
        let patience = self.target.timing.control;
        let ended =
            timeout(patience, self.exchange(sql, &mut answer, &mut SilentObserver, &never)).await;
        let ended = ended.unwrap_or_else(|late| Err(late.into()));
        let failure = if ended.is_ok() { Failure::Rejected } else { Failure::Unreachable };
        let why = match (answer.error, ended) {
            (Some(report), _) => report.describe(sql),
            (None, Err(error)) => describe(&error),
            (None, Ok(())) if let Some(why) = answer.unwanted => why,
            (None, Ok(())) => return Ok(answer.result.output.rows.pop()),
        };
        let why = self.target.redactor.quote_message(&why, MAX_ERROR_CHARS);
        Err(failure(messages::postgres_internal_query_failed(&self.target.address(), &why)))
    }

    /// The server rolls back before it hangs up.
    pub async fn close(mut self) {
        let leave = async {
            let terminate = |out: &mut _| {
                frontend::terminate(out);
                Ok(())
            };
            let _ = self.wire.send(terminate).await;
            while self.wire.receive().await.is_ok() {}
        };
        let _ = timeout(self.target.timing.control, leave).await;
    }
}

/// The server answers by hanging up, once it has signalled the backend.
async fn request_cancel(target: &Target, CancelKey { process, secret }: CancelKey) {
    let Ok(mut wire) = Wire::open(target).await else { return };
    let request = |out: &mut _| {
        frontend::cancel_request(process, secret, out);
        Ok(())
    };
    if wire.send(request).await.is_ok() {
        let _ = wire.receive().await;
    }
}
