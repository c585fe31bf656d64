//! `rota init`.

use std::path::PathBuf;

use anyhow::Result;
use chrono::{Days, Utc};

use super::{example, schema, shell_word, write_folder, yaml};
use crate::input;
use crate::output::note;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    dir: PathBuf,
    #[arg(long, value_name = "NAME", value_parser = input::name, default_value = "team")]
    tenant: String,
    /// [default: the folder's name]
    #[arg(long, value_name = "NAME", value_parser = input::name)]
    project: Option<String>,
}

pub fn run(Args { dir, tenant, project }: Args) -> Result<()> {
    let of_folder = || input::name(std::path::absolute(&dir).ok()?.file_name()?.to_str()?).ok();
    let project = project.or_else(of_folder).unwrap_or_else(|| "starter".into());
    let names = format!("tenant: {}\nproject: {}", yaml::text(&tenant), yaml::text(&project));
    let mut files = example("starter");
    for (_, text) in &mut files {
        *text = text.replace("tenant: team\nproject: starter", &names);
    }
    schema::add_to(&mut files);
    write_folder(&dir, &files)?;
    let (dir, date) = (shell_word(&dir), Utc::now().date_naive() - Days::new(2));
    note(format_args!(
        "Wrote the project {tenant}/{project}. Try it with no server:

  rota check {dir}
  rota simulate {dir} --date {date}

Then, with `rota serve` running, and after `rota login --token-stdin < rota-data/admin.token`:

  rota tenant add {tenant}
  rota source add {tenant}/local --engine embedded
  rota apply {dir} --yes
  rota backfill '{tenant}/{project}/*' --date {date} --yes --wait
  rota exec {tenant}/local 'select * from dws.daily_sales'"
    ));
    Ok(())
}
