//! `rota backfills`.

use anyhow::Result;
use reqwest::Method;
use rota_protocol::{BackfillAction, BackfillChange, ChangedTask, Operation};
use serde_json::json;

use crate::client::Client;
use crate::input::Confirm;
use crate::output::{Format, Table, count, minute, note, print};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List backfills with their progress, latest first
    List {
        /// How many to list
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
        limit: u16,
    },
    /// Hold the instances that a backfill has not started
    Pause(Args),
    /// Release what `pause` holds
    Resume(Args),
    /// Cancel the instances that a backfill has not started
    Cancel(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// As `rota backfills list` shows it
    id: i64,
    #[command(flatten)]
    confirm: Confirm,
}

pub async fn run(command: Command, format: Format) -> Result<()> {
    let client = Client::connect()?;
    let (action, Args { id, confirm }) = match command {
        Command::List { limit } => return list(&client, limit.into(), format).await,
        Command::Pause(args) => (BackfillAction::Pause, args),
        Command::Resume(args) => (BackfillAction::Resume, args),
        Command::Cancel(args) => (BackfillAction::Cancel, args),
    };
    let path = format!("/backfills/{id}/{action}");
    let mut shown = None;
    if confirm.dry_run || !confirm.yes {
        let trial = client.request(Method::POST, &path).json(&json!({ "dry_run": true }));
        let preview: BackfillChange = trial.send().await?;
        if confirm.dry_run {
            return format.show(&preview, || describe(&preview));
        }
        if preview.changed > 1 {
            confirm.ask(shown.insert(describe(&preview)), format)?;
        }
    }
    let change: BackfillChange = client.post(&path, &json!({})).send().await?;
    match describe(&change) {
        text if format == Format::Text && shown.as_ref() != Some(&text) => print(text)?,
        _ => format.show(&change, String::new)?,
    }
    if action != BackfillAction::Resume {
        note("Attempts that have started go on; `rota kill` ends them.");
    }
    Ok(())
}

fn describe(change: &BackfillChange) -> String {
    let row = |task: &ChangedTask| {
        [task.task.clone(), format!("{} to {}", task.from, task.to), task.count.to_string()]
    };
    let mut lines = Vec::new();
    if !change.tasks.is_empty() {
        let rows = change.tasks.iter().map(row);
        lines.push(Table::new(&["TASK", "BUSINESS DATES", "SLOTS"], rows).to_string());
    }
    lines.extend((change.more > 0).then(|| format!("... and {}", count(change.more, "more task"))));
    lines.push(format!(
        "{} backfill {}: {}",
        change.action,
        change.id,
        count(change.changed, "instance")
    ));
    lines.join("\n")
}

async fn list(client: &Client, most: usize, format: Format) -> Result<()> {
    let backfills: Vec<Operation> = client.list_some("/backfills", &[], most).await?;
    let row = |operation: &Operation| {
        let states = operation.states.iter().map(|(state, all)| format!("{all} {state}"));
        let status = match (operation.paused, operation.settled) {
            (0, false) => "under way".into(),
            (0, true) => "settled".into(),
            (paused, _) => format!("{paused} paused"),
        };
        [
            operation.id.to_string(),
            minute(&operation.at),
            operation.actor.clone(),
            operation
                .from
                .zip(operation.to)
                .map(|(from, to)| format!("{from} to {to}"))
                .unwrap_or_default(),
            status,
            states.collect::<Vec<_>>().join(", "),
        ]
    };
    let headings = ["ID", "STARTED", "BY", "BUSINESS DATES", "STATUS", "INSTANCES"];
    format.show(&backfills, || Table::new(&headings, backfills.iter().map(row)))
}
