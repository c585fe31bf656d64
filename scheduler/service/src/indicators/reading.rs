//! This module runs an inquiry on its engine, with limits on time and on concurrent queries.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use chrono_tz::Tz;
use rota_core::TaskName;
use rota_engines::{Session, SessionOptions};
use rota_protocol::{Error, Result};
use rota_runtime::{Daemon, NoObserver, View, answer_of};
use rota_warehouse::Answer;
use rota_warehouse::explore::{CheckedQuestion, Producers, Reader, Refusal, Table};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::access::Caller;
use crate::service::Service;

/// The statements that give numbers have a LIMIT below this, and the others give days.
const MAX_ROWS: usize = 100_000;

struct Connected {
    daemon: Daemon,
    session: Box<dyn Session>,
    cancel: CancellationToken,
}

impl Service {
    pub(super) async fn inquire(
        &self,
        caller: &Caller,
        inquiry: CheckedQuestion,
        zone: Tz,
        timeout_secs: u32,
    ) -> Result<Result<Table, Refusal>> {
        let deadline = Instant::now() + Duration::from_secs(timeout_secs.into());
        let source = inquiry.source.clone();
        let find = move |view: &View| {
            Ok((view.engine(&source).map_err(Error::Engine)?, view.engine_kind(Some(&source))))
        };
        let (engine, dialect) = self.daemon.read(find).await?;
        let place = self.catalogs.places(&inquiry.source).acquire_owned();
        let Ok(place) = timeout_at(deadline, place).await else { return Ok(Err(Refusal::Busy)) };
        let session = engine.session(SessionOptions {
            time_zone: Some(zone.name().to_owned()),
            label: format!("rota explore by {}", caller.name),
        });
        let daemon = self.daemon.clone();
        let query = self.daemon.ad_hoc.run(|cancel| async move {
            // The permit is held until the engine has ended the query.
            let _place = place;
            let mut reader = Connected { daemon, session, cancel };
            let table = inquiry.answer(dialect, &mut reader).await;
            reader.session.close().await;
            table
        });
        timeout_at(deadline, query).await.unwrap_or(Ok(Err(Refusal::TimedOut(timeout_secs))))
    }
}

#[async_trait]
impl Reader for Connected {
    async fn read(&mut self, sql: &str) -> Result<Answer, Refusal> {
        let output = self.session.execute(sql, Some(MAX_ROWS), &mut NoObserver, &self.cancel).await;
        output.map(answer_of).map_err(|failure| Refusal::Engine(failure.into()))
    }

    async fn producers(&mut self, tasks: &BTreeSet<TaskName>) -> Result<Producers, Refusal> {
        let tasks = tasks.clone();
        let find = move |view: &View| {
            let mut found = Producers::default();
            for name in tasks {
                let producer_record = view.producer_record(&name, None);
                found.add(name, producer_record);
            }
            Ok(found)
        };
        self.daemon.read(find).await.map_err(|error| Refusal::Engine(error.message()))
    }
}
