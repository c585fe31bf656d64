//! `rota lineage`.

use anyhow::Result;
use serde::Serialize;

use super::check::Args;
use crate::output::{Format, Table, note};

#[derive(Serialize)]
struct Tables<'a> {
    task: &'a str,
    reads: Vec<&'a str>,
    writes: Vec<&'a str>,
}

pub fn run(args: Args, format: Format) -> Result<()> {
    let (_, checked) = args.load(format)?;
    checked.warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
    let each = checked.tasks.iter().zip(&checked.usages).map(|(spec, usage)| Tables {
        task: spec.name.as_str(),
        reads: usage.source_tables().collect(),
        writes: usage.written_tables().collect(),
    });
    let mut all: Vec<Tables> = each.collect();
    all.sort_by_key(|tables| tables.task);
    format.show(&all, || {
        let row = |tables: &Tables| {
            [tables.task.to_owned(), tables.writes.join(", "), tables.reads.join(", ")]
        };
        Table::new(&["TASK", "WRITES", "READS"], all.iter().map(row)).to_string()
    })
}
