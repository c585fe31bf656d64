//! `rota logs`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use rota_core::State;
use rota_protocol::time::LocalTime;
use rota_protocol::{AttemptSummary, InstanceDetail, InstanceView, Log, LogLine};
use serde::Serialize;

use super::instances::remarks;
use super::selection::Selection;
use crate::client::{Client, Request, task_path};
use crate::output::{self, Format, minute, note, print, print_json};

const LOOK_EVERY: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Keep printing until each instance has ended, or is blocked or frozen
    #[arg(long, short)]
    follow: bool,
}

#[derive(Serialize)]
struct AttemptLog {
    task: String,
    scheduled: LocalTime,
    #[serde(flatten)]
    attempt: AttemptSummary,
    /// Lines are kept only for JSON. Text is printed as it comes.
    lines: Vec<LogLine>,
    #[serde(skip)]
    cursor: Option<String>,
    #[serde(skip)]
    is_complete: bool,
}

struct Reader {
    client: Client,
    format: Format,
    follow: bool,
    /// The key is the attempt's id.
    logs: BTreeMap<i64, AttemptLog>,
    /// The attempt whose heading was printed last.
    heading: Option<i64>,
}

pub async fn run(Args { selection, follow }: Args, format: Format) -> Result<()> {
    selection.require_bounds(true)?;
    let client = Client::connect()?;
    let mut open = selection.instances(&client).await?;
    ensure!(
        !open.is_empty() || selection.is_narrowed(),
        "no instance matches: `rota instances` lists them, \
         and a slot's business date is the day before it"
    );
    for instance in open.iter().filter(|instance| instance.attempts == 0) {
        let InstanceView { task, scheduled, state, .. } = instance;
        let (slot, remarks) = (minute(scheduled), remarks(instance));
        note(format!("{task} at {slot} has no attempt: {state}; {remarks}").trim_end_matches("; "));
    }
    open.retain(|instance| follow || instance.attempts > 0);
    let mut reader = Reader { client, format, follow, logs: BTreeMap::new(), heading: None };
    loop {
        for instance in std::mem::take(&mut open) {
            if output::is_unread() {
                return Ok(());
            }
            let state = reader.read_instance(&instance).await?;
            if follow && !state.has_ended() && !matches!(state, State::Blocked | State::Frozen) {
                open.push(instance);
            }
        }
        if open.is_empty() {
            break;
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    match format {
        Format::Json => print_json(&reader.logs.values().collect::<Vec<_>>()),
        Format::Text => Ok(()),
    }
}

impl Reader {
    fn get(&self, path: &str) -> Request<'_> {
        let request = self.client.get(path);
        if self.follow { request.patiently() } else { request }
    }

    /// Reads an instance's new log lines, and returns its state from before they were read.
    async fn read_instance(&mut self, instance: &InstanceView) -> Result<State> {
        let (task, slot) = (task_path(&instance.task.parse()?), instance.scheduled.to_rfc3339());
        let mut detail: InstanceDetail =
            self.get(&format!("{task}/instances/{slot}")).send().await?;
        detail.attempts.sort_by_key(|attempt| attempt.number);
        for attempt in detail.attempts {
            let mut log = match self.logs.remove(&attempt.id) {
                Some(log) => AttemptLog { attempt, ..log },
                None => AttemptLog {
                    task: instance.task.clone(),
                    scheduled: instance.scheduled,
                    attempt,
                    lines: Vec::new(),
                    cursor: None,
                    is_complete: false,
                },
            };
            self.read_attempt(&mut log).await?;
            self.logs.insert(log.attempt.id, log);
        }
        Ok(detail.instance.state)
    }

    async fn read_attempt(&mut self, log: &mut AttemptLog) -> Result<()> {
        while !log.is_complete {
            let request = self.get(&format!("/attempts/{}/log", log.attempt.id));
            let request = request.query(&[("limit", 1000)]).query(&[("cursor", &log.cursor)]);
            let Log { items, next, more } = request.send().await?;
            (log.is_complete, log.cursor) = (next.is_none(), next);
            match self.format {
                Format::Json => log.lines.extend(items),
                Format::Text => items.iter().try_for_each(|line| self.print_line(log, line))?,
            }
            if !more {
                break;
            }
        }
        Ok(())
    }

    fn print_line(&mut self, log: &AttemptLog, line: &LogLine) -> Result<()> {
        if self.heading.replace(log.attempt.id) != Some(log.attempt.id) {
            let (task, slot, number) = (&log.task, minute(&log.scheduled), log.attempt.number);
            print(format_args!("== {task} at {slot}, attempt {number}"))?;
        }
        // Further lines are indented, so that a line inside an error cannot pass for one of the
        // log's own.
        let text = line.text.replace('\n', "\n    ");
        print(format_args!("{}  {text}", line.at.format("%Y-%m-%d %H:%M:%S%.3f")))
    }
}
