//! `rota audit`.

use std::num::NonZeroUsize;

use anyhow::Result;
use rota_protocol::AuditEntry;

use crate::client::Client;
use crate::input;
use crate::output::{Format, Table, note};

const MAX_DETAIL_CHARS: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    /// [default: the whole server, for its administrator]
    #[arg(value_parser = input::name)]
    tenant: Option<String>,
    /// How many entries to show
    #[arg(long, value_name = "N", default_value = "100")]
    limit: NonZeroUsize,
}

pub async fn run(Args { tenant, limit }: Args, format: Format) -> Result<()> {
    let path = tenant.map_or("/audit".to_owned(), |tenant| format!("/tenants/{tenant}/audit"));
    let (client, limit) = (Client::connect()?, limit.get());
    let mut entries: Vec<AuditEntry> =
        client.list_some(&path, &[], limit.saturating_add(1)).await?;
    if entries.len() > limit {
        entries.truncate(limit);
        note(format_args!("These are the latest {limit}. A higher --limit shows older ones."));
    }
    let row = |entry: &AuditEntry| {
        let mut detail = entry.detail.to_string();
        if let Some((end, _)) = detail.char_indices().nth(MAX_DETAIL_CHARS) {
            detail.replace_range(end.., " ...");
        }
        let at = entry.at.format("%Y-%m-%dT%H:%M:%SZ").to_string();
        [at, entry.actor.clone(), entry.action.clone(), entry.subject.clone(), detail]
    };
    let headings = ["TIME", "USER", "ACTION", "SUBJECT", "DETAIL"];
    format.show(&entries, || Table::new(&headings, entries.iter().map(row)))
}
