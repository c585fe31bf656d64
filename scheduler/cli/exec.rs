//! `rota exec`.

use anyhow::Result;
use reqwest::Method;
use rota_core::SourceName;
use rota_core::sql::MAX_SCRIPT_BYTES;
use rota_protocol::{ExecRequest, Rows};

use crate::client::{Client, source_path};
use crate::input;
use crate::output::{self, Format, count, note};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "TENANT/SOURCE")]
    source: SourceName,
    /// The script, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    sql: String,
}

pub async fn run(Args { source, sql }: Args, format: Format) -> Result<()> {
    let client = Client::connect()?;
    let sql = if sql == "-" { input::standard_input(MAX_SCRIPT_BYTES)? } else { sql };
    // No idempotency key is sent: with one, the daemon would finish the script after Ctrl-C, and
    // store its rows.
    let request = client.request(Method::POST, &format!("{}/exec", source_path(&source)));
    let Rows { columns, rows, changed } = request.json(&ExecRequest { sql }).send().await?;
    output::rows::print(&columns, &rows, format)?;
    if let Some(changed) = changed {
        note(format_args!("Changed {}.", count(changed as usize, "row")));
    }
    Ok(())
}
