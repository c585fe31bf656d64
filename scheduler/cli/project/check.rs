//! `rota check`, and the reading of folders that other commands share.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rota_definitions::{Folder, Level, Problem, Remark};
use rota_service::{OfflineCheck, check_offline};
use serde_json::json;

use crate::output::{Format, count, note, print_json};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Projects' folders. Edges between them are checked too
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// One of the `environments` in rota.yaml
    #[arg(long, value_name = "E")]
    env: Option<String>,
}

impl Args {
    pub fn load(&self, format: Format) -> Result<(Vec<Folder>, OfflineCheck)> {
        let (mut folders, mut problems) = (Vec::new(), Vec::new());
        for dir in &self.dirs {
            match rota_definitions::load_partly(dir, self.env.as_deref()) {
                Ok((folder, found)) => {
                    folders.push(folder);
                    problems.extend(found);
                }
                Err(found) => problems.extend(found),
            }
        }
        match check_offline(&folders) {
            Ok(checked) if problems.is_empty() => {
                for upstream in &checked.unchecked {
                    note(format_args!(
                        "note: edges to {upstream} are left out, as its folder is not given"
                    ));
                }
                return Ok((folders, checked));
            }
            Ok(_) => {}
            Err(found) => problems.extend(found),
        }
        let remarks = folders.iter().flat_map(|folder| &folder.project.remarks);
        remarks.filter(|remark| remark.level == Level::Warning).for_each(remark);
        Err(refuse(&problems, "", format))
    }
}

pub fn run(args: Args, format: Format) -> Result<()> {
    let (folders, checked) = args.load(format)?;
    let projects = folders.iter().map(|folder| &folder.project);
    let remarks: Vec<&Remark> = projects.clone().flat_map(|project| &project.remarks).collect();
    remarks.iter().copied().for_each(remark);
    checked.notes.iter().for_each(|problem| note(format_args!("note: {problem}")));
    checked.warnings.iter().for_each(|problem| note(format_args!("warning: {problem}")));
    let listed = projects
        .clone()
        .map(|project| json!({ "name": project.name, "tasks": project.tasks.len() }));
    let data = json!({
        "projects": listed.collect::<Vec<_>>(),
        "unchecked": checked.unchecked,
        "standards": remarks,
        "warnings": checked.warnings,
        "notes": checked.notes,
        "problems": [],
    });
    format.show(&data, || {
        let lines = projects.map(|project| {
            format!("{}: {}, valid", project.name, count(project.tasks.len(), "task"))
        });
        lines.collect::<Vec<_>>().join("\n")
    })
}

pub fn remark(Remark { level, problem }: &Remark) {
    let label = match level {
        Level::Warning => "warning",
        Level::Waived => "waived",
        Level::NotJudged => "not judged",
    };
    note(format_args!("{label}: {problem}"));
}

/// Prints each problem as `file:line:column: ..`, and returns the error that sums them up.
pub fn refuse(problems: &[Problem], consequence: &str, format: Format) -> anyhow::Error {
    problems.iter().for_each(note);
    if format == Format::Json
        && let Err(error) = print_json(&json!({ "problems": problems }))
    {
        return error;
    }
    anyhow!("found {}{consequence}", count(problems.len(), "problem"))
}
