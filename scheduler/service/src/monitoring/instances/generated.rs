//! This module previews the script that a generated task would send.

use std::time::Duration;

use async_trait::async_trait;
use rota_core::TaskName;
use rota_engines::Session;
use rota_message::Message;
use rota_protocol::{Error, Result};
use rota_runtime::{Daemon, NoObserver, answer_of};
use rota_warehouse::{Answer, Driver, Halt, Job, ProducerRecord, Purpose, Record, Statement, Turn};
use tokio_util::sync::CancellationToken;

use crate::monitoring::messages;

const PATIENCE: Duration = Duration::from_secs(15);

struct ScriptCollector {
    daemon: Daemon,
    /// The session reveals the kind of catalog and the columns' types. Without it, the steps that
    /// need them are shown as templates.
    session: Option<Box<dyn Session>>,
    out_of_time: CancellationToken,
    script: Vec<String>,
}

pub(super) async fn script(
    job: Job<'_>,
    daemon: Daemon,
    session: Option<Box<dyn Session>>,
) -> Result<Vec<String>> {
    let out_of_time = CancellationToken::new();
    let _when_done = out_of_time.clone().drop_guard();
    let timer = out_of_time.clone();
    tokio::spawn(async move {
        timer.run_until_cancelled(tokio::time::sleep(PATIENCE)).await;
        timer.cancel();
    });
    let mut collector = ScriptCollector { daemon, session, out_of_time, script: Vec::new() };
    let result = rota_warehouse::run(job, &mut collector).await;
    if let Some(session) = collector.session {
        session.close().await;
    }
    match result {
        Ok(()) => Ok(collector.script),
        Err(Halt::Refused(why)) => Err(Error::invalid("", messages::run_would_stop(&why))),
        Err(Halt::Stopped) => Err(Error::Unavailable),
    }
}

#[async_trait]
impl Driver for ScriptCollector {
    async fn send(
        &mut self,
        Statement { sql, purpose, .. }: Statement,
    ) -> Result<Option<Answer>, Halt> {
        let commented = |line: &str| {
            if line.starts_with("-- ") { line.to_owned() } else { format!("-- {line}") }
        };
        match (purpose, &mut self.session) {
            (Purpose::Run, _) => self.script.push(sql),
            (Purpose::Template, _) => {
                self.script.push(sql.lines().map(commented).collect::<Vec<_>>().join("\n"))
            }
            (Purpose::Describe, Some(session)) => {
                let output =
                    session.execute(&sql, Some(1), &mut NoObserver, &self.out_of_time).await;
                return Ok(output.ok().map(answer_of));
            }
            (Purpose::Describe | Purpose::Inspect, _) => {}
        }
        Ok(None)
    }

    async fn take(&mut self, _: Turn) -> Result<(), Halt> {
        Ok(())
    }

    async fn record(&mut self, _: Vec<Record>) -> Result<(), Halt> {
        Ok(())
    }

    async fn producer_record(&mut self, task: &TaskName) -> Result<ProducerRecord, Halt> {
        let task = task.clone();
        self.daemon
            .read(move |view| Ok(view.producer_record(&task, None)))
            .await
            .map_err(|_| Halt::Stopped)
    }

    fn is_preview(&self) -> bool {
        true
    }

    fn note(&mut self, _: Message) {}
}
