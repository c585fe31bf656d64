//! `rota versions`, `diff` and `rollback`.

use anyhow::Result;
use reqwest::Method;
use rota_core::{NameError, ProjectName, TaskName};
use rota_protocol::{Diff, Kind, Plan};
use serde_json::json;

use super::plan::{changes_anything, describe, warn};
use crate::client::{Client, project_path};
use crate::input::Confirm;
use crate::output::{Format, Table, minute, note};

type Version = rota_protocol::Definition;

#[derive(clap::Args)]
pub struct Definition {
    /// A definition or, with no name, the project's settings
    #[arg(value_name = "TENANT/PROJECT[/NAME]", value_parser = address)]
    address: (ProjectName, Option<String>),
    /// The map that holds the name in the project's files
    #[arg(long, default_value = "tasks", value_parser = kind)]
    kind: Kind,
}

fn address(text: &str) -> Result<(ProjectName, Option<String>), NameError> {
    match text.matches('/').count() {
        1 => Ok((text.parse()?, None)),
        _ => text.parse().map(|name: TaskName| (name.project(), Some(name.short().to_owned()))),
    }
}

fn kind(text: &str) -> Result<Kind, String> {
    let found = Kind::NAMED.into_iter().find(|kind| kind.to_string() == text);
    found.ok_or_else(|| format!("use {}", Kind::NAMED.map(|kind| kind.to_string()).join(", ")))
}

impl Definition {
    fn path(&self, action: &str) -> String {
        match &self.address {
            (project, Some(name)) => {
                format!("{}/{}/{name}/{action}", project_path(project), self.kind)
            }
            (project, None) => format!("{}/settings/{action}", project_path(project)),
        }
    }
}

#[derive(clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    definition: Definition,
    /// [default: the version before --to]
    #[arg(long, value_name = "VERSION")]
    from: Option<i32>,
    /// [default: the latest]
    #[arg(long, value_name = "VERSION")]
    to: Option<i32>,
}

#[derive(clap::Args)]
pub struct RollbackArgs {
    #[command(flatten)]
    definition: Definition,
    /// The version whose text to publish again
    #[arg(value_name = "VERSION")]
    number: i32,
    #[command(flatten)]
    confirm: Confirm,
}

pub async fn versions(definition: Definition, format: Format) -> Result<()> {
    let versions: Vec<Version> = Client::connect()?.list(&definition.path("versions")).await?;
    let row = |version: &Version| {
        let remark = if version.definition.is_none() { "removed" } else { "" };
        let (number, origin) = (version.version.to_string(), version.origin.to_string());
        [number, minute(&version.created), version.author.clone(), origin, remark.to_owned()]
    };
    let headings = ["VERSION", "PUBLISHED", "AUTHOR", "FROM", "NOTE"];
    format.show(&versions, || Table::new(&headings, versions.iter().map(row)))
}

pub async fn diff(DiffArgs { definition, from, to }: DiffArgs, format: Format) -> Result<()> {
    let client = Client::connect()?;
    let request = client.get(&definition.path("diff")).query(&[("from", from), ("to", to)]);
    let diff: Diff = request.send().await?;
    if diff.diff.is_empty() {
        note(format_args!("Versions {} and {} have the same text.", diff.from, diff.to));
    }
    format.show(&diff, || diff.diff.trim_end_matches('\n'))
}

pub async fn roll_back(args: RollbackArgs, format: Format) -> Result<()> {
    let RollbackArgs { definition, number, confirm } = args;
    let client = Client::connect()?;
    let latest: Vec<Version> = client.list_some(&definition.path("versions"), &[], 1).await?;
    // A definition that has been removed counts as version 0.
    let seen = latest
        .iter()
        .find(|version| version.definition.is_some())
        .map_or(0, |version| version.version);
    let (path, body) = (definition.path("rollback"), json!({ "version": number }));

    let trial = client.request(Method::POST, &path).query(&[("dry_run", true)]).json(&body);
    let plan: Plan = trial.if_match(seen).send().await?;
    warn(&plan);
    if confirm.dry_run || !changes_anything(&plan) {
        return format.show(&plan, || describe(&plan));
    }
    confirm.ask(&describe(&plan), format)?;
    let published: Plan = client.post(&path, &body).if_match(seen).send().await?;
    note(format_args!(
        "Published the text of version {number} as version {}. \
         Change the project's files too, or the next `rota apply` will undo this.",
        published.version.unwrap_or_default()
    ));
    format.show(&published, String::new)
}
